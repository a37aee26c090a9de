//! Changes of element type.

use tfmill_semantics::Result;
use tfmill_tensor::{Complex64, DType, Tensor};

use crate::lanes::{Int, map};
use crate::{BAD_SHAPE, WRONG_TYPE, elementwise, storable};

pub fn cast(x: &Tensor, to: DType) -> Result<Tensor> {
    if x.dtype() == to {
        return Ok(x.clone());
    }
    (to != DType::String).then_some(()).ok_or(WRONG_TYPE)?;
    elementwise(x, |x| match x.dtype() {
        from if from.is_complex() => from_complex(x, to),
        from if from.is_float() => from_float(x, to),
        _ => from_int(x, to),
    })
}

fn from_complex(x: &Tensor, to: DType) -> Result<Tensor> {
    if to.is_complex() {
        return map(x, to, &|z: Complex64| z);
    }
    from_float(&map(x, DType::F64, &|z: Complex64| z.re)?, to)
}

fn from_float(x: &Tensor, to: DType) -> Result<Tensor> {
    match to {
        DType::Bool => map(x, to, &|x: f64| Int::from(x != 0.0)),
        _ if to.is_complex() => map(x, to, &|x: f64| Complex64::new(x, 0.0)),
        _ if to.is_float() => map(x, to, &|x: f64| x),
        _ => map(x, to, &|x: f64| truncate(x, to)),
    }
}

/// TensorFlow leaves values out of range to the processor. These are the results on x86-64: the
/// conversion is to a signed 32 or 64 bits, gives the lowest value on overflow, and then wraps.
fn truncate(x: f64, to: DType) -> Int {
    let (low, high): (Int, Int) = match to {
        DType::U64 => (i64::MIN.into(), u64::MAX.into()),
        DType::I64 | DType::U32 => (i64::MIN.into(), i64::MAX.into()),
        _ => (i32::MIN.into(), i32::MAX.into()),
    };
    if !x.is_nan() && (low..=high).contains(&(x as Int)) { x as Int } else { low }
}

fn from_int(x: &Tensor, to: DType) -> Result<Tensor> {
    match to {
        DType::F64 => map(x, to, &|x: Int| x as f64),
        DType::C128 => map(x, to, &|x: Int| Complex64::new(x as f64, 0.0)),
        DType::C64 => map(x, to, &|x: Int| Complex64::new((x as f32).into(), 0.0)),
        _ if to.is_float() => map(x, to, &|x: Int| f64::from(x as f32)),
        _ => map(x, to, &|x: Int| x),
    }
}

pub fn bitcast(x: &Tensor, to: DType, shape: &[i64]) -> Result<Tensor> {
    (to != DType::Bool).then_some(()).ok_or(WRONG_TYPE)?;
    if let Some(same_width) = x.reinterpreted(to) {
        return Ok(same_width);
    }
    storable(x.shape())?;
    Tensor::from_bytes(to, shape, x.bytes()).or(Err(BAD_SHAPE))
}
