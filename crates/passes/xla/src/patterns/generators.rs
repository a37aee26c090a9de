//! Ranges, one-hot vectors and random numbers.

use tfmill_dialect_hlo::{chlo, mhlo};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Type, Value, sym};
use tfmill_semantics::dims;

use crate::builder::{Hlo, Table, constant_int, element, one};

pub const TABLE: Table = &[
    (&[tf::LinSpace], evenly_spaced),
    (&[tf::OneHot], one_hot),
    (&[tf::RandomShuffle], shuffle),
    (&[tf::RandomStandardNormal, tf::RandomUniform], |h, op| {
        let bounds = [0.0, 1.0].map(|bound| h.scalar(op.ty().element(), bound));
        let distribution = if op.is(tf::RandomUniform) { "UNIFORM" } else { "NORMAL" };
        one(random(h, distribution, bounds, h.convert(op.operand(0), Type::i64()), op.ty()))
    }),
    (&[tf::Range], range),
];

/// The parameters are the bounds, or the mean and the deviation.
pub fn random(h: &Hlo, distribution: &str, [a, b]: [Value; 2], shape: Value, ty: Type) -> Value {
    let distribution = h.case("rng_distribution", distribution);
    h.typed(h.new_op(mhlo::Rng, &[a, b, shape]).attr(sym!("rng_distribution"), distribution), ty)
}

fn stepped(h: &Hlo, counts: Value, step: Value, start: Value) -> Option<Vec<Value>> {
    one(h.binary_along(
        chlo::BroadcastAdd,
        h.binary_along(chlo::BroadcastMultiply, counts, step),
        start,
    ))
}

fn range(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let ([start, limit, step], own) = (op.operand_array()?, op.ty().element());
    if let Some(shape) = op.ty().static_shape() {
        return stepped(h, h.iota(shape, 0, own), step, start);
    }
    let real = if own.is_float() { own } else { Type::f64() };
    let [distance, stride] =
        [h.term(limit) - h.term(start), h.term(step)].map(|x| h.term(h.convert(x.value, real)));
    let count = h.convert((distance / stride).abs().map(mhlo::Ceil).value, Type::i64());
    let counts =
        h.new_op(mhlo::DynamicIota, &[h.reshape(count, &[1])]).attr(sym!("iota_dimension"), 0i64);
    stepped(h, h.typed(counts, op.ty().with_shape(&dims::unknown(1))), step, start)
}

fn evenly_spaced(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let ([first, last, count], own) = (op.operand_array()?, op.ty().element());
    let length = constant_int(count).filter(|&length| length > 0)?;
    let (span, mut gaps) = (h.binary(chlo::BroadcastSubtract, last, first), h.convert(count, own));
    if length > 1 {
        gaps = h.binary(chlo::BroadcastSubtract, gaps, h.scalar(own, 1.0));
    }
    let step = h.binary(chlo::BroadcastDivide, span, gaps);
    stepped(h, h.iota(&[length], 0, own), step, first)
}

fn one_hot(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [indices, depth, on, off] = op.operand_array()?;
    let mut shape = indices.ty().static_shape()?.to_vec();
    let axis = dims::axis(op.int_attr(sym!("axis"))?, shape.len() + 1).ok()?;
    shape.insert(axis, constant_int(depth).filter(|&depth| depth >= 0)?);
    // Counting in 8 bits would wrap around.
    let indices = if shape[axis] > 127 && element(indices).bit_width() == Some(8) {
        h.convert(indices, Type::i32())
    } else {
        indices
    };
    let places = h.iota(&shape, axis, element(indices));
    let others = tfmill_dialect_hlo::infer::other_axes(shape.len(), &[axis as i64]);
    let is_hot = h.compare_untyped("EQ", h.spread(indices, &others, &shape), places);
    let [on, off] = [on, off]
        .map(|x| if h.is_kernel() { h.spread(x, &[], &shape) } else { h.repeat(x, &shape) });
    one(h.select(is_hot, on, off))
}

/// Sorts by random keys, as often as it takes for a tie to be unlikely.
fn shuffle(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let x = op.operand(0);
    let shape = x.ty().static_shape()?;
    let Some(&rows @ 2..) = shape.first() else { return one(x) };
    let mut order = if shape.len() == 1 { x } else { h.iota(&[rows], 0, Type::i32()) };
    for _ in 0..(3.0 * (rows as f64).log2() / 32.0).ceil() as usize {
        let extents = h.ints(Type::i64(), &[rows]);
        let bounds = [i32::MIN, i32::MAX].map(|bound| h.int(Type::i32(), bound.into()));
        let keys = random(h, "UNIFORM", bounds, extents, Type::tensor(&[rows], Type::i32()));
        order = h.sort(&[keys, order], -1, "LT", false)[1];
    }
    one(if shape.len() == 1 { order } else { h.take(x, order, 0) })
}
