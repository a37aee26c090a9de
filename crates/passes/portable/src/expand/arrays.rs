//! Ops that fill, pad, repeat or scatter.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, OpKind, Type, Value, sym};
use tfmill_passes_lowering::build::Build;
use tfmill_passes_lowering::idioms::constant_axis;
use tfmill_semantics::dims;

use super::{Table, limit};

pub const TABLE: Table = &[
    (tf::CheckNumerics, |_, op| Some(vec![op.operand(0)])),
    (tf::Cumsum, running_sum),
    (tf::Gather, |b, op| Some(vec![b.gather(op.operand(0), op.operand(1), 0)])),
    (tf::MatrixDiag, diagonal_matrix),
    (tf::MatrixDiagV3, diagonal_matrix),
    (tf::MatrixSetDiagV3, set_diagonal),
    (tf::MirrorPad, mirror),
    (tf::OneHot, one_hot),
    (tf::OnesLike, |b, op| {
        Some(vec![filled(b, b.shape(op.operand(0)), b.like(op.operand(0), 1.0))])
    }),
    (tf::Pad, |b, op| {
        Some(vec![b.typed(
            b.op(tf::PadV2, &[op.operand(0), op.operand(1), b.like(op.operand(0), 0.0)]),
            op.ty(),
        )])
    }),
    (tf::Rank, |b, op| Some(vec![b.int(op.operand(0).ty().rank()? as i64)])),
    (tf::ReverseSequence, reverse_sequence),
    (tf::ScatterNd, |b, op| {
        let [indices, updates, shape] = op.operand_array()?;
        Some(vec![
            b.tf(tf::TensorScatterAdd, &[filled(b, shape, b.like(updates, 0.0)), indices, updates]),
        ])
    }),
    (tf::SparseToDense, |b, op| {
        let [indices, shape, values, default] = op.operand_array()?;
        let indices = b.reshape_to(indices, &[b.int(-1), b.size(shape, 0)]);
        Some(vec![b.tf(tf::TensorScatterUpdate, &[filled(b, shape, default), indices, values])])
    }),
    (tf::Tile, tile),
    (tf::UnsortedSegmentMax, |b, op| segments(b, op, tf::TensorScatterMax)),
    (tf::UnsortedSegmentMin, |b, op| segments(b, op, tf::TensorScatterMin)),
    (tf::UnsortedSegmentSum, |b, op| segments(b, op, tf::TensorScatterAdd)),
    (tf::ZerosLike, |b, op| {
        Some(vec![filled(b, b.shape(op.operand(0)), b.like(op.operand(0), 0.0))])
    }),
];

fn filled(b: &Build<'_>, shape: Value, scalar: Value) -> Value {
    b.infer(b.op(tf::Fill, &[shape, scalar]), scalar.ty().element())
}

/// Along a dynamic axis, each round doubles the span that an element covers.
fn running_sum(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let (x, axis) = (op.operand(0), constant_axis(op.operand(0), op.operand(1))?);
    x.ty().dim(axis).is_none_or(|length| length < 0).then_some(())?;
    let (length, trailing) = (b.size(x, axis), x.ty().rank()? - axis - 1);
    let (positions, last) = (b.range(length), b.plus(length, -1.0));
    let earlier = |y: Value, span: f64| {
        let wanted = b.plus(positions, if op.flag(sym!("reverse")) { span } else { -span });
        let source = b.clamp(wanted, 0.0, last);
        let exists = b.with_unit_axes(b.compare(tf::Equal, source, wanted), trailing);
        b.select(exists, b.gather(y, source, axis as i64), b.like(y, 0.0))
    };
    let first = if op.flag(sym!("exclusive")) { earlier(x, 1.0) } else { x };
    Some(vec![(0..30).fold(first, |y, round| b.add(y, earlier(y, f64::from(1 << round))))])
}

fn is_main_diagonal(op: Op, operand: usize) -> bool {
    op.operands()
        .get(operand)
        .is_none_or(|k| k.constant_tensor().and_then(|k| k.splat_value()) == Some(0.0))
}

fn on_diagonal(b: &Build<'_>, rows: Value, columns: Value) -> Value {
    b.compare(tf::Equal, b.expand_dims(b.range(rows), 1), b.range(columns))
}

fn diagonal_matrix(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let is_square = op.operands().slice(2..4).all(|size| size.constant_ints() == Some(vec![-1]));
    let x = Some(op.operand(0)).filter(|_| is_main_diagonal(op, 1) && is_square)?;
    let (length, fill) =
        (*b.sizes(x).last()?, op.operands().get(4).unwrap_or_else(|| b.like(x, 0.0)));
    Some(vec![b.select(on_diagonal(b, length, length), b.expand_dims(x, -1), fill)])
}

fn set_diagonal(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let (x, diagonal) = (op.operand(0), op.operand(1));
    let &[rows, columns] = b.sizes(x).last_chunk().filter(|_| is_main_diagonal(op, 2))?;
    let last = b.plus(b.tf(tf::Minimum, &[rows, columns]), -1.0);
    let by_row = b.gather(diagonal, b.tf(tf::Minimum, &[b.range(rows), last]), -1);
    Some(vec![b.select(on_diagonal(b, rows, columns), b.expand_dims(by_row, -1), x)])
}

fn mirror(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let (mut x, amounts) = (op.operand(0), op.operand(1).constant_ints()?);
    let edge = f64::from(op.str_attr(sym!("mode"))? == "SYMMETRIC");
    for (axis, &[low, high]) in
        amounts.as_chunks().0.iter().enumerate().filter(|(_, pair)| **pair != [0; 2])
    {
        let length = b.size(x, axis);
        let positions =
            b.folded(b.plus(b.range(b.folded(b.plus(length, (low + high) as f64))), -low as f64));
        let from_start =
            b.tf(tf::Maximum, &[positions, b.sub(b.like(positions, -edge), positions)]);
        let from_end = b.sub(b.plus(b.times(length, 2.0), edge - 2.0), positions);
        x = b.gather(x, b.tf(tf::Minimum, &[from_start, from_end]), axis as i64);
    }
    Some(vec![x])
}

fn one_hot(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let [indices, depth, on, off] = op.operand_array()?;
    let rank = indices.ty().rank()? + 1;
    let axis = dims::axis(op.int_attr(sym!("axis")).unwrap_or(-1), rank).ok()?;
    let classes = b.with_unit_axes(b.cast(b.range(depth), Type::i64()), rank - axis - 1);
    Some(vec![b.select(
        b.compare(tf::Equal, b.expand_dims(b.cast(indices, Type::i64()), axis as i64), classes),
        on,
        off,
    )])
}

fn reverse_sequence(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let x = op.operand(0);
    let rank = x.ty().rank()? as i64;
    let [batch, time] = ["batch_dim", "seq_dim"].map(|name| op.int_attr(name.into()).unwrap_or(0));
    let order: Vec<i64> = [batch, time]
        .into_iter()
        .chain((0..rank).filter(|axis| ![batch, time].contains(axis)))
        .collect();
    let back: Vec<i64> = (0..rank)
        .map(|axis| Some(order.iter().position(|&other| other == axis)? as i64))
        .collect::<Option<_>>()?;
    let (steps, lengths) =
        (b.range(b.size(x, time as usize)), b.expand_dims(b.cast(op.operand(1), Type::i32()), 1));
    let sources =
        b.select(b.compare(tf::Less, steps, lengths), b.plus(b.sub(lengths, steps), -1.0), steps);
    let gather = b
        .op(tf::GatherV2, &[b.transpose(x, &order), sources, b.int(1)])
        .attr(sym!("batch_dims"), 1i64);
    Some(vec![b.transpose(b.infer(gather, x.ty().element()), &back)])
}

fn tile(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let (x, counts) = (op.operand(0), b.cast(op.operand(1), Type::i32()));
    let pairs: Vec<[Value; 2]> =
        (0..).zip(b.sizes(x)).map(|(axis, size)| [b.pick(counts, axis, 0), size]).collect();
    let spaced =
        b.reshape_to(x, &Vec::from_iter(pairs.iter().flat_map(|pair| [b.int(1), pair[1]])));
    let wide = b.tf(tf::BroadcastTo, &[spaced, b.vector(pairs.as_flattened())]);
    Some(vec![b.reshape_to(wide, &Vec::from_iter(pairs.into_iter().map(|pair| b.product(pair))))])
}

/// A scatter drops the negative ids, as these ops do. An empty segment keeps the finite limit.
fn segments(b: &Build<'_>, op: Op, kind: OpKind) -> Option<Vec<Value>> {
    let [x, ids, count] = op.operand_array()?;
    let element = x.ty().element();
    let sign = if kind == tf::TensorScatterMin { 1.0 } else { -1.0 };
    let initial = match element {
        _ if kind == tf::TensorScatterAdd => b.like(x, 0.0),
        _ if element == Type::f32() => b.like(x, sign * f64::from(f32::MAX)),
        _ if element == Type::f64() => b.like(x, sign * f64::MAX),
        _ => b.constant(limit(element, sign > 0.0)),
    };
    let shape = [&[b.cast(count, Type::i32())], b.sizes(x).get(ids.ty().rank()?..)?].concat();
    Some(vec![b.tf(kind, &[filled(b, b.vector(&shape), initial), b.expand_dims(ids, -1), x])])
}
