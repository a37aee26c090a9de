//! Special functions that both `chlo` and the kernels need.

use std::f64::consts::TAU;

use tfmill_dialect_hlo::{Family, mhlo};
use tfmill_ir::Type;

use super::error_functions;
use crate::builder::{Term, element};

pub fn erf(x: Term<'_>) -> Term<'_> {
    if x.h.family == Family::Mhlo { x.map(mhlo::Erf) } else { x.widened(error_functions::erf) }
}

pub fn inverse_erf(x: Term<'_>) -> Term<'_> {
    x.widened(error_functions::inverse_erf)
}

/// `exp(-|x|) Iₙ(x)` for an order of 0 or 1: a power series, and then an asymptotic one.
pub fn scaled_bessel(x: Term<'_>, order: u32) -> Term<'_> {
    let (limit, powers, inverse_powers) =
        if x.is_double() { (20.0, 38, 28) } else { (9.0, 18, 10) };
    let coefficients = |count: u32, ratio: &dyn Fn(f64) -> f64| {
        let mut list = vec![1.0];
        for k in 1..count {
            list.insert(0, list[0] * ratio(f64::from(k)));
        }
        list
    };
    let n = f64::from(order);
    // In powers of (x / limit)², so that no coefficient underflows.
    let near = coefficients(powers, &|k| limit * limit / (4.0 * k * (k + n)));
    let far =
        coefficients(inverse_powers, &|k| ((2.0 * k - 1.0).powi(2) - 4.0 * n * n) / (8.0 * k));
    let size = x.abs();
    let near = (-size).exp() * (size / limit).square().polynomial(&near);
    let far = (x.like(1.0) / size).polynomial(&far) / (size * TAU).sqrt();
    match order {
        0 => size.lt(limit).pick(near, far),
        _ => size.lt(limit).pick(near * x * 0.5, far * x.sign()),
    }
}

/// Neighbouring floats of one sign have neighbouring bits.
pub fn next_after<'h>(x: Term<'h>, goal: Term<'h>) -> Term<'h> {
    let (h, float) = (x.h, element(x.value));
    let bitcast =
        |term: Term<'h>, to: Type| {
            h.term(h.typed(
                h.new_op(mhlo::BitcastConvert, &[term.value]),
                term.value.ty().with_element(to),
            ))
        };
    let integer = Type::int(float.bit_width().unwrap_or(32));
    let bits = bitcast(x, integer);
    let grows = x.lt(goal).eq(x.gt(0.0));
    let stepped = bits + grows.pick(bits.like(1.0), bits.like(-1.0));
    let tiniest = (bitcast(goal, integer) & bitcast(x.like(-0.0), integer)) | 1.0;
    let next = bitcast(x.eq(0.0).pick(tiniest, stepped), float);
    (x.ne(x) | goal.ne(goal)).pick(x.like(f64::NAN), x.eq(goal).pick(goal, next))
}
