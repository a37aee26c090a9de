//! Between real numbers and the integers that stand for them.

use tfmill_dialect_standard::quant::Uniform;
use tfmill_ir::{DType, Tensor, Type};
use tfmill_semantics::{Prim, UnaryOp};

use crate::fault::check;
use crate::math::{Math, apply};
use crate::{Result, storage_of};

/// One number for each slice along the quantized axis, shaped to broadcast.
fn per_slice(uniform: &Uniform, rank: usize, numbers: impl Iterator<Item = f64>) -> Result<Tensor> {
    let numbers = Tensor::vector(&Vec::from_iter(numbers.map(|number| number as f32)));
    let Some(axis) = uniform.axis else { return numbers.reshape(&[]) };
    let mut shape = vec![1; rank.saturating_sub(axis).max(1)];
    shape[0] = -1;
    numbers.reshape(&shape)
}

fn zero_points(uniform: &Uniform, rank: usize) -> Result<Tensor> {
    per_slice(uniform, rank, uniform.zero_points.iter().map(|&zero| zero as f64))
}

fn scales(uniform: &Uniform, rank: usize) -> Result<Tensor> {
    per_slice(uniform, rank, uniform.scales.iter().copied())
}

/// The integers less their zero point, as floats.
pub fn steps(x: &Tensor, uniform: &Uniform) -> Result<Tensor> {
    let floats = x.cast(DType::F32)?;
    match uniform.zero_points.iter().all(|&zero| zero == 0) {
        true => Ok(floats),
        false => floats.minus(&zero_points(uniform, x.rank())?),
    }
}

/// Rounds a number of steps from zero, and stores it as a value of type `ty` does.
pub fn from_steps(steps: &Tensor, uniform: &Uniform, ty: Type) -> Result<Tensor> {
    let stored = steps.map(UnaryOp::RoundToEven)?.plus(&zero_points(uniform, steps.rank())?)?;
    let stored = stored.clamped(uniform.storage.min as f64, uniform.storage.max as f64)?;
    stored.cast(storage_of(ty).ok_or("the type has no storage")?)
}

/// The real numbers that a value of type `ty` holds. Other types stay as they are.
pub fn dequantize(x: &Tensor, ty: Type) -> Result<Tensor> {
    let Some(uniform) = Uniform::of(ty) else { return Ok(x.clone()) };
    steps(x, &uniform)?.times(&scales(&uniform, x.rank())?)
}

/// Stores real numbers in a value of type `ty`.
pub fn quantize(x: &Tensor, ty: Type) -> Result<Tensor> {
    let Some(uniform) = Uniform::of(ty) else { return Ok(x.clone()) };
    let inverse = scales(&uniform, x.rank())?.map(UnaryOp::Reciprocal)?;
    from_steps(&x.cast(DType::F32)?.times(&inverse)?, &uniform, ty)
}

/// Rounds to a grid from `min` to `max`, which is first moved so that zero lies on it.
pub fn fake_quantize(
    x: &Tensor,
    [min, max]: [&Tensor; 2],
    bits: i64,
    is_narrow: bool,
) -> Result<Tensor> {
    check!((2..=16).contains(&bits), "{bits} bits are too few or too many");
    if [min, max].iter().all(|bound| bound.splat_value() == Some(0.0)) {
        return x.map(UnaryOp::Zero);
    }
    let (low, high) = (f64::from(u8::from(is_narrow)), f64::from((1 << bits) - 1));
    let (range, steps) = (max.minus(min)?, x.number(high - low)?);
    let round = |x: Tensor| x.shifted(0.5)?.map(UnaryOp::Floor);
    let scale = range.over(&steps)?;
    let zero = round(x.number(low)?.minus(&min.over(&scale)?)?.clamped(low, high)?)?;
    let end = |step| x.number(step)?.minus(&zero)?.times(&scale);
    let (first, last) = (end(low)?, end(high)?);
    let above_first = apply(Prim::Clamp, [x, &first, &last])?.minus(&first)?;
    round(above_first.times(&steps.over(&range)?)?)?.times(&scale)?.plus(&first)
}
