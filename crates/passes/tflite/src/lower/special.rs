//! Special functions, by published approximations that are good to about seven digits.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{OpKind, Value};

use super::functions::Formula;
use crate::build::Build;

pub static FOR_FLOATS: &[(OpKind, Formula)] = &[
    (tf::BesselI0e, |b, x| bessel(b, x[0], b.like(x[0], 1.0), b.like(x[0], 1.0), I0)),
    (tf::BesselI1e, |b, x| bessel(b, x[0], x[0], b.tf(tf::Sign, x), I1)),
    (tf::Digamma, |b, x| digamma(b, x[0])),
    (tf::Erfinv, |b, x| {
        let tail = b.times(b.sub(b.like(x[0], 1.0), b.tf(tf::Abs, x)), 0.5);
        b.times(normal_quantile(b, b.times(x[0], 0.5), tail), FRAC_1_SQRT_2)
    }),
    (tf::Ndtri, |b, x| {
        let tail = b.tf(tf::Minimum, &[x[0], b.sub(b.like(x[0], 1.0), x[0])]);
        normal_quantile(b, b.plus(x[0], -0.5), tail)
    }),
];

/// Formulas 9.8.1 to 9.8.4 of Abramowitz and Stegun: near zero, and far from it.
type BesselSeries = (&'static [f64], &'static [f64]);
#[rustfmt::skip]
const I0: BesselSeries = (
    &[0.0045813, 0.0360768, 0.2659732, 1.2067492, 3.0899424, 3.5156229, 1.0],
    &[0.00392377, -0.01647633, 0.02635537, -0.02057706, 0.00916281, -0.00157565, 0.00225319,
      0.01328592, 0.39894228],
);
#[rustfmt::skip]
const I1: BesselSeries = (
    &[0.00032411, 0.00301532, 0.02658733, 0.15084934, 0.51498869, 0.87890594, 0.5],
    &[-0.00420059, 0.01787654, -0.02895312, 0.02282967, -0.01031555, 0.00163801, -0.00362018,
      -0.03988024, 0.39894228],
);

fn bessel(b: &Build<'_>, x: Value, factor: Value, sign: Value, series: BesselSeries) -> Value {
    const SEAM: f64 = 3.75;
    let size = b.tf(tf::Abs, &[x]);
    let t = b.times(size, 1.0 / SEAM);
    let decay = b.mul(factor, b.tf(tf::Exp, &[b.tf(tf::Neg, &[size])]));
    let near = b.mul(b.polynomial(b.mul(t, t), series.0), decay);
    let far = b.polynomial(b.div(b.like(x, 1.0), t), series.1);
    b.select(b.is_below(size, SEAM), near, b.mul(b.mul(far, sign), b.tf(tf::Rsqrt, &[size])))
}

/// Reflects to a positive argument, steps it up, and ends with the asymptotic series.
fn digamma(b: &Build<'_>, x: Value) -> Value {
    const STEPS: u8 = 6;
    let one = b.like(x, 1.0);
    let is_negative = b.is_below(x, 0.0);
    let positive = b.select(is_negative, b.sub(one, x), x);
    let far = b.plus(positive, STEPS.into());
    let series = [-1.0 / 252.0, 0.0, 1.0 / 120.0, 0.0, -1.0 / 12.0, -0.5, 0.0];
    let at_far = b.add(b.tf(tf::Log, &[far]), b.polynomial(b.div(one, far), &series));
    let step = |sum, k: u8| b.sub(sum, b.div(one, b.plus(positive, k.into())));
    let value = (0..STEPS).fold(at_far, step);
    let angle = b.times(b.sub(x, b.tf(tf::Round, &[x])), PI);
    b.select(is_negative, b.sub(value, b.div(b.like(x, PI), b.tf(tf::Tan, &[angle]))), value)
}

/// Wichura's algorithm AS 241, from `p - 1/2` and the lesser of `p` and `1 - p`.
fn normal_quantile(b: &Build<'_>, centred: Value, tail: Value) -> Value {
    type Ratio = ([f64; 4], &'static [f64]);
    const MIDDLE: Ratio = (
        [59.10937472, 159.29113202, 50.434271938, 3.3871327179],
        &[67.1875636, 78.757757664, 17.895169469, 1.0],
    );
    const NEAR: Ratio = (
        [0.17023821103, 1.3067284816, 2.75681539, 1.4234372777],
        &[0.12021132975, 0.7370016425, 1.0],
    );
    const FAR: Ratio = (
        [0.017337203997, 0.42868294337, 3.081226386, 6.657905115],
        &[0.012258202635, 0.24197894225, 1.0],
    );
    let ratio = |r, (above, below): Ratio| b.div(b.polynomial(r, &above), b.polynomial(r, below));

    let middle =
        b.mul(centred, ratio(b.sub(b.like(tail, 0.180625), b.mul(centred, centred)), MIDDLE));
    let r = b.tf(tf::Sqrt, &[b.tf(tf::Neg, &[b.tf(tf::Log, &[tail])])]);
    let outer =
        b.select(b.is_below(r, 5.0), ratio(b.plus(r, -1.6), NEAR), ratio(b.plus(r, -5.0), FAR));
    let is_edge = b.compare(tf::Equal, tail, b.like(tail, 0.0));
    let outer =
        b.mul(b.select(is_edge, b.like(r, f64::INFINITY), outer), b.tf(tf::Sign, &[centred]));
    b.select(b.is_below(b.tf(tf::Abs, &[centred]), 0.425), middle, outer)
}
