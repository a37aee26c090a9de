//! The gamma family. Each shifts its argument up until an asymptotic series converges.

use std::f64::consts::{PI, TAU};

use tfmill_dialect_hlo::mhlo;

use crate::builder::Term;

/// B₂, B₄ and so on.
const BERNOULLI: [f64; 7] =
    [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0, -691.0 / 2730.0, 7.0 / 6.0];
const SHIFT: u32 = 10;

/// Lanczos' coefficients for g = 7.
#[rustfmt::skip]
const LANCZOS: [f64; 9] = [
    0.999_999_999_999_809_9, 676.520_368_121_885_1, -1_259.139_216_722_402_8, 771.323_428_777_653_1,
    -176.615_029_162_140_6, 12.507_343_278_686_905, -0.138_571_095_265_720_12, 9.984_369_578_019_572e-6,
    1.505_632_735_149_311_6e-7,
];

/// The distance from the nearest integer, with a sign.
fn fraction(x: Term<'_>) -> Term<'_> {
    x - (x + 0.5).floor()
}

pub fn log_gamma(x: Term<'_>) -> Term<'_> {
    let is_reflected = x.lt(0.5);
    let z = is_reflected.pick(-x, x - 1.0);
    let term = |(k, &coefficient): (u32, &f64)| z.like(coefficient) / (z + f64::from(k));
    let sum = (1..).zip(&LANCZOS[1..]).map(term).fold(z.like(LANCZOS[0]), |sum, term| sum + term);
    let shifted = z + 7.5;
    let log_shifted = shifted.log();
    let direct = (z + 0.5 - shifted / log_shifted) * log_shifted + sum.log() + TAU.ln() / 2.0;
    let reflected = x.like(PI.ln()) - (fraction(x).abs() * PI).map(mhlo::Sine).log() - direct;
    x.abs().eq(f64::INFINITY).pick(x.like(f64::INFINITY), is_reflected.pick(reflected, direct))
}

pub fn digamma(x: Term<'_>) -> Term<'_> {
    let (is_reflected, one) = (x.lt(0.5), x.like(1.0));
    let z = is_reflected.pick(one - x, x);
    let steps = (1..SHIFT).fold(one / z, |sum, k| sum + one / (z + f64::from(k)));
    let shifted = z + f64::from(SHIFT);
    let inverse_square = one / shifted.square();
    let series: Vec<f64> = (1..8).zip(BERNOULLI).rev().map(|(n, b)| b / f64::from(2 * n)).collect();
    let direct = shifted.log()
        - x.like(0.5) / shifted
        - inverse_square * inverse_square.polynomial(&series)
        - steps;
    let reflected = direct - x.like(PI) / (fraction(x) * PI).map(mhlo::Tan);
    (x.le(0.0) & x.eq(x.floor())).pick(x.like(f64::NAN), is_reflected.pick(reflected, direct))
}

/// Hurwitz's zeta function, by the formula of Euler and Maclaurin.
pub fn zeta<'h>(s: Term<'h>, q: Term<'h>) -> Term<'h> {
    let minus_s = -s;
    let power = |k: u32| (q + f64::from(k)).zip(mhlo::Power, minus_s);
    let head = (1..SHIFT).fold(power(0), |sum, k| sum + power(k));
    let (shifted, last) = (q + f64::from(SHIFT), power(SHIFT));
    let mut sum = shifted / (s - 1.0) + 0.5;
    let mut factor = s / shifted / 2.0;
    for (n, bernoulli) in (1..).map(|n| f64::from(2 * n)).zip(BERNOULLI) {
        sum = sum + factor * bernoulli;
        factor =
            factor * ((s + (n - 1.0)) / shifted) * ((s + n) / shifted) / ((n + 1.0) * (n + 2.0));
    }
    let [infinity, nan] = [f64::INFINITY, f64::NAN].map(|number| s.like(number));
    let is_even = (s / 2.0).floor().eq(s / 2.0);
    let value = (q.le(0.0) & q.eq(q.floor())).pick(is_even.pick(infinity, nan), head + last * sum);
    let is_undefined = s.lt(1.0) | (q.le(0.0) & s.ne(s.floor()));
    s.eq(1.0).pick(infinity, is_undefined.pick(nan, value))
}

pub fn polygamma<'h>(n: Term<'h>, x: Term<'h>) -> Term<'h> {
    let next = n + 1.0;
    let sign = n.zip(mhlo::Remainder, 2.0) * 2.0 - 1.0;
    let value = n.eq(0.0).pick(digamma(x), sign * log_gamma(next).exp() * zeta(next, x));
    (n.lt(0.0) | n.ne(n.floor())).pick(n.like(f64::NAN), value)
}
