//! What the lowerings share beyond [`Build`]: arithmetic on sizes, and small idioms.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{OpKind, Type, Value, sym};

use crate::build::Build;

/// The position of a constant axis of `x`, which may count from the end.
pub fn constant_axis(x: Value, axis: Value) -> Option<usize> {
    tfmill_semantics::dims::axis(axis.constant_tensor()?.single_int()?, x.ty().rank()?).ok()
}

impl Build<'_> {
    /// The size of each axis of a ranked value.
    pub fn sizes(&self, x: Value) -> Vec<Value> {
        (0..x.ty().rank().unwrap_or(0)).map(|axis| self.size(x, axis)).collect()
    }

    /// Like [`Build::tf`], and folded, so that later shapes can use the result.
    pub fn known(&self, kind: OpKind, operands: &[Value]) -> Value {
        self.folded(self.tf(kind, operands))
    }

    pub fn float(&self, x: Value) -> Value {
        self.cast(x, Type::f32())
    }

    pub fn at_least(&self, x: Value, number: f64) -> Value {
        self.known(tf::Maximum, &[x, self.like(x, number)])
    }

    pub fn clamp(&self, x: Value, low: f64, high: Value) -> Value {
        self.known(tf::Minimum, &[self.at_least(x, low), high])
    }

    pub fn is_below(&self, x: Value, number: f64) -> Value {
        self.compare(tf::Less, x, self.like(x, number))
    }

    pub fn reduce(&self, kind: OpKind, x: Value, axis: i64, keeps_axis: bool) -> Value {
        let new = self.op(kind, &[x, self.ints(&[axis])]).attr(sym!("keep_dims"), keeps_axis);
        self.infer(new, x.ty().element())
    }

    /// One slice along `axis`, which is dropped.
    pub fn pick(&self, x: Value, index: i64, axis: i64) -> Value {
        self.folded(self.gather(x, self.int(index), axis))
    }

    /// `x` with `count` more axes of size 1 at the end.
    pub fn with_unit_axes(&self, x: Value, count: usize) -> Value {
        (0..count).fold(x, |x, _| self.expand_dims(x, -1))
    }

    /// The coefficients come highest power first.
    pub fn polynomial(&self, x: Value, coefficients: &[f64]) -> Value {
        let highest = self.like(x, coefficients[0]);
        coefficients[1..].iter().fold(highest, |sum, &next| self.plus(self.mul(x, sum), next))
    }
}
