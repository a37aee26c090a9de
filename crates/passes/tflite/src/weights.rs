//! Reading and computing on constants.

use tfmill_ir::{DType, Tensor, Value};
use tfmill_semantics::{BinaryOp, Prim, evaluate};

pub fn floats(value: Value) -> Option<Tensor> {
    value.constant_tensor().filter(|tensor| tensor.dtype() == DType::F32)
}

pub fn combine(op: BinaryOp, x: Tensor, y: Tensor) -> Option<Tensor> {
    evaluate(&Prim::Binary(op), &[x, y]).ok()?.pop()
}

/// A constant that varies only along the last axis of `x`, as a vector of `channels` elements.
/// `None` if combining the two would give `x` another shape.
pub fn per_channel(constant: Value, x: Value, channels: i64) -> Option<Tensor> {
    let tensor = constant.constant_tensor().filter(|tensor| tensor.dtype().is_float())?;
    let is_flat = tensor.shape().iter().rev().skip(1).all(|&size| size == 1);
    (is_flat && tensor.rank() <= x.ty().rank().unwrap_or(1)).then_some(())?;
    match tensor.len() {
        1 => tensor.splat_to(&[channels]),
        _ => tensor.reshaped(&[channels]),
    }
}

/// The number that a constant of one element holds.
pub fn scalar(value: Value) -> Option<f64> {
    value.constant_tensor().filter(|tensor| tensor.len() == 1)?.splat_value()
}

/// Whether a constant is the given number, but for the rounding of a literal to half a float.
pub fn is_near(found: f64, wanted: f64) -> bool {
    (found - wanted).abs() <= 2e-6 * wanted.abs()
}
