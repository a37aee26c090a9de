//! A lookup table.

use std::collections::BTreeMap;

use tfmill_ir::{DType, Tensor};
use tfmill_semantics::dims;
use tfmill_tensor::Bytes;

use crate::fault::check;
use crate::math::{Math, strings};
use crate::{Fault, Result};

#[derive(Clone)]
pub struct Table {
    /// The bytes of each key, and the elements of its value.
    entries: BTreeMap<Vec<u8>, Vec<Bytes>>,
    /// Those of the keys and of the values.
    pub dtypes: [DType; 2],
    /// Empty unless each value is a vector.
    value_shape: Vec<i64>,
}

impl Table {
    pub fn new(dtypes: [DType; 2]) -> Self {
        Self { entries: BTreeMap::new(), dtypes, value_shape: Vec::new() }
    }

    pub fn size(&self) -> usize {
        self.entries.len()
    }

    pub fn words(&self) -> impl Iterator<Item = Bytes> {
        let has_words = self.dtypes[0] == DType::String;
        self.entries.keys().filter(move |_| has_words).map(|key| key.clone().into())
    }

    pub fn insert(&mut self, keys: &Tensor, values: &Tensor) -> Result<()> {
        check!(values.shape().starts_with(keys.shape()), "each key needs one value");
        self.value_shape = values.shape()[keys.rank()..].to_vec();
        let mut elements = values.elements().map(Bytes::copy_from_slice);
        for key in keys.elements() {
            let value = elements.by_ref().take(values.len() / keys.len()).collect();
            self.entries.insert(key.to_vec(), value);
        }
        Ok(())
    }

    pub fn remove(&mut self, keys: &Tensor) {
        keys.elements().for_each(|key| _ = self.entries.remove(key));
    }

    pub fn find(&self, keys: &Tensor, default: &Tensor) -> Result<Tensor> {
        let shape = dims::join(&[keys.shape(), &self.value_shape]);
        let default = if default.len() == 1 { default.reshape(&[])? } else { default.clone() };
        let default = default.broadcast(&shape)?;
        let width = default.len().checked_div(keys.len()).unwrap_or(0);
        let mut found: Vec<&[u8]> = default.elements().collect();
        for (key, value) in keys.elements().zip(found.chunks_mut(width.max(1))) {
            let stored = self.entries.get(key).into_iter().flatten();
            value.iter_mut().zip(stored).for_each(|(element, stored)| *element = stored);
        }
        match default.dtype() {
            DType::String => strings(&shape, found.into_iter().map(<[u8]>::to_vec)),
            dtype => Tensor::from_bytes(dtype, &shape, found.concat().into()).map_err(Fault::new),
        }
    }
}
