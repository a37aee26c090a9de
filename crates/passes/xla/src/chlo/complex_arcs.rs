//! Hyperbolic and inverse functions of complex numbers.
//!
//! The arcs follow Hull, Fairgrieve and Tang, "Implementing the complex arcsine and arccosine
//! functions using exception handling". With `z = x + iy`, they rest on the mean distance `a` from
//! `z` to 1 and to -1. The terms are made in the order that upstream prints them.

use tfmill_dialect_hlo::{chlo, mhlo};
use tfmill_ir::OpKind;

use super::real_arcs::half_exponentials;
use crate::builder::Term;

pub fn function(kind: OpKind, z: Term<'_>) -> Option<Term<'_>> {
    Some(match kind {
        chlo::Acos => acos(z),
        chlo::Asin => asin(z),
        chlo::Acosh => {
            let arc = acos(z);
            let angle = real(arc);
            join(imaginary(arc).abs(), is_below_axis(z).pick(-angle, angle))
        }
        chlo::Asinh => turned_back(asin(turned(z))),
        chlo::Atanh => atanh(z),
        chlo::Atan => turned_back(atanh(turned(z))),
        chlo::Cosh | chlo::Sinh => {
            let [rising, falling] = half_exponentials(z);
            if kind == chlo::Cosh { rising + falling } else { rising - falling }
        }
        _ => return None,
    })
}

fn real(z: Term<'_>) -> Term<'_> {
    z.h.term(z.h.part(mhlo::Real, z.value))
}

fn imaginary(z: Term<'_>) -> Term<'_> {
    z.h.term(z.h.part(mhlo::Imag, z.value))
}

fn join<'h>(real: Term<'h>, imaginary: Term<'h>) -> Term<'h> {
    real.h.term(real.h.complex(real.value, imaginary.value))
}

/// `i * z`
fn turned(z: Term<'_>) -> Term<'_> {
    join(-imaginary(z), real(z))
}

fn turned_back(z: Term<'_>) -> Term<'_> {
    join(imaginary(z), -real(z))
}

fn is_below_axis(z: Term<'_>) -> Term<'_> {
    imaginary(z).lt(0.0)
}

fn atanh(z: Term<'_>) -> Term<'_> {
    (z.log1p() - (-z).log1p()) * 0.5
}

fn acos(z: Term<'_>) -> Term<'_> {
    let parts = arc_parts(z);
    let angle = real(parts).atan2(real(z));
    let (is_below, height) = (is_below_axis(z), imaginary(parts));
    join(angle, is_below.pick(height, -height))
}

fn asin(z: Term<'_>) -> Term<'_> {
    let parts = arc_parts(z);
    let angle = real(z).atan2(real(parts));
    let (is_below, height) = (is_below_axis(z), imaginary(parts));
    join(angle, is_below.pick(-height, height))
}

/// Constants are made where they are first used, and only once.
struct Numbers<'h> {
    like: Term<'h>,
    made: std::cell::RefCell<Vec<(f64, Term<'h>)>>,
}

impl<'h> Numbers<'h> {
    fn of(&self, number: f64) -> Term<'h> {
        let mut made = self.made.borrow_mut();
        if made.iter().all(|known| known.0 != number) {
            made.push((number, self.like.like(number)));
        }
        made.iter().find(|known| known.0 == number).map_or(self.like, |known| known.1)
    }

    /// `sqrt(x² + y²)` without overflow, for a `y` that is not negative.
    fn hypotenuse(&self, x: Term<'h>, y: Term<'h>) -> Term<'h> {
        let x = x.abs();
        let (long, short) = (x.max(y), x.min(y));
        let (is_diagonal, diagonal) = (long.eq(short), self.of(std::f64::consts::SQRT_2) * long);
        let ratio = (short / long).square();
        let stretch = (self.of(1.0) + ratio).sqrt();
        let is_slim = stretch.eq(self.of(1.0)) & ratio.gt(self.of(0.0));
        is_diagonal.pick(diagonal, is_slim.pick(long + long * ratio / self.of(2.0), long * stretch))
    }
}

/// `sqrt(a² - x²)` as the real part, and `acosh(a)` as the imaginary one.
fn arc_parts(z: Term<'_>) -> Term<'_> {
    let (x, y) = (real(z).abs(), imaginary(z).abs());
    let n = Numbers { like: x, made: Vec::new().into() };
    let (largest, smallest) = x.extremes();
    let longer = x.max(y);
    let safe = n.of(largest).sqrt() / n.of(8.0);
    let (is_huge, is_inside) = (longer.ge(safe), x.le(n.of(1.0)));
    let (one, half) = (n.of(1.0), n.of(0.5));

    let above = x + one;
    let far = n.hypotenuse(above, y);
    let below = x - one;
    let near = n.hypotenuse(below, y);
    let a = half * (far + near);
    let (mean, y_squared, far_sum) = (half * (a + x), y.square(), far + above);
    let (far_gap, near_gap) = (y_squared / far_sum, near - below);
    let inside = (mean * (far_gap + near_gap)).sqrt();
    let (far_share, near_sum) = (mean / far_sum, near + below);
    let outside = y * (far_share + mean / near_sum).sqrt();
    let leg = is_huge.pick(y, is_inside.pick(inside, outside));

    // For a huge `z`, acosh(a) is log(2|z|).
    let limit = x.lt(safe * n.of(1e12)).pick(safe * n.of(1e-6), safe * n.of(100.0));
    let is_tall = y.ge(limit);
    let side = is_tall.pick(y, x);
    let is_distant = side.ge(is_tall.pick(limit, safe));
    let rough = n.of(2.0).log() + side.log();
    let slope = (is_tall & !y.eq(n.of(f64::INFINITY))).pick(x / y, n.of(0.0));
    let distant = rough + half * slope.square().log1p();

    // Otherwise it is log1p(b + sqrt(b (a + 1))), where b is a - 1 without cancellation.
    let is_flat = y.lt(n.of(smallest).sqrt() * n.of(4.0)) & x.lt(one);
    let (product, a_above) = (above * below, a + one);
    let flat = -(product / a_above);
    let (is_beyond, half_square) = (x.ge(one), half * y_squared);
    let far_half = half_square / far_sum;
    let beyond = far_half + half * near_sum;
    let within = a.le(n.of(1.5)).pick(far_half + half_square / near_gap, a - one);
    let b = is_flat.pick(flat, is_beyond.pick(beyond, within));
    let root = (b * a_above).sqrt();
    join(leg, is_distant.pick(distant, is_flat.pick(y / root, (b + root).log1p())))
}
