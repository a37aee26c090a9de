//! Elementwise functions, as formulas that neither overflow early nor lose small results.

use std::f64::consts::{FRAC_2_SQRT_PI, LN_2};

use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{OpKind, Type, Value};
use tfmill_rewrite::RuleSet;

use super::{colours, integers, special};
use crate::build::Build;

type ElementTest = fn(Type) -> bool;
pub type Formula = fn(&Build<'_>, &[Value]) -> Value;

/// Below this, a short series is closer than a difference of two numbers near 1.
const SMALL: f64 = 0.03;

static FOR_FLOATS: &[(OpKind, Formula)] = &[
    (tf::Acos, |b, x| b.tf(tf::Atan2, &[cosine_of_arcsine(b, x[0]), x[0]])),
    (tf::Acosh, |b, x| acosh(b, x[0])),
    (tf::Asin, |b, x| b.tf(tf::Atan2, &[x[0], cosine_of_arcsine(b, x[0])])),
    (tf::Asinh, |b, x| asinh(b, x[0])),
    (tf::Atan, |b, x| b.tf(tf::Atan2, &[x[0], b.like(x[0], 1.0)])),
    (tf::Atan2, |b, x| angle(b, widened(b, x[0], x[1]), widened(b, x[1], x[0]))),
    (tf::Atanh, |b, x| b.times(b.sub(log1p(b, x[0]), log1p(b, b.tf(tf::Neg, x))), 0.5)),
    (tf::Cosh, |b, x| b.add(half_exp(b, x[0]), half_exp(b, b.tf(tf::Neg, x)))),
    (tf::Erf, |b, x| erf(b, x[0])),
    (tf::Erfc, |b, x| erfc(b, x[0])),
    (tf::Expm1, |b, x| expm1(b, x[0])),
    (tf::LinSpace, |b, x| {
        let count = b.cast(x[2], Type::i32());
        let step = b.div(b.sub(x[1], x[0]), b.at_least(b.plus(b.float(count), -1.0), 1.0));
        b.add(x[0], b.mul(b.float(b.range(count)), step))
    }),
    (tf::Log1p, |b, x| log1p(b, x[0])),
    (tf::Rint, |b, x| b.tf(tf::Round, x)),
    (tf::Sinh, |b, x| b.mul(b.tf(tf::Tanh, x), b.tf(tf::Cosh, x))),
    (tf::Softplus, |b, x| softplus(b, x[0])),
    (tf::Tan, |b, x| b.div(b.tf(tf::Sin, x), b.tf(tf::Cos, x))),
    (tf::TruncateDiv, |b, x| truncate(b, b.div(x[0], x[1]))),
    (tf::Xlog1py, |b, x| zero_where_zero(b, x[0], b.mul(x[0], log1p(b, x[1])))),
];

static FOR_NUMBERS: &[(OpKind, Formula)] = &[
    (tf::ClipByValue, |b, x| b.tf(tf::Maximum, &[b.tf(tf::Minimum, &[x[0], x[2]]), x[1]])),
    (tf::Mod, remainder),
    (tf::TruncateMod, remainder),
];

pub fn add_rules(mut rules: RuleSet<'_>) -> RuleSet<'_> {
    let is_single: ElementTest = |element| element == Type::f32();
    let families: [(_, ElementTest); 7] = [
        (FOR_FLOATS, is_single),
        (colours::FOR_FLOATS, is_single),
        (special::FOR_FLOATS, is_single),
        (integers::FOR_INTEGERS, |element| element.is_int() && element != Type::i1()),
        (integers::FOR_SHORT_INTEGERS, |element| element == Type::i32()),
        (integers::FOR_LONG_INTEGERS, |element| element == Type::i64()),
        (FOR_NUMBERS, |element| element.is_float() || element.is_int()),
    ];
    for (formulas, takes) in families {
        for &(kind, formula) in formulas {
            rules = rules.with_closure(kind, 1, move |ed, op| {
                // The formulas are no better than single precision, and need all of it.
                let is_half = |x: Value| {
                    x.ty().element().is_float() && x.ty().element().bit_width() == Some(16)
                };
                let first = op.operand(0);
                takes(if is_half(first) { Type::f32() } else { first.ty().element() })
                    .then_some(())?;
                let b = Build::before(ed, op);
                let operands: Vec<Value> =
                    op.operands().map(|x| if is_half(x) { b.float(x) } else { x }).collect();
                b.replace(op, b.cast(formula(&b, &operands), op.ty().element()))
            });
        }
    }
    rules
}

/// The kernel does not broadcast, so the operands must have one shape.
fn angle(b: &Build<'_>, y: Value, x: Value) -> Value {
    b.typed(b.op(tfl::Atan2, &[y, x]), y.ty())
}

/// `x` broadcast against `other`.
fn widened(b: &Build<'_>, x: Value, other: Value) -> Value {
    let is_wide = x.ty() == other.ty() && x.ty().static_shape().is_some();
    if is_wide { x } else { b.mul(x, b.tf(tf::OnesLike, &[other])) }
}

fn zero_where_zero(b: &Build<'_>, guard: Value, result: Value) -> Value {
    let zero = b.like(guard, 0.0);
    b.select(b.compare(tf::Equal, guard, zero), zero, result)
}

/// `x * series(x)` near zero, and `elsewhere` otherwise.
fn near_zero(b: &Build<'_>, x: Value, series: &[f64], elsewhere: Value) -> Value {
    let is_small = b.compare(tf::Less, b.tf(tf::Abs, &[x]), b.like(x, SMALL));
    b.select(is_small, b.mul(x, b.polynomial(x, series)), elsewhere)
}

fn log1p(b: &Build<'_>, x: Value) -> Value {
    near_zero(b, x, &[1.0 / 3.0, -0.5, 1.0], b.tf(tf::Log, &[b.plus(x, 1.0)]))
}

fn expm1(b: &Build<'_>, x: Value) -> Value {
    near_zero(b, x, &[1.0 / 6.0, 0.5, 1.0], b.plus(b.tf(tf::Exp, &[x]), -1.0))
}

fn half_exp(b: &Build<'_>, x: Value) -> Value {
    b.tf(tf::Exp, &[b.plus(x, -LN_2)])
}

fn cosine_of_arcsine(b: &Build<'_>, x: Value) -> Value {
    b.tf(tf::Sqrt, &[b.mul(b.sub(b.like(x, 1.0), x), b.plus(x, 1.0))])
}

fn acosh(b: &Build<'_>, x: Value) -> Value {
    let root = |offset| b.tf(tf::Sqrt, &[b.plus(x, offset)]);
    b.tf(tf::Log, &[b.add(x, b.mul(root(1.0), root(-1.0)))])
}

fn asinh(b: &Build<'_>, x: Value) -> Value {
    let size = b.tf(tf::Abs, &[x]);
    // Far from zero the root is just the size, whose square could overflow.
    let capped = b.tf(tf::Minimum, &[size, b.like(x, 1e6)]);
    let root = b.tf(tf::Maximum, &[b.tf(tf::Sqrt, &[b.plus(b.mul(capped, capped), 1.0)]), size]);
    let far = b.mul(b.tf(tf::Sign, &[x]), b.tf(tf::Log, &[b.add(size, root)]));
    near_zero(b, x, &[-1.0 / 6.0, 0.0, 1.0], far)
}

fn softplus(b: &Build<'_>, x: Value) -> Value {
    let decay = b.tf(tf::Exp, &[b.tf(tf::Neg, &[b.tf(tf::Abs, &[x])])]);
    b.add(b.tf(tf::Relu, &[x]), log1p(b, decay))
}

/// `erfc(|x|)`, within 1.5e-7, by formula 7.1.26 of Abramowitz and Stegun.
fn erfc_of_size(b: &Build<'_>, x: Value) -> Value {
    const TERMS: [f64; 5] =
        [1.061_405_429, -1.453_152_027, 1.421_413_741, -0.284_496_736, 0.254_829_592];
    let t = b.div(b.like(x, 1.0), b.plus(b.times(b.tf(tf::Abs, &[x]), 0.327_591_1), 1.0));
    let decay = b.tf(tf::Exp, &[b.tf(tf::Neg, &[b.mul(x, x)])]);
    b.mul(b.mul(t, b.polynomial(t, &TERMS)), decay)
}

fn erf(b: &Build<'_>, x: Value) -> Value {
    let far = b.mul(b.tf(tf::Sign, &[x]), b.sub(b.like(x, 1.0), erfc_of_size(b, x)));
    near_zero(b, x, &[-FRAC_2_SQRT_PI / 3.0, 0.0, FRAC_2_SQRT_PI], far)
}

fn erfc(b: &Build<'_>, x: Value) -> Value {
    let tail = erfc_of_size(b, x);
    b.select(b.is_below(x, 0.0), b.sub(b.like(x, 2.0), tail), tail)
}

fn truncate(b: &Build<'_>, x: Value) -> Value {
    let is_negative = b.is_below(x, 0.0);
    b.select(is_negative, b.tf(tf::Ceil, &[x]), b.tf(tf::Floor, &[x]))
}

/// Has the sign of the dividend.
fn remainder(b: &Build<'_>, x: &[Value]) -> Value {
    let sizes = [x[0], x[1]].map(|value| b.tf(tf::Abs, &[value]));
    b.mul(b.tf(tf::Sign, &x[..1]), b.tf(tf::FloorMod, &sizes))
}
