//! Fourier transforms over the last axes.

use tfmill_ir::{DType, Tensor};
use tfmill_semantics::{Prim, UnaryOp};

use crate::Result;
use crate::fault::check;
use crate::math::{Math, apply, concat};

fn along(x: &Tensor, axis: i64, inverse: bool) -> Result<Tensor> {
    apply(Prim::Fourier { inverse }, [&x.move_axis(axis, -1)?])?.move_axis(-1, axis)
}

pub fn complex(x: &Tensor, axes: i64, inverse: bool) -> Result<Tensor> {
    (-axes..0).try_fold(x.clone(), |x, axis| along(&x, axis, inverse))
}

/// Keeps the half of the last axis that does not mirror the other.
pub fn of_real(x: &Tensor, lengths: &[i64]) -> Result<Tensor> {
    let last = *lengths.last().ok_or("a transform has no length")?;
    let mut x = x.cast(if x.dtype() == DType::F64 { DType::C128 } else { DType::C64 })?;
    for (axis, &length) in (-(lengths.len() as i64)..0).zip(lengths) {
        x = x.fitted(axis, length)?;
    }
    complex(&x, lengths.len() as i64, false)?.fitted(-1, last / 2 + 1)
}

pub fn to_real(x: &Tensor, lengths: &[i64]) -> Result<Tensor> {
    let (&last, others) = lengths.split_last().ok_or("a transform has no length")?;
    check!(last > 0, "a transform has no length");
    let mut half = x.fitted(-1, last / 2 + 1)?;
    for (axis, &length) in (-(lengths.len() as i64)..-1).zip(others) {
        half = along(&half.fitted(axis, length)?, axis, true)?;
    }
    let mirrored = half.pick(-1, (1..(last + 1) / 2).rev())?.map(UnaryOp::Conjugate)?;
    along(&concat([half, mirrored], -1)?, -1, true)?.map(UnaryOp::Real)
}
