//! Padding, slicing and scattering.

use tfmill_dialect_hlo::dimensions::GatherDims;
use tfmill_dialect_hlo::infer::other_axes;
use tfmill_dialect_hlo::mhlo;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Type, Value, sym};
use tfmill_semantics::dims;

use super::copy_of;
use crate::builder::{Hlo, Table, axis_of, constant_int, element, one, sizes, with_item};
use crate::patterns::slices::slice_sizes;

pub const TABLE: Table = &[
    (&[tf::Diag], diagonal_matrix),
    (&[tf::MirrorPad], mirror),
    (&[tf::Pack], |h, op| {
        let mut shape = op.operands().next()?.ty().static_shape()?.to_vec();
        let axis = dims::axis(op.int_attr(sym!("axis"))?, shape.len() + 1).ok()?;
        shape.insert(axis, 1);
        one(h.concatenate(&op.operands().map(|x| h.reshape(x, &shape)).collect::<Vec<_>>(), axis))
    }),
    (&[tf::ReverseSequence], reverse_sequences),
    (&[tf::Slice], slice),
    (&[tf::SparseToDense], densify),
    (&[tf::XlaPad], |h, op| {
        let [low, high, interior] = [2, 3, 4].map(|index| op.operand(index).constant_ints());
        one(h.pad(op.operand(0), op.operand(1), [&low?, &high?, &interior?]))
    }),
    (&[tf::XlaSetDynamicDimensionSize], |h, op| {
        let [x, axis, size] = op.operand_array()?;
        one(h.shorten(x, axis_of(x, constant_int(axis)?)?, size))
    }),
];

fn diagonal_matrix(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let x = op.operand(0);
    let count = x.ty().element_count()? as i64;
    let (square, places) = ([count; 2], h.iota(&[count], 0, Type::i32()));
    let is_diagonal =
        h.compare("EQ", h.spread(places, &[1], &square), h.spread(places, &[0], &square));
    let rows = h.spread(h.reshape(x, &[count]), &[1], &square);
    one(h.reshape(h.select(is_diagonal, rows, h.like(rows, 0.0)), &sizes(x).repeat(2)))
}

fn mirror(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let (mut x, amounts) = (op.operand(0), op.operand(1).constant_ints()?);
    let edge = i64::from(op.str_attr(sym!("mode"))? == "REFLECT");
    for (axis, &[before, after]) in amounts.as_chunks().0.iter().enumerate().rev() {
        let (reversed, end) = (h.reverse(x, &[axis as i64]), *sizes(x).get(axis)? - edge);
        let [head, tail] = [(end - before, end), (edge, edge + after)]
            .map(|(from, to)| h.slice_along(reversed, axis, from, to));
        x = h.concatenate(&[head, x, tail], axis);
    }
    one(x)
}

fn reverse_sequences(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [x, lengths] = op.operand_array()?;
    let [batch, time] =
        [sym!("batch_dim"), sym!("seq_dim")].map(|name| axis_of(x, op.int_attr(name)?));
    let (batch, time, index) = (batch?, time?, element(lengths));
    let grid = [sizes(x)[batch], sizes(x)[time], 1];
    let [row, step] = [0, 1].map(|axis| h.term(h.iota(&grid, axis, index)));
    let mirrored = h.term(h.spread((h.term(lengths) - 1.0).value, &[0], &grid)) - step;
    let source = mirrored.lt(0.0).pick(step, mirrored);
    let [row, source] = [row, source]
        .map(|x| if batch > time { h.transpose(x.value, &[1, 0, 2]) } else { x.value });
    let named = [batch as i64, time as i64];
    let axes = GatherDims {
        offset: other_axes(sizes(x).len(), &named),
        collapsed: vec![batch.min(time) as i64, batch.max(time) as i64],
        index_map: named.to_vec(),
        index_vector: 2,
        ..GatherDims::default()
    };
    one(h.gather(
        x,
        h.concatenate(&[row, source], 2),
        &axes,
        &with_item(&with_item(sizes(x), batch, 1), time, 1),
    ))
}

fn slice(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [x, begin, _] = op.operand_array()?;
    let rank = x.ty().static_shape()?.len();
    one(match (begin.constant_ints(), slice_sizes(op)) {
        (Some(start), Some(shape)) => {
            let limit: Vec<i64> = start.iter().zip(shape).map(|(at, size)| at + size).collect();
            h.slice(x, &start, &limit, &vec![1; rank])
        }
        (None, Some(shape)) => h.dynamic_slice(x, &h.items(begin, rank), &shape),
        (_, None) => bounded_slice(h, op)?,
    })
}

/// The input is padded so that a block of its own size fits at any start, and that is cut short.
fn bounded_slice(h: &Hlo, op: Op) -> Option<Value> {
    let [x, begin, size] = op.operand_array()?;
    let (shape, known) = (sizes(x), size.constant_ints());
    let zeros = vec![0; shape.len()];
    let length = |axis: usize| h.int(Type::i32(), shape[axis]);
    let asked: Vec<Value> =
        (0..shape.len()).map(|axis| h.item(copy_of(h, size).unwrap_or(size), axis)).collect();
    let whole = (0..shape.len()).fold(x, |x, axis| h.shorten(x, axis, length(axis)));
    let start = h.items(begin, shape.len());
    let mut block = h.dynamic_slice(
        h.pad(whole, h.scalar(element(x), 0.0), [&zeros, shape, &zeros]),
        &start,
        shape,
    );
    let fixed = |axis: usize| known.as_ref().and_then(|known| known.get(axis).copied());
    for axis in 0..shape.len() {
        if let Some(size @ 0..) = fixed(axis) {
            block = h.slice_along(block, axis, 0, size);
        }
    }
    for axis in (0..shape.len()).filter(|&axis| fixed(axis).is_none_or(|size| size < 0)) {
        let mut size =
            h.term(h.op(mhlo::Subtract, &[length(axis), h.cast(start[axis], Type::i32())]));
        if known.is_none() {
            let asked = h.term(h.cast(asked[axis], Type::i32()));
            size = asked.lt(0.0).pick(size, asked);
        }
        block = h.shorten(block, axis, size.value);
    }
    Some(block)
}

fn densify(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [indices, shape, values, fill] = op.operand_array()?;
    let (shape, batch) = (shape.constant_ints()?, sizes(indices).len().min(1));
    let values = h.expand(values, &sizes(indices)[..batch]);
    one(h.scatter(
        [h.spread(fill, &[], &shape), indices, values],
        batch,
        shape.len(),
        h.overwriter(element(fill)),
    ))
}
