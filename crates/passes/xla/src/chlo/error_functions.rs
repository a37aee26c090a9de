//! The error function, its complement and its inverse.
//!
//! Single precision has the fitted coefficients that XLA prints. Double precision has series.

use std::f64::consts::FRAC_2_SQRT_PI;

use crate::builder::Term;

#[rustfmt::skip]
mod fitted {
    pub const ERF_NUMERATOR: &[f64] = &[
        -2.72614237e-10, 2.77068146e-8, -2.10102394e-6, -5.69250624e-5, -7.34990637e-4, -2.9546e-3, -0.0160960332,
    ];
    pub const ERF_DENOMINATOR: &[f64] =
        &[-1.45660715e-5, -2.13374049e-4, -0.00168282702, -0.00737332925, -0.0142647391];
    pub const ERF_BELOW_1: &[f64] = &[
        7.85386146e-5, -8.0101937e-4, 0.00518832775, -0.0268538129, 0.112835854, -0.37612626, 1.12837911,
    ];
    pub const ERFC_BELOW_2: &[f64] = &[
        2.32682e-2, -0.138703942, 0.368742466, -0.582473278, 0.621000468, -0.494451523, 0.340488, -0.274112701,
        0.563825965,
    ];
    pub const ERFC_ABOVE_2: &[f64] =
        &[-10.477664, 12.9772, -7.49551868, 2.92101908, -1.01526523, 0.42184633, -0.282076746, 0.564189494];
    /// From Giles, "Approximating the erfinv function".
    pub const INVERSE_CENTRE: &[f64] = &[
        2.81022636e-8, 3.43273939e-7, -3.5233877e-6, -4.39150654e-6, 0.00021858087, -0.00125372503,
        -0.00417768164, 0.246640727, 1.50140941,
    ];
    pub const INVERSE_TAIL: &[f64] = &[
        -0.000200214257, 0.000100950558, 0.00134934322, -0.00367342844, 0.00573950773, -0.0076224613,
        0.00943887047, 1.00167406, 2.83297682,
    ];
}

/// Where the series in double precision gives way to the continued fraction.
const SERIES_LIMIT: f64 = 2.0;

pub fn erf(x: Term<'_>) -> Term<'_> {
    if x.is_double() {
        let size = x.abs();
        return size
            .lt(SERIES_LIMIT)
            .pick(erf_series(x), x.sign() * (x.like(1.0) - erfc_fraction(size)));
    }
    let x = x.clamp(-4.0, 4.0);
    let square = x.square();
    let [numerator, denominator] =
        [fitted::ERF_NUMERATOR, fitted::ERF_DENOMINATOR].map(|list| square.polynomial(list));
    (x * numerator / denominator).clamp(-1.0, 1.0)
}

/// All its terms are positive: `exp(-x²) Σ (2x²)ⁿ x / (2n + 1)!!`
fn erf_series(x: Term<'_>) -> Term<'_> {
    let mut coefficients = vec![FRAC_2_SQRT_PI];
    for n in 1..32 {
        coefficients.insert(0, coefficients[0] * 2.0 / f64::from(2 * n + 1));
    }
    let square = x.square();
    x * (-square).exp() * square.polynomial(&coefficients)
}

/// Laplace's continued fraction, for `x` from `SERIES_LIMIT` up.
fn erfc_fraction(x: Term<'_>) -> Term<'_> {
    let fraction = (1..=60).rev().fold(x, |tail, n| x + x.like(f64::from(n) / 2.0) / tail);
    (-x.square()).exp() * (FRAC_2_SQRT_PI / 2.0) / fraction
}

pub fn erfc(x: Term<'_>) -> Term<'_> {
    if x.is_double() {
        let size = x.abs();
        let tail = erfc_fraction(size);
        let outer = x.lt(0.0).pick(x.like(2.0) - tail, tail);
        return size.lt(SERIES_LIMIT).pick(x.like(1.0) - erf_series(x), outer);
    }
    let square = x.square();
    let (exponent, size, one) = (-square, x.abs(), x.like(1.0));
    let inverse_square = one / square;
    let (scale, two) = (exponent.exp() * (one / size), x.like(2.0));
    let fit = size.lt(two).pick(
        inverse_square.polynomial(fitted::ERFC_BELOW_2),
        inverse_square.polynomial(fitted::ERFC_ABOVE_2),
    );
    let (tail, underflows, zero) =
        (scale * fit, exponent.lt(-f64::from(f32::MAX).ln()), x.like(0.0));
    let tail = underflows.pick(zero, tail);
    let outer = x.lt(zero).pick(two - tail, tail);
    let one = x.like(1.0);
    let inner = one - x * x.square().polynomial(fitted::ERF_BELOW_1);
    x.abs().lt(one).pick(inner, outer)
}

pub fn inverse_erf(y: Term<'_>) -> Term<'_> {
    let size = y.abs();
    let depth = -((y.like(1.0) - size) * (size + 1.0)).log();
    let centre = (depth - 2.5).polynomial(fitted::INVERSE_CENTRE);
    let tail = (depth.sqrt() - 3.0).polynomial(fitted::INVERSE_TAIL);
    let mut x = depth.lt(5.0).pick(centre, tail) * size;
    if y.is_double() {
        // The fit ends where single precision does. Newton's method on log(erfc) goes on from there.
        x = depth.lt(16.0).pick(x, depth.sqrt());
        let target = (-size).log1p();
        for _ in 0..4 {
            let is_small = x.lt(0.5);
            let (value, complement) = (erf_series(x), erfc_fraction(x));
            let complement = x.lt(SERIES_LIMIT).pick(x.like(1.0) - value, complement);
            let excess = is_small.pick((-value).log1p(), complement.log()) - target;
            x = x + excess * complement * x.square().exp() / FRAC_2_SQRT_PI;
        }
    }
    size.eq(1.0).pick(y * f64::INFINITY, x * y.sign())
}
