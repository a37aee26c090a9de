//! Builds a tensor out of runs of other tensors' elements, whatever their type.

use tfmill_semantics::Result;
use tfmill_tensor::{Bytes, DType, Tensor};

use crate::strided::Row;
use crate::{BAD_SHAPE, storable};

/// A tensor that is ready to be copied from.
pub struct Source<'a> {
    tensor: &'a Tensor,
    /// Absent for strings and splats.
    dense: Option<Bytes>,
}

impl<'a> Source<'a> {
    pub fn new(tensor: &'a Tensor) -> Self {
        let is_dense = !tensor.is_splat() && tensor.dtype() != DType::String;
        Self { tensor, dense: is_dense.then(|| tensor.bytes()) }
    }
}

pub struct Output<'a> {
    dtype: DType,
    shape: &'a [i64],
    bytes: Vec<u8>,
    strings: Vec<Bytes>,
}

impl<'a> Output<'a> {
    pub fn new(dtype: DType, shape: &'a [i64]) -> Result<Self> {
        let bytes = Vec::with_capacity(storable(shape)? * dtype.size());
        Ok(Self { dtype, shape, bytes, strings: Vec::new() })
    }

    /// Appends `len` consecutive elements of `source`.
    pub fn copy(&mut self, source: &Source<'_>, start: usize, len: usize) {
        let width = self.dtype.size();
        let elements = (start..start + len).map(|index| source.tensor.element(index));
        match &source.dense {
            Some(bytes) => self.bytes.extend_from_slice(&bytes[start * width..][..len * width]),
            None if width == 0 => self.strings.extend(elements.map(Bytes::copy_from_slice)),
            None => elements.for_each(|element| self.bytes.extend_from_slice(element)),
        }
    }

    pub fn copy_row(&mut self, source: &Source<'_>, row: Row) {
        match row.step {
            1 => self.copy(source, row.start, row.len),
            _ => row.positions().for_each(|position| self.copy(source, position, 1)),
        }
    }

    pub fn finish(self) -> Result<Tensor> {
        let tensor = match self.dtype {
            DType::String => Tensor::from_strings(self.shape, self.strings),
            dtype => Tensor::from_bytes(dtype, self.shape, self.bytes.into()),
        };
        tensor.or(Err(BAD_SHAPE))
    }
}

/// The result of shape `shape` if it needs no copying: it is empty, or all `sources` are one splat.
pub fn uniform(sources: &[&Tensor], shape: &[i64]) -> Option<Tensor> {
    if shape.contains(&0) {
        return sources.first()?.splat_to(shape);
    }
    let mut filled = sources.iter().filter(|source| !source.is_empty());
    let first = filled.next().filter(|first| first.is_splat())?;
    filled.all(|other| other.is_splat() && other.element(0) == first.element(0)).then_some(())?;
    first.splat_to(shape)
}
