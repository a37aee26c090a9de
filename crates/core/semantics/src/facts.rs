//! What is known about the operands of a primitive.

use tfmill_tensor::Tensor;

use crate::dims::{self, MAX_RANK};
use crate::{Dims, PartialShape, Result, UNKNOWN, require};

/// Answers are asked for one at a time, so that a value is worked out only if a shape needs it.
pub trait Facts {
    fn count(&self) -> usize;

    /// `None` if the rank is unknown, or there is no such operand.
    fn shape(&self, operand: usize) -> Option<&[i64]>;

    fn value(&self, operand: usize) -> Option<Tensor>;

    /// The elements of an integer vector that is only partly known, with [`UNKNOWN`] for the rest.
    fn partial_value(&self, _operand: usize) -> Option<Dims> {
        None
    }
}

impl dyn Facts + '_ {
    /// The elements of an integer operand that holds axes, sizes or the like.
    pub fn ints(&self, operand: usize) -> Option<Dims> {
        const LONGEST: usize = 1 << 20;
        let value = self.value(operand).filter(|value| value.len() <= LONGEST)?;
        (0..value.len()).map(|index| value.int_at(index)).collect()
    }

    /// The only element of an integer operand.
    pub fn int(&self, operand: usize) -> Option<i64> {
        self.value(operand)?.single_int()
    }

    /// A size given by a scalar operand, which is unknown unless its value is known.
    pub fn size(&self, operand: usize) -> Result<i64> {
        let size = self.int(operand);
        require(size.is_none_or(|size| size >= 0), "a size is negative")?;
        Ok(size.unwrap_or(UNKNOWN))
    }

    pub fn partial_shape(&self, operand: usize) -> PartialShape {
        self.shape(operand).map(Dims::from_slice)
    }

    /// The shape of an operand that must have `rank`.
    pub fn ranked(&self, operand: usize, rank: usize) -> Result<Dims> {
        dims::with_rank(self.shape(operand), rank)
    }

    /// The length of an operand that must be a vector.
    pub fn length(&self, operand: usize) -> Result<i64> {
        Ok(self.ranked(operand, 1)?[0])
    }

    /// The shape that the elements of a vector operand spell, as far as they are known.
    pub fn spelled_shape(&self, operand: usize) -> Result<PartialShape> {
        let length = self.length(operand)?;
        let Some(sizes) = self.ints(operand).or_else(|| self.partial_value(operand)) else {
            return Ok(dims::of_unknown_sizes(length));
        };
        require(sizes.len() <= MAX_RANK, "a shape has too many dimensions")?;
        require(sizes.iter().all(|&size| size >= UNKNOWN), "a size is negative")?;
        Ok(Some(sizes))
    }
}

/// Everything is known.
impl Facts for &[Tensor] {
    fn count(&self) -> usize {
        self.len()
    }

    fn shape(&self, operand: usize) -> Option<&[i64]> {
        self.get(operand).map(Tensor::shape)
    }

    fn value(&self, operand: usize) -> Option<Tensor> {
        self.get(operand).cloned()
    }
}
