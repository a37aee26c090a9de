//! Hyperbolic and inverse functions of real numbers, in forms that neither overflow nor cancel.

use tfmill_dialect_hlo::chlo;
use tfmill_ir::OpKind;

use crate::builder::Term;

pub fn function(kind: OpKind, x: Term<'_>) -> Option<Term<'_>> {
    Some(match kind {
        chlo::Acos => cosine_of_arc(x, x.like(1.0)).atan2(x),
        chlo::Acosh => acosh(x),
        chlo::Asin => {
            let one = x.like(1.0);
            let cosine = cosine_of_arc(x, one);
            let half = x.atan2(one + cosine);
            half + half
        }
        chlo::Asinh => asinh(x),
        chlo::Atan => x.atan2(1.0),
        chlo::Atanh => x.abs().gt(1.0).pick(x.like(f64::NAN), (x.log1p() - (-x).log1p()) * 0.5),
        chlo::Cosh => x.widened(|x| {
            let [rising, falling] = half_exponentials(x);
            rising + falling
        }),
        chlo::Sinh => x.widened(sinh),
        _ => return None,
    })
}

fn cosine_of_arc<'h>(x: Term<'h>, one: Term<'h>) -> Term<'h> {
    ((one - x) * (one + x)).sqrt()
}

fn acosh(x: Term<'_>) -> Term<'_> {
    let (largest, two) = (x.like(x.extremes().0), x.like(2.0));
    let is_large = x.ge(largest / two);
    let if_large = two.log() + x.log();
    let one = x.like(1.0);
    let root = (x - one).sqrt();
    is_large.pick(if_large, (root * ((x + one).sqrt() + root)).log1p())
}

fn asinh(x: Term<'_>) -> Term<'_> {
    let (sign, size) = (x.sign(), x.abs());
    let is_large = size.ge(x.like(x.extremes().0).sqrt());
    let if_large = x.like(2.0).log() + size.log();
    let (square, one) = (size.square(), x.like(1.0));
    sign * is_large.pick(if_large, (size + square / (one + (one + square).sqrt())).log1p())
}

/// `exp(x) / 2` and `exp(-x) / 2`
pub fn half_exponentials(x: Term<'_>) -> [Term<'_>; 2] {
    let log_half = x.like(0.5).log();
    [(x + log_half).exp(), (log_half - x).exp()]
}

fn sinh(x: Term<'_>) -> Term<'_> {
    let [rising, falling] = half_exponentials(x);
    let if_large = rising - falling;
    let (excess, one, half) = (x.expm1(), x.like(1.0), x.like(0.5));
    let if_small = half * (excess + excess / (excess + one));
    x.abs().lt(one).pick(if_small, if_large)
}
