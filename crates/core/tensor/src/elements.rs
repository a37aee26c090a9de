//! Reading and writing elements as plain numbers, whatever their storage type.

use bytemuck::pod_read_unaligned as read;
use half::{bf16, f16};

use crate::{DType, Tensor};

impl Tensor {
    /// An integer or boolean element. A `u64` above `i64::MAX` wraps.
    pub fn int_at(&self, index: usize) -> Option<i64> {
        let bytes = (index < self.len()).then(|| self.element(index))?;
        Some(match self.dtype() {
            DType::Bool | DType::U8 => bytes[0].into(),
            DType::I8 => read::<i8>(bytes).into(),
            DType::I16 => read::<i16>(bytes).into(),
            DType::U16 => read::<u16>(bytes).into(),
            DType::I32 => read::<i32>(bytes).into(),
            DType::U32 => read::<u32>(bytes).into(),
            DType::I64 | DType::U64 => read::<i64>(bytes),
            _ => return None,
        })
    }

    /// Any real element, integers included.
    pub fn float_at(&self, index: usize) -> Option<f64> {
        let bytes = (index < self.len()).then(|| self.element(index))?;
        Some(match self.dtype() {
            DType::F16 => read::<f16>(bytes).to_f64(),
            DType::BF16 => read::<bf16>(bytes).to_f64(),
            DType::F32 => read::<f32>(bytes).into(),
            DType::F64 => read::<f64>(bytes),
            DType::U64 => read::<u64>(bytes) as f64,
            _ => self.int_at(index)? as f64,
        })
    }

    /// Every integer element. `None` for other types, and for a splat too large to expand.
    pub fn to_ints(&self) -> Option<Vec<i64>> {
        let integral = self.dtype().is_integer() || self.dtype() == DType::Bool;
        (integral && self.is_expandable()).then_some(())?;
        (0..self.len()).map(|index| self.int_at(index)).collect()
    }

    /// Every real element. `None` for other types, and for a splat too large to expand.
    pub fn to_floats(&self) -> Option<Vec<f64>> {
        self.is_expandable().then_some(())?;
        (0..self.len()).map(|index| self.float_at(index)).collect()
    }

    /// The only element, if there is exactly one and it is an integer or boolean.
    pub fn single_int(&self) -> Option<i64> {
        self.int_at(0).filter(|_| self.len() == 1)
    }

    /// The real value that every element has.
    pub fn splat_value(&self) -> Option<f64> {
        self.float_at(0).filter(|_| self.is_splat())
    }

    /// Converts each value to `dtype`; integers wrap.
    ///
    /// # Panics
    /// If the values do not fill `shape`, or `dtype` is `String`.
    pub fn from_ints(dtype: DType, shape: &[i64], values: impl IntoIterator<Item = i64>) -> Self {
        let mut bytes = Vec::new();
        values.into_iter().for_each(|value| push_int(&mut bytes, dtype, value));
        Self::from_bytes(dtype, shape, bytes.into()).expect("the values fill the shape")
    }

    /// Converts each value to `dtype`, rounding floats to nearest and integers toward zero.
    ///
    /// # Panics
    /// If the values do not fill `shape`, or `dtype` is `String`.
    pub fn from_floats(dtype: DType, shape: &[i64], values: impl IntoIterator<Item = f64>) -> Self {
        let mut bytes = Vec::new();
        values.into_iter().for_each(|value| push_float(&mut bytes, dtype, value));
        Self::from_bytes(dtype, shape, bytes.into()).expect("the values fill the shape")
    }

    /// A splat of `value`. `None` for strings or an invalid shape.
    pub fn filled(dtype: DType, shape: &[i64], value: f64) -> Option<Self> {
        (dtype != DType::String).then(|| Self::from_floats(dtype, &[], [value]))?.splat_to(shape)
    }

    fn is_expandable(&self) -> bool {
        const LONGEST_SPLAT: usize = 1 << 24;
        !self.is_splat() || self.len() <= LONGEST_SPLAT
    }
}

fn push_int(bytes: &mut Vec<u8>, dtype: DType, value: i64) {
    match dtype {
        DType::Bool => bytes.push(u8::from(value != 0)),
        _ if dtype.is_integer() => bytes.extend(&value.to_le_bytes()[..dtype.size()]),
        _ => push_float(bytes, dtype, value as f64),
    }
}

fn push_float(bytes: &mut Vec<u8>, dtype: DType, value: f64) {
    match dtype {
        DType::F16 => bytes.extend(f16::from_f64(value).to_le_bytes()),
        DType::BF16 => bytes.extend(bf16::from_f64(value).to_le_bytes()),
        DType::F32 => bytes.extend((value as f32).to_le_bytes()),
        DType::F64 => bytes.extend(value.to_le_bytes()),
        DType::C64 => bytes.extend(bytemuck::bytes_of(&[value as f32, 0.0])),
        DType::C128 => bytes.extend(bytemuck::bytes_of(&[value, 0.0])),
        DType::Bool => bytes.push(u8::from(value != 0.0)),
        DType::String => panic!("a number is not a string"),
        _ => push_int(bytes, dtype, value as i64),
    }
}
