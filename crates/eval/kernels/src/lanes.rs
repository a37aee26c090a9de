//! The few types that arithmetic is done in, and conversion to and from them.

use tfmill_semantics::Result;
use tfmill_tensor::{Complex32, Complex64, DType, Element, Tensor, bf16, f16};

use crate::{WRONG_TYPE, storable};

/// Wide enough for every integer type, signed or not, and for booleans.
pub type Int = i128;

pub trait Lane: Copy {
    const ZERO: Self;
    const ONE: Self;

    /// Fails if the elements are of another family.
    fn load(x: &Tensor) -> Result<Vec<Self>>;
    /// Rounds or wraps each value to `dtype`.
    fn store(dtype: DType, shape: &[i64], values: Vec<Self>) -> Tensor;
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
}

fn widen<T: Element, U>(x: &Tensor, convert: impl Fn(T) -> U) -> Result<Vec<U>> {
    storable(x.shape())?;
    Ok(x.values::<T>().iter().map(|&value| convert(value)).collect())
}

fn narrow<T, U: Element>(shape: &[i64], values: Vec<T>, convert: impl Fn(T) -> U) -> Tensor {
    Tensor::from_vec(shape, values.into_iter().map(convert).collect())
}

pub fn bools(shape: &[i64], values: Vec<u8>) -> Tensor {
    Tensor::from_vec(shape, values).reinterpreted(DType::Bool).expect("a boolean is one byte")
}

/// The function that rounds to the precision of the float type `dtype`.
pub fn rounding(dtype: DType) -> fn(f64) -> f64 {
    match dtype {
        DType::F16 => |x| f16::from_f32(x as f32).to_f64(),
        DType::BF16 => |x| bf16::from_f32(x as f32).to_f64(),
        DType::F32 => |x| f64::from(x as f32),
        _ => |x| x,
    }
}

impl Lane for f64 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;

    fn load(x: &Tensor) -> Result<Vec<Self>> {
        match x.dtype() {
            DType::F16 => widen(x, f16::to_f64),
            DType::BF16 => widen(x, bf16::to_f64),
            DType::F32 => widen::<f32, _>(x, f64::from),
            DType::F64 => widen::<f64, _>(x, f64::from),
            _ => Err(WRONG_TYPE),
        }
    }

    /// Half precision is reached through `f32`, in which TensorFlow computes it.
    fn store(dtype: DType, shape: &[i64], values: Vec<Self>) -> Tensor {
        match dtype {
            DType::F16 => narrow(shape, values, |x| f16::from_f32(x as f32)),
            DType::BF16 => narrow(shape, values, |x| bf16::from_f32(x as f32)),
            DType::F32 => narrow(shape, values, |x| x as f32),
            _ => Tensor::from_vec(shape, values),
        }
    }

    fn plus(self, other: Self) -> Self {
        self + other
    }

    fn times(self, other: Self) -> Self {
        self * other
    }
}

impl Lane for Int {
    const ZERO: Self = 0;
    const ONE: Self = 1;

    fn load(x: &Tensor) -> Result<Vec<Self>> {
        match x.dtype() {
            DType::Bool | DType::U8 => widen::<u8, _>(x, Int::from),
            DType::U16 => widen::<u16, _>(x, Int::from),
            DType::U32 => widen::<u32, _>(x, Int::from),
            DType::U64 => widen::<u64, _>(x, Int::from),
            DType::I8 => widen::<i8, _>(x, Int::from),
            DType::I16 => widen::<i16, _>(x, Int::from),
            DType::I32 => widen::<i32, _>(x, Int::from),
            DType::I64 => widen::<i64, _>(x, Int::from),
            _ => Err(WRONG_TYPE),
        }
    }

    fn store(dtype: DType, shape: &[i64], values: Vec<Self>) -> Tensor {
        let bits = match dtype.size() {
            _ if dtype == DType::Bool => narrow(shape, values, |x| u8::from(x != 0)),
            1 => narrow(shape, values, |x| x as u8),
            2 => narrow(shape, values, |x| x as u16),
            4 => narrow(shape, values, |x| x as u32),
            _ => narrow(shape, values, |x| x as u64),
        };
        bits.reinterpreted(dtype).expect("an integer type")
    }

    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }

    fn times(self, other: Self) -> Self {
        self.wrapping_mul(other)
    }
}

impl Lane for Complex64 {
    const ZERO: Self = Self::ZERO;
    const ONE: Self = Self::ONE;

    fn load(x: &Tensor) -> Result<Vec<Self>> {
        match x.dtype() {
            DType::C64 => widen(x, |z: Complex32| Self::new(z.re.into(), z.im.into())),
            DType::C128 => widen(x, |z: Self| z),
            _ => Err(WRONG_TYPE),
        }
    }

    fn store(dtype: DType, shape: &[i64], values: Vec<Self>) -> Tensor {
        match dtype {
            DType::C64 => narrow(shape, values, |z| Complex32::new(z.re as f32, z.im as f32)),
            _ => Tensor::from_vec(shape, values),
        }
    }

    fn plus(self, other: Self) -> Self {
        self + other
    }

    fn times(self, other: Self) -> Self {
        self * other
    }
}

/// Applies `function` to each element, giving elements of `dtype`.
pub fn map<T: Lane, U: Lane>(
    x: &Tensor,
    dtype: DType,
    function: &dyn Fn(T) -> U,
) -> Result<Tensor> {
    Ok(U::store(dtype, x.shape(), T::load(x)?.into_iter().map(function).collect()))
}
