//! Products of matrices, and Fourier transforms.

use tfmill_dialect_hlo::dimensions::DotDims;
use tfmill_dialect_hlo::{chlo, mhlo, shape};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Op, Type, Value, sym};
use tfmill_semantics::dims;

use crate::builder::{Hlo, Table, axes, element, one, sizes};

pub const TABLE: Table = &[
    (&[tf::BatchMatMulV2], batched),
    (&[tf::Einsum, tf::XlaEinsum], einsum),
    (&[tf::FFT, tf::IFFT, tf::RFFT, tf::IRFFT], |h, op| fourier(h, op, 1)),
    (&[tf::MatMul, tf::SparseMatMul], matrices),
];

fn matrices(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [a, b] = op.operand_array()?.map(|x| h.cast(x, op.ty().element()));
    let [a, b] = [(a, sym!("transpose_a")), (b, sym!("transpose_b"))].map(|(x, flag)| {
        let order = if op.flag(flag) { [1, 0] } else { [0, 1] };
        let order = h.tf_constant(Attr::dense_ints(Type::i64(), &[2], &order));
        h.tf(h.new_op(tf::Transpose, &[x, order]), element(x))
    });
    one(h.last(
        h.new_op(mhlo::Dot, &[a, b]).attr(sym!("precision_config"), h.default_precision()),
        op,
    ))
}

/// The operands of a batched product, conjugated as `adj_x` and `adj_y` ask.
pub fn conjugated(h: &Hlo, op: Op) -> [Value; 2] {
    [(0, sym!("adj_x")), (1, sym!("adj_y"))].map(|(index, flag)| match op.operand(index) {
        x if op.flag(flag) && element(x).is_complex() => {
            h.typed(h.new_op(chlo::Conj, &[x]), x.ty())
        }
        x => x,
    })
}

fn batched(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let operands = conjugated(h, op);
    let [a, b] = operands.map(|x| x.ty().shape().and_then(|shape| shape.split_last_chunk::<2>()));
    let (a, b) = (a?, b?);
    let batch = dims::broadcast_sizes(a.0, b.0).ok()?;
    let rank = batch.len() + 2;

    let list = |kind, operands: &[Value]| h.typed(h.new_op(kind, operands), shape::list());
    let (shapes, cut) = (operands.map(|x| h.shape_of(x)), h.index(-2));
    let halves = shapes
        .map(|whole| h.create(h.new_op(shape::SplitAt, &[whole, cut]).results([shape::list(); 2])));
    let common = list(shape::Broadcast, &halves.map(|split| split.result(0)));
    let grown = [(0, a.1), (1, b.1)].map(|(side, matrix)| {
        let (x, shape) = (operands[side], [&batch[..], matrix].concat());
        let extents = h.extent_tensor(list(shape::Concat, &[common, halves[side].result(1)]), rank);
        match x.ty().static_shape() == Some(&shape) {
            true => x,
            false => h.spread_to(x, &h.trailing(x, rank), extents, &shape),
        }
    });
    let product = DotDims {
        lhs_batching: axes(0..rank - 2),
        rhs_batching: axes(0..rank - 2),
        lhs_contracting: vec![rank as i64 - 1 - i64::from(op.flag(sym!("adj_x")))],
        rhs_contracting: vec![rank as i64 - 2 + i64::from(op.flag(sym!("adj_y")))],
    };
    let new =
        h.new_op(mhlo::DotGeneral, &grown).attr(DotDims::attr_name(), product.to_attr(h.family));
    one(h.last(new.attr(sym!("precision_config"), h.default_precision()), op))
}

/// An equation with one term gets the scalar 1 as another.
fn einsum(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let equation = op.str_attr(sym!("equation"))?;
    let (operands, equation) = match op.operands().to_vec()[..] {
        [x] => ([h.scalar(element(x), 1.0), x], format!(",{equation}")),
        [a, b] => ([a, b], equation.to_owned()),
        _ => return None,
    };
    one(h.last(
        h.new_op(mhlo::Einsum, &operands).attr(sym!("einsum_config"), Attr::string(equation)),
        op,
    ))
}

/// Over the last `count` axes, which are first cut or padded to the lengths asked for.
pub fn fourier(h: &Hlo, op: Op, count: usize) -> Option<Vec<Value>> {
    let mut x = op.operand(0);
    let first = x.ty().static_shape()?.len().checked_sub(count)?;
    let kind = op.info().short_name().trim_end_matches(['2', '3', 'D']);
    let lengths =
        op.operands().get(1).map_or(Some(sizes(x)[first..].to_vec()), Value::constant_ints)?;
    (lengths.len() == count && lengths.iter().all(|&length| length >= 0)).then_some(())?;
    let mut halved = lengths.clone();
    halved[count - 1] = lengths[count - 1] / 2 + 1;
    let (taken, given) = match kind {
        "RFFT" => (&lengths, &halved),
        "IRFFT" => (&halved, &lengths),
        _ => (&lengths, &lengths),
    };
    for (axis, &length) in (first..).zip(taken) {
        match sizes(x)[axis] {
            own if own > length => x = h.slice_along(x, axis, 0, length),
            own if own < length => {
                x = h.pad_along(x, h.scalar(element(x), 0.0), axis, 0, length - own)
            }
            _ => {}
        }
    }
    let new = h.new_op(mhlo::Fft, &[x]).attr(sym!("fft_type"), h.case("fft_type", kind));
    let ty = op.ty().with_shape(&[&sizes(x)[..first], given].concat());
    one(h.typed(new.attr(sym!("fft_length"), h.dims(&lengths)), ty))
}
