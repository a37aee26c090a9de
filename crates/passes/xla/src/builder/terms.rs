//! Elementwise formulas, written with Rust's operators. Ops are made from left to right.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use tfmill_dialect_hlo::mhlo;
use tfmill_ir::{OpKind, Value};

use super::{Hlo, element};

#[derive(Clone, Copy)]
pub struct Term<'h> {
    pub h: &'h Hlo,
    pub value: Value,
}

impl Hlo {
    pub fn term(&self, value: Value) -> Term<'_> {
        Term { h: self, value }
    }
}

impl From<Term<'_>> for Value {
    fn from(term: Term<'_>) -> Self {
        term.value
    }
}

/// What may stand on the right of a term: another, or a number.
pub trait Operand {
    fn beside(self, term: Term<'_>) -> Value;
}

impl Operand for Term<'_> {
    fn beside(self, _: Term<'_>) -> Value {
        self.value
    }
}

impl Operand for f64 {
    fn beside(self, term: Term<'_>) -> Value {
        term.like(self).value
    }
}

macro_rules! functions {
    ($($method:ident $kind:ident),*) => {$(
        pub fn $method(self) -> Self {
            self.map(mhlo::$kind)
        }
    )*};
}

macro_rules! comparisons {
    ($($method:ident $direction:literal),*) => {$(
        pub fn $method(self, other: impl Operand) -> Self {
            let [x, y] = self.with(other);
            self.h.term(self.h.compare($direction, x, y))
        }
    )*};
}

impl Term<'_> {
    functions!(abs Abs, sqrt Sqrt, exp Exponential, expm1 ExponentialMinusOne, log Log, log1p LogPlusOne, floor Floor, sign Sign);
    comparisons!(eq "EQ", ne "NE", lt "LT", le "LE", gt "GT", ge "GE");

    pub fn like(self, number: f64) -> Self {
        self.h.term(self.h.like(self.value, number))
    }

    pub fn map(self, kind: OpKind) -> Self {
        self.h.term(self.h.op(kind, &[self.value]))
    }

    fn with(self, other: impl Operand) -> [Value; 2] {
        self.h.aligned([self.value, other.beside(self)])
    }

    pub fn zip(self, kind: OpKind, other: impl Operand) -> Self {
        self.h.term(self.h.op(kind, &self.with(other)))
    }

    pub fn max(self, other: impl Operand) -> Self {
        self.zip(mhlo::Maximum, other)
    }

    pub fn min(self, other: impl Operand) -> Self {
        self.zip(mhlo::Minimum, other)
    }

    pub fn atan2(self, other: impl Operand) -> Self {
        self.zip(mhlo::Atan2, other)
    }

    pub fn square(self) -> Self {
        self * self
    }

    pub fn clamp(self, low: f64, high: f64) -> Self {
        self.h.term(
            self.h.op(mhlo::Clamp, &[self.like(low).value, self.value, self.like(high).value]),
        )
    }

    /// Of a condition: one term where it holds, and the other elsewhere.
    pub fn pick(self, if_true: Self, if_false: Self) -> Self {
        let [condition, a, b] = self.h.aligned([self.value, if_true.value, if_false.value]);
        self.h.term(self.h.select(condition, a, b))
    }

    /// The coefficient of the highest power comes first.
    pub fn polynomial(self, coefficients: &[f64]) -> Self {
        coefficients[1..].iter().fold(self.like(coefficients[0]), |sum, &next| sum * self + next)
    }

    /// The largest finite number of its type, and the smallest positive normal one.
    pub fn extremes(self) -> (f64, f64) {
        let Some(kind) = element(self.value).float_kind() else { return (0.0, 0.0) };
        (
            kind.decode(kind.encode(f64::INFINITY).saturating_sub(1)),
            kind.decode(1 << (kind.precision() - 1)),
        )
    }

    /// The distance from 1 to the next number of its type.
    pub fn epsilon(self) -> f64 {
        element(self.value).float_kind().map_or(0.0, |kind| 2f64.powi(1 - kind.precision() as i32))
    }

    pub fn is_double(self) -> bool {
        element(self.value).bit_width() == Some(64)
    }

    /// Computes `formula` with at least 32 bits.
    pub fn widened(self, formula: impl FnOnce(Self) -> Self) -> Self {
        let (h, own) = (self.h, element(self.value));
        let is_narrow = own.is_float() && own.bit_width() < Some(32);
        let wide = if is_narrow { tfmill_ir::Type::f32() } else { own };
        h.term(h.cast(formula(h.term(h.cast(self.value, wide))).value, own))
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $kind:ident),*) => {$(
        impl<T: Operand> $name<T> for Term<'_> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.zip(mhlo::$kind, other)
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide, BitAnd bitand And, BitOr bitor Or);

impl Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(mhlo::Negate)
    }
}

impl Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.map(mhlo::Not)
    }
}
