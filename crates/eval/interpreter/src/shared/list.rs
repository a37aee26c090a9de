//! A list of tensors, as in a tensor list or a tensor array.

use tfmill_ir::{DType, Tensor};
use tfmill_semantics::{PartialShape, Prim, dims};

use crate::fault::check;
use crate::math::{Math, apply_all, count, filled};
use crate::{Fault, Result};

#[derive(Clone, Default)]
pub struct List {
    /// An item that was never set reads as zeros.
    pub items: Vec<Option<Tensor>>,
    pub item_shape: PartialShape,
    /// Whether setting an item past the end lengthens the list.
    pub grows: bool,
}

impl List {
    pub fn new(length: i64, item_shape: PartialShape) -> Result<Self> {
        Ok(Self { items: vec![None; count(length)?], item_shape, grows: false })
    }

    fn position(&self, index: i64) -> Result<usize> {
        let length = self.items.len();
        let position = usize::try_from(index).ok().filter(|&position| position < length);
        position
            .ok_or_else(|| Fault::new(format!("index {index} is out of range for {length} items")))
    }

    pub fn set(&mut self, index: i64, item: Tensor) -> Result<()> {
        if self.grows && index >= self.items.len() as i64 {
            self.items.resize(count(index)? + 1, None);
        }
        let position = self.position(index)?;
        self.items[position] = Some(item);
        Ok(())
    }

    /// Sets an item for each index, from the rows of `stacked`.
    pub fn scatter(&mut self, indices: &[i64], stacked: &Tensor) -> Result<()> {
        check!(stacked.size(0)? == indices.len() as i64, "each row needs one index");
        self.item_shape = dims::merge(self.item_shape.as_deref(), Some(&stacked.shape()[1..]))?;
        let unpack = Prim::Unpack { axis: 0, count: count(indices.len() as i64)? };
        let rows = apply_all(&unpack, std::slice::from_ref(stacked))?;
        indices.iter().zip(rows).try_for_each(|(&index, row)| self.set(index, row))
    }

    /// `shape` is what the op that reads knows of an item.
    pub fn get(&self, index: i64, dtype: DType, shape: &PartialShape) -> Result<Tensor> {
        match &self.items[self.position(index)?] {
            Some(item) => Ok(item.clone()),
            None => self.zeros(dtype, shape),
        }
    }

    pub fn gather(&self, indices: &[i64], dtype: DType, shape: &PartialShape) -> Result<Tensor> {
        if indices.is_empty() {
            return filled(dtype, &dims::join(&[&[0], self.zeros(dtype, shape)?.shape()]), 0.0);
        }
        let items = indices.iter().map(|&index| self.get(index, dtype, shape));
        Ok(apply_all(&Prim::Pack { axis: 0 }, &items.collect::<Result<Vec<_>>>()?)?.remove(0))
    }

    pub fn indices(&self) -> Vec<i64> {
        (0..self.items.len() as i64).collect()
    }

    fn zeros(&self, dtype: DType, shape: &PartialShape) -> Result<Tensor> {
        let stated = dims::merge(self.item_shape.as_deref(), shape.as_deref())?;
        let stated = stated.filter(|shape| shape.iter().all(|&size| size >= 0));
        let seen = || self.items.iter().flatten().next().map(Tensor::shape);
        let shape = stated.as_deref().or_else(seen);
        filled(dtype, shape.ok_or("an item that was never set has no known shape")?, 0.0)
    }
}
