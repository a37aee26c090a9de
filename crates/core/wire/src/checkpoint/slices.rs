//! Tensors that are stored, or asked for, in rectangular parts.

use bytes::Bytes;
use tfmill_tensor::{DType, Tensor, element_count, row_major_strides};

use crate::protobuf::message;
use crate::{Error, Result};

message! {
    /// Without a length, the whole axis.
    Extent { 1 start: i64, 2 length: Option<i64> }

    TensorSliceProto { 1 extent: Vec<Extent> }
}

impl TensorSliceProto {
    /// Reads the text of a `RestoreV2` op, such as `10 4 2,3:-`: the whole shape, then a start and
    /// length for each axis.
    pub(super) fn from_spec(spec: &str) -> Option<Self> {
        let extent = |text: &str| match text.split_once(',') {
            Some((start, length)) => {
                Some(Extent { start: start.parse().ok()?, length: Some(length.parse().ok()?) })
            }
            None => (text == "-").then(Extent::default),
        };
        let extents = spec.rsplit(' ').next()?.split(':');
        Some(Self { extent: extents.map(extent).collect::<Option<_>>()? })
    }

    /// The index key of this part of the tensor `name`, in an encoding that keeps keys in order.
    pub(super) fn key(&self, name: &[u8]) -> Vec<u8> {
        let mut key = vec![0];
        for &byte in name {
            key.push(byte);
            key.extend(matches!(byte, 0 | 0xff).then_some(!byte));
        }
        key.extend([0, 1]);
        match self.extent.len() as u8 {
            0 => key.push(0),
            rank => key.extend([1, rank]),
        }
        for extent in &self.extent {
            push_ordered(&mut key, extent.start);
            push_ordered(&mut key, extent.length.unwrap_or(-1));
        }
        key
    }

    /// Where this part lies in a tensor of shape `whole`.
    pub(super) fn within(&self, whole: &[i64]) -> Result<Part> {
        let start: Vec<i64> = self.extent.iter().map(|extent| extent.start).collect();
        let lengths = self.extent.iter().zip(whole);
        let shape: Vec<i64> = lengths.map(|(extent, &all)| extent.length.unwrap_or(all)).collect();
        let fits = |axis: usize| {
            (0..=whole[axis]).contains(&start[axis])
                && (0..=whole[axis] - start[axis]).contains(&shape[axis])
        };
        if start.len() != whole.len() || !(0..whole.len()).all(fits) {
            return Err(Error::new(format!("a slice lies outside the shape {whole:?}")));
        }
        Ok(Part { start, shape })
    }
}

/// Big-endian in as few bytes as leave room for that many leading bits, which are flipped.
fn push_ordered(key: &mut Vec<u8>, value: i64) {
    let bits = 65 - (if value < 0 { !value } else { value }).leading_zeros() as usize;
    let length = bits.div_ceil(7);
    let header = ((1i128 << length) - 1) << (7 * length);
    key.extend(&(i128::from(value) ^ header).to_be_bytes()[16 - length..]);
}

pub(super) struct Part {
    start: Vec<i64>,
    pub(super) shape: Vec<i64>,
}

impl Part {
    fn row_length(&self) -> usize {
        self.shape.last().map_or(1, |&length| length as usize)
    }

    /// The index in the whole tensor at which each row of this part starts.
    fn rows(&self, whole: &[i64]) -> impl Iterator<Item = usize> {
        let strides = row_major_strides(whole);
        let count = element_count(&self.shape).unwrap_or(0);
        (0..count).step_by(self.row_length().max(1)).map(move |mut index| {
            let mut offset = 0;
            for axis in (0..self.shape.len()).rev() {
                let size = self.shape[axis] as usize;
                offset += (self.start[axis] as usize + index % size) * strides[axis];
                index /= size;
            }
            offset
        })
    }

    fn overlaps(&self, other: &Self) -> bool {
        (0..self.shape.len()).all(|axis| {
            let end = |part: &Self| part.start[axis] + part.shape[axis];
            self.start[axis].max(other.start[axis]) < end(self).min(end(other))
        })
    }
}

/// Puts a tensor together from parts that must cover it exactly.
pub(super) fn join(dtype: DType, whole: &[i64], parts: &[(Part, Tensor)]) -> Result<Tensor> {
    let count: usize = parts.iter().map(|(_, tensor)| tensor.len()).sum();
    let overlaps =
        |index: usize| parts[..index].iter().any(|(part, _)| part.overlaps(&parts[index].0));
    if element_count(whole) != Some(count) || (0..parts.len()).any(overlaps) {
        return Err(Error::new("its slices do not cover it exactly"));
    }
    if dtype == DType::String {
        let mut strings = vec![Bytes::new(); count];
        for (part, tensor) in parts {
            let places = part.rows(whole).flat_map(|row| row..row + part.row_length());
            for (index, place) in places.enumerate() {
                strings[place] = Bytes::copy_from_slice(tensor.element(index));
            }
        }
        return Tensor::from_strings(whole, strings).map_err(Error::new);
    }
    let mut bytes = vec![0; count * dtype.size()];
    for (part, tensor) in parts {
        let row_size = part.row_length().max(1) * dtype.size();
        for (row, place) in tensor.bytes().chunks(row_size).zip(part.rows(whole)) {
            bytes[place * dtype.size()..][..row_size].copy_from_slice(row);
        }
    }
    Tensor::from_bytes(dtype, whole, bytes.into()).map_err(Error::new)
}

pub(super) fn cut(tensor: &Tensor, part: &Part) -> Result<Tensor> {
    let indices = part.rows(tensor.shape()).flat_map(|row| row..row + part.row_length());
    let elements = indices.map(|index| tensor.element(index));
    match tensor.dtype() {
        DType::String => {
            Tensor::from_strings(&part.shape, elements.map(Bytes::copy_from_slice).collect())
        }
        dtype => Tensor::from_bytes(dtype, &part.shape, elements.flatten().copied().collect()),
    }
    .map_err(Error::new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_take_their_ordered_form() {
        let encoded = |value| {
            let mut key = Vec::new();
            push_ordered(&mut key, value);
            key
        };
        assert_eq!([encoded(-1), encoded(0), encoded(63)], [[0x7f], [0x80], [0xbf]]);
        assert_eq!([encoded(64), encoded(8191)], [[0xc0, 0x40], [0xdf, 0xff]]);
        assert_eq!(encoded(8192), [0xe0, 0x20, 0]);
    }

    #[test]
    fn parts_join_to_the_whole() {
        let whole = Tensor::from_vec(&[2, 3], (0..6).collect::<Vec<i32>>());
        let part = |spec| {
            let part = TensorSliceProto::from_spec(spec).unwrap().within(&[2, 3]).unwrap();
            let tensor = cut(&whole, &part).unwrap();
            (part, tensor)
        };
        assert_eq!(part("2 3 -:1,2").1, Tensor::from_vec(&[2, 2], vec![1, 2, 4, 5]));
        let joined = join(DType::I32, &[2, 3], &[part("2 3 -:1,2"), part("2 3 -:0,1")]);
        assert_eq!(joined.unwrap(), whole);
        assert!(join(DType::I32, &[2, 3], &[part("2 3 -:1,2"), part("2 3 -:1,1")]).is_err());
    }
}
