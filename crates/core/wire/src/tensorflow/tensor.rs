//! Shapes and tensors, and their conversion to and from [`Tensor`].

use bytes::Bytes;
use tfmill_tensor::{DType, Shape, Tensor, element_count};

use super::DataType;
use crate::protobuf::{Ignored, message};
use crate::{Error, Result};

/// The most bytes that a short list of values may be padded to. All-equal values cost nothing.
const MAX_PADDED_BYTES: usize = 1 << 27;
/// TensorFlow's own limit.
const MAX_RANK: usize = 254;

message! {
    Dim { 1 size: i64, 2 name: Ignored }

    TensorShapeProto { 2 dim: Vec<Dim>, 3 unknown_rank: bool }

    DtypeAndShape { 1 dtype: DataType, 2 shape: Option<TensorShapeProto> }

    ResourceHandleProto {
        1 device: String,
        2 container: String,
        3 name: String,
        4 hash_code: u64,
        5 maybe_type_name: String,
        6 dtypes_and_shapes: Vec<DtypeAndShape>,
    }

    VariantTensorDataProto { 1 type_name: String, 2 metadata: Bytes, 3 tensors: Vec<TensorProto> }

    /// The elements are in `tensor_content` or else in the list for their type, whose last value
    /// repeats to fill the shape.
    TensorProto {
        1 dtype: DataType,
        2 tensor_shape: Option<TensorShapeProto>,
        3 version_number: i32,
        4 tensor_content: Bytes,
        5 float_val: Vec<f32>,
        6 double_val: Vec<f64>,
        7 int_val: Vec<i32>,
        8 string_val: Vec<Bytes>,
        9 scomplex_val: Vec<f32>,
        10 int64_val: Vec<i64>,
        11 bool_val: Vec<bool>,
        12 dcomplex_val: Vec<f64>,
        13 half_val: Vec<i32>,
        14 resource_handle_val: Vec<ResourceHandleProto>,
        15 variant_val: Vec<VariantTensorDataProto>,
        16 uint32_val: Vec<u32>,
        17 uint64_val: Vec<u64>,
        18 float8_val: Bytes,
    }
}

impl TensorShapeProto {
    /// `None` stands for an unknown rank, and -1 for an unknown size.
    pub fn new(shape: Option<&[i64]>) -> Self {
        let dim = shape.unwrap_or_default().iter().map(|&size| Dim { size, name: Ignored });
        Self { dim: dim.collect(), unknown_rank: shape.is_none() }
    }

    pub fn sizes(&self) -> Result<Option<Shape>> {
        if self.dim.len() > MAX_RANK {
            return Err(Error::new(format!("a shape has more than {MAX_RANK} dimensions")));
        }
        if let Some(dim) = self.dim.iter().find(|dim| dim.size < -1) {
            return Err(Error::new(format!("invalid dimension {}", dim.size)));
        }
        Ok((!self.unknown_rank).then(|| self.dim.iter().map(|dim| dim.size).collect()))
    }

    /// The shape of a tensor, and its number of elements. An absent shape is a scalar's.
    pub fn of_tensor(shape: Option<&Self>) -> Result<(Shape, usize)> {
        let sizes = shape.map_or(Ok(None), Self::sizes)?.unwrap_or_default();
        match element_count(&sizes) {
            Some(count) => Ok((sizes, count)),
            None => {
                Err(Error::new(format!("the shape {sizes:?} has an unknown or too large size")))
            }
        }
    }
}

/// What marks an MLIR attribute that holds a `TensorProto` as text.
const MANGLED_PREFIX: &[u8] = b"tftensor$";

impl TensorProto {
    pub fn from_mangled(bytes: &[u8]) -> Option<Self> {
        crate::protobuf::parse(bytes.strip_prefix(MANGLED_PREFIX)?).ok()
    }

    pub fn to_mangled(&self) -> Vec<u8> {
        [MANGLED_PREFIX, &crate::protobuf::to_short_text(self)].concat()
    }

    /// The elements, sharing `tensor_content`.
    pub fn to_tensor(&self) -> Result<Tensor> {
        let dtype = self.dtype.storage();
        let dtype = dtype.ok_or_else(|| Error::new(format!("a tensor has type {}", self.dtype)))?;
        let (shape, count) = TensorShapeProto::of_tensor(self.tensor_shape.as_ref())?;
        if dtype == DType::String {
            return self.to_strings(&shape, count);
        }
        if !self.tensor_content.is_empty() {
            let content = self.tensor_content.clone();
            return Tensor::from_bytes(dtype, &shape, content).map_err(Error::new);
        }

        let (mut bytes, width) = (self.listed_bytes(dtype), dtype.size());
        bytes.resize(bytes.len().next_multiple_of(width).max(width), 0);
        let listed = bytes.len() / width;
        if listed == 1 {
            let value = Tensor::from_bytes(dtype, &[], bytes.into()).map_err(Error::new)?;
            return Ok(value.splat_to(&shape).expect("the shape is valid"));
        }
        check_padding(listed, count, width)?;
        (listed..count).for_each(|_| bytes.extend_from_within(bytes.len() - width..));
        Tensor::from_bytes(dtype, &shape, bytes.into()).map_err(Error::new)
    }

    fn listed_bytes(&self, dtype: DType) -> Vec<u8> {
        fn join<T: Copy, const N: usize>(values: &[T], bytes: fn(T) -> [u8; N]) -> Vec<u8> {
            values.iter().flat_map(|&value| bytes(value)).collect()
        }
        match dtype {
            _ if self.dtype.is_small_float() => self.float8_val.to_vec(),
            DType::F32 => join(&self.float_val, f32::to_le_bytes),
            DType::F64 => join(&self.double_val, f64::to_le_bytes),
            DType::C64 => join(&self.scomplex_val, f32::to_le_bytes),
            DType::C128 => join(&self.dcomplex_val, f64::to_le_bytes),
            DType::F16 | DType::BF16 => join(&self.half_val, |bits| (bits as u16).to_le_bytes()),
            DType::I8 | DType::U8 => join(&self.int_val, |value| [value as u8]),
            DType::I16 | DType::U16 => join(&self.int_val, |value| (value as u16).to_le_bytes()),
            DType::I32 => join(&self.int_val, i32::to_le_bytes),
            DType::I64 => join(&self.int64_val, i64::to_le_bytes),
            DType::U32 => join(&self.uint32_val, u32::to_le_bytes),
            DType::U64 => join(&self.uint64_val, u64::to_le_bytes),
            DType::Bool => join(&self.bool_val, |value| [u8::from(value)]),
            DType::String => Vec::new(),
        }
    }

    fn to_strings(&self, shape: &[i64], count: usize) -> Result<Tensor> {
        if !self.tensor_content.is_empty() {
            let mut from = crate::protobuf::Decoder::new(&self.tensor_content);
            let lengths = (0..count).map(|_| from.varint()).collect::<Result<Vec<_>>>()?;
            let take = |length| Ok(self.tensor_content.slice_ref(from.take(length)?));
            let strings = lengths.into_iter().map(take).collect::<Result<_>>()?;
            return Tensor::from_strings(shape, strings).map_err(Error::new);
        }
        let last = self.string_val.last().cloned().unwrap_or_default();
        if self.string_val.len() <= 1 {
            let value = Tensor::from_strings(&[], vec![last]).map_err(Error::new)?;
            return Ok(value.splat_to(shape).expect("the shape is valid"));
        }
        check_padding(self.string_val.len(), count, size_of::<Bytes>())?;
        let mut strings = self.string_val.clone();
        strings.resize(count, last);
        Tensor::from_strings(shape, strings).map_err(Error::new)
    }

    /// `dtype` must be stored as the tensor's elements are. Equal elements are written once.
    pub fn from_tensor(dtype: DataType, tensor: &Tensor) -> Self {
        let tensor_shape = Some(TensorShapeProto::new(Some(tensor.shape())));
        let mut proto = Self { dtype, tensor_shape, ..Self::default() };
        if tensor.dtype() == DType::String {
            let count = if tensor.is_splat() { 1 } else { tensor.len() };
            let string = |index| Bytes::copy_from_slice(tensor.element(index));
            proto.string_val = (0..count).map(string).collect();
        } else if tensor.is_splat() {
            proto.list_value(&tensor.splat_to(&[]).expect("a splat has a first element"));
        } else {
            proto.tensor_content = tensor.bytes();
        }
        proto
    }

    /// The same tensor as TensorFlow's MLIR exporter spells it: zeros are left out, and 16-bit
    /// floats are listed.
    pub fn respell_as_upstream(&mut self) {
        let Some(dtype) = self.dtype.storage().filter(|&dtype| dtype != DType::String) else {
            return;
        };
        if self.tensor_content.is_empty() {
            if self.listed_bytes(dtype).iter().all(|&byte| byte == 0) {
                *self = Self {
                    dtype: self.dtype,
                    tensor_shape: self.tensor_shape.take(),
                    ..Self::default()
                };
            }
        } else if matches!(dtype, DType::F16 | DType::BF16) {
            let content = std::mem::take(&mut self.tensor_content);
            self.half_val =
                content.as_chunks().0.iter().map(|&bits| u16::from_le_bytes(bits).into()).collect();
        }
    }

    fn list_value(&mut self, scalar: &Tensor) {
        let as_bits = || vec![i32::from(scalar.values::<u16>()[0])];
        match scalar.dtype() {
            _ if self.dtype.is_small_float() => self.float8_val = scalar.bytes(),
            DType::F32 => self.float_val = scalar.values().into(),
            DType::F64 => self.double_val = scalar.values().into(),
            DType::C64 => {
                let value = scalar.values::<tfmill_tensor::Complex32>()[0];
                self.scomplex_val = vec![value.re, value.im];
            }
            DType::C128 => {
                let value = scalar.values::<tfmill_tensor::Complex64>()[0];
                self.dcomplex_val = vec![value.re, value.im];
            }
            DType::F16 | DType::BF16 => self.half_val = as_bits(),
            DType::I64 => self.int64_val = scalar.values().into(),
            DType::U32 => self.uint32_val = scalar.values().into(),
            DType::U64 => self.uint64_val = scalar.values().into(),
            DType::Bool => self.bool_val = vec![scalar.element(0) != [0]],
            _ => self.int_val.extend(scalar.int_at(0).map(|value| value as i32)),
        }
    }
}

fn check_padding(listed: usize, count: usize, width: usize) -> Result {
    if listed > count {
        return Err(Error::new(format!("a tensor of {count} elements lists {listed} values")));
    }
    if (count - listed).saturating_mul(width) > MAX_PADDED_BYTES {
        return Err(Error::new(format!(
            "{count} elements are too many for {listed} listed values"
        )));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protobuf::parse;

    fn tensor(text: &str) -> Result<Tensor> {
        parse::<TensorProto>(text.as_bytes())?.to_tensor()
    }

    #[test]
    fn the_last_value_fills_the_shape() {
        let padded = tensor("dtype: DT_INT16 tensor_shape { dim { size: 4 } } int_val: [1, -2]");
        assert_eq!(padded.unwrap(), Tensor::vector(&[1i16, -2, -2, -2]));
        let zeros = tensor("dtype: DT_FLOAT tensor_shape { dim { size: 1000000000000 } }");
        assert_eq!(zeros.unwrap().splat_value(), Some(0.0));
        assert!(tensor("dtype: DT_INT32 int_val: [1, 2]").is_err());
    }

    #[test]
    fn every_type_round_trips() {
        let types = (1..34).map(DataType).filter_map(|dtype| Some((dtype, dtype.storage()?)));
        for (dtype, storage) in types.filter(|&(dtype, _)| dtype != DataType::STRING) {
            for values in [[1, 1, 1], [1, 0, 1]] {
                let tensor = Tensor::from_ints(storage, &[3], values);
                let read = TensorProto::from_tensor(dtype, &tensor).to_tensor();
                assert_eq!(read.unwrap(), tensor, "{dtype}");
            }
        }
    }
}
