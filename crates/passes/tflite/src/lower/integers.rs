//! Bit operations, and exact arithmetic on `i64`, from the integer builtins that there are.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, OpKind, Type, Value};

use super::functions::Formula;
use crate::build::Build;

pub static FOR_INTEGERS: &[(OpKind, Formula)] = &[
    (tf::Invert, |b, x| b.sub(b.like(x[0], -1.0), x[0])),
    (tf::LeftShift, |b, x| b.mul(x[0], power_of_two(b, x[1]))),
    (tf::Relu, |b, x| b.at_least(x[0], 0.0)),
    (tf::Relu6, |b, x| b.clamp(x[0], 0.0, b.like(x[0], 6.0))),
    (tf::Rint, |_, x| x[0]),
    (tf::Round, |_, x| x[0]),
    (tf::Square, |b, x| b.mul(x[0], x[0])),
    (tf::TruncateDiv, |b, x| b.tf(tf::Div, x)),
];

pub static FOR_SHORT_INTEGERS: &[(OpKind, Formula)] = &[
    (tf::BitwiseAnd, and),
    (tf::BitwiseOr, |b, x| b.tf(tf::BitwiseXor, &[b.tf(tf::BitwiseXor, x), and(b, x)])),
];

pub static FOR_LONG_INTEGERS: &[(OpKind, Formula)] = &[
    (tf::Abs, |b, x| b.tf(tf::Maximum, &[x[0], b.tf(tf::Neg, x)])),
    (tf::AddN, |b, x| x[1..].iter().fold(x[0], |sum, &term| b.add(sum, term))),
    (tf::BitwiseAnd, |b, x| by_halves(b, tf::BitwiseAnd, x)),
    (tf::BitwiseOr, |b, x| by_halves(b, tf::BitwiseOr, x)),
    (tf::BitwiseXor, |b, x| by_halves(b, tf::BitwiseXor, x)),
    (tf::Div, truncating_quotient),
    (tf::FloorDiv, |b, x| floor_quotient(b, x[0], x[1])),
    (tf::RightShift, shift_right),
    (tf::Sign, |b, x| b.clamp(x[0], -1.0, b.like(x[0], 1.0))),
    (tf::SquaredDifference, |b, x| b.tf(tf::Square, &[b.sub(x[0], x[1])])),
];

/// As in TensorFlow, a shift is clamped to the width.
fn power_of_two(b: &Build<'_>, shift: Value) -> Value {
    let element = shift.ty().element();
    let width = i64::from(element.bit_width().unwrap_or(32));
    let powers: Vec<i64> = (0..width).map(|bit| 1 << bit).collect();
    let shift = b.clamp(shift, 0.0, b.like(shift, (width - 1) as f64));
    b.gather(
        b.constant(Attr::dense_ints(element, &[width], &powers)),
        b.cast(shift, Type::i32()),
        0,
    )
}

/// `x + y - (x ^ y)` is twice `x & y`. The lowest bits go apart, so that nothing overflows.
fn and(b: &Build<'_>, x: &[Value]) -> Value {
    let upper = [x[0], x[1]].map(|x| b.tf(tf::RightShift, &[x, b.like(x, 1.0)]));
    let lowest = [x[0], x[1]].map(|x| b.tf(tf::FloorMod, &[x, b.like(x, 2.0)]));
    let doubled = b.sub(b.add(upper[0], upper[1]), b.tf(tf::BitwiseXor, &upper));
    b.add(doubled, b.mul(lowest[0], lowest[1]))
}

fn by_halves(b: &Build<'_>, kind: OpKind, x: &[Value]) -> Value {
    let base = b.like(x[0], 2f64.powi(32));
    let apply = |halves: [Value; 2]| {
        b.cast(b.tf(kind, &halves.map(|half| b.cast(half, Type::i32()))), Type::i64())
    };
    let upper = apply([x[0], x[1]].map(|x| floor_quotient(b, x, base)));
    b.add(b.mul(upper, base), b.tf(tf::FloorMod, &[apply([x[0], x[1]]), base]))
}

/// Each estimate in floats gains 21 bits. Once the remainder is out, the last one is exact.
fn floor_quotient(b: &Build<'_>, x: Value, divisor: Value) -> Value {
    let estimate = |rest: Value| {
        let quotient = b.tf(tf::Round, &[b.div(b.float(rest), b.float(divisor))]);
        let quotient = b.cast(quotient, Type::i64());
        (quotient, b.sub(rest, b.mul(quotient, divisor)))
    };
    let (first, rest) = estimate(x);
    let (second, rest) = estimate(b.sub(rest, b.tf(tf::FloorMod, &[rest, divisor])));
    b.add(b.add(first, second), estimate(rest).0)
}

fn truncating_quotient(b: &Build<'_>, x: &[Value]) -> Value {
    let floor = floor_quotient(b, x[0], x[1]);
    let is_inexact = b.compare(tf::NotEqual, b.mul(floor, x[1]), x[0]);
    let was_rounded_down = b.tf(tf::LogicalAnd, &[is_inexact, b.is_below(floor, 0.0)]);
    b.add(floor, b.cast(was_rounded_down, Type::i64()))
}

/// In two steps, since the largest power of two is no positive `i64`.
fn shift_right(b: &Build<'_>, x: &[Value]) -> Value {
    let shift = b.clamp(x[1], 0.0, b.like(x[1], 63.0));
    let first = b.tf(tf::Minimum, &[shift, b.like(shift, 32.0)]);
    let step = |x, shift| floor_quotient(b, x, power_of_two(b, shift));
    step(step(x[0], first), b.sub(shift, first))
}
