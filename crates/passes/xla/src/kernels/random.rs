//! Random numbers. As in XLA, the seeds are not used.

use std::f64::consts::SQRT_2;

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Type, Value};

use super::copy_of;
use crate::builder::{Hlo, Table, Term, constant_int, element, one, sizes};
use crate::chlo::special::{erf, inverse_erf};
use crate::patterns::random;
use crate::patterns::reductions::arg_reduce;

pub const TABLE: Table = &[
    (&[tf::Multinomial], multinomial),
    (&[tf::ParameterizedTruncatedNormal], |h, op| {
        let shape = op.operand(0).constant_ints()?;
        let [mean, deviation, low, high] = [1, 2, 3, 4].map(|index| {
            let parameter = op.operand(index);
            h.term(h.spread(parameter, &vec![0; sizes(parameter).len()], &shape))
        });
        let sample = truncated(h, &shape, (low - mean) / deviation, (high - mean) / deviation);
        one((mean + deviation * sample).max(low).min(high))
    }),
    (&[tf::RandomStandardNormal, tf::RandomUniform], |h, op| {
        let (shape, own) = (op.operand(0).constant_ints()?, op.ty().element());
        // The kernel also reads each size at run time, in case it is bounded.
        let extents = copy_of(h, op.operand(0))?;
        (0..shape.len()).for_each(|axis| _ = h.convert(h.item(extents, axis), Type::i32()));
        let distribution = if op.is(tf::RandomUniform) { "UNIFORM" } else { "NORMAL" };
        one(draw(h, distribution, [0.0, 1.0].map(|bound| h.scalar(own, bound)), &shape))
    }),
    (&[tf::RandomUniformInt], |h, op| {
        one(draw(h, "UNIFORM", [op.operand(1), op.operand(2)], &op.operand(0).constant_ints()?))
    }),
    (&[tf::TruncatedNormal], |h, op| {
        let [low, high] = [-2.0, 2.0].map(|bound| h.term(h.scalar(op.ty().element(), bound)));
        one(truncated(h, &op.operand(0).constant_ints()?, low, high).max(low).min(high))
    }),
];

fn draw<'h>(h: &'h Hlo, distribution: &str, parameters: [Value; 2], shape: &[i64]) -> Term<'h> {
    h.require(shape.iter().all(|&size| size >= 0));
    let ty = Type::tensor(shape, element(parameters[0]));
    h.term(random(h, distribution, parameters, h.ints(Type::i64(), shape), ty))
}

/// Uniform between 0 and 1, and never either.
fn open_unit<'h>(h: &'h Hlo, like: Term<'h>, shape: &[i64]) -> Term<'h> {
    draw(
        h,
        "UNIFORM",
        [like.extremes().1, 1.0].map(|bound| h.scalar(element(like.value), bound)),
        shape,
    )
}

/// Standard normal numbers between two bounds, by the inverse of their distribution.
fn truncated<'h>(h: &'h Hlo, shape: &[i64], low: Term<'h>, high: Term<'h>) -> Term<'h> {
    let [from, to] = [low, high].map(|bound| erf(bound / SQRT_2));
    let edge = 1.0 - low.epsilon();
    inverse_erf((from + (to - from) * open_unit(h, low, shape)).clamp(-edge, edge)) * SQRT_2
}

/// The largest logit after adding Gumbel noise.
fn multinomial(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let logits = op.operand(0);
    let (&[batch, classes], samples) = (sizes(logits), constant_int(op.operand(1))?) else {
        return None;
    };
    let logits = if element(logits).is_float() { logits } else { h.convert(logits, Type::f32()) };
    let shape = [batch, samples, classes];
    let logits = h.term(h.spread(logits, &[0, 2], &shape));
    let noisy = logits - (-open_unit(h, logits, &shape).log()).log();
    one(arg_reduce(h, noisy.value, 2, true, op.ty().element())?)
}
