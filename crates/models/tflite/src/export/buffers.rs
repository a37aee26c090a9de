//! The bytes of constants. Equal constants share one buffer, across subgraphs too.

use tfmill_ir::{HashMap, Tensor};

use crate::flatbuffer::{Field, Table};

/// A flatbuffer's offsets reach 2 GiB. This leaves room for the tables.
const MAX_INSIDE_BYTES: usize = (1 << 31) - (1 << 27);

#[derive(Default)]
pub struct Buffers {
    /// `None` is an empty one.
    tensors: Vec<Option<Tensor>>,
    indices: HashMap<Tensor, usize>,
}

impl Buffers {
    /// Buffer 0 is the empty one.
    pub fn add(&mut self, tensor: Tensor) -> usize {
        if tensor.is_empty() {
            return 0;
        }
        *self.indices.entry(tensor).or_insert_with_key(|tensor| {
            self.tensors.push(Some(tensor.clone()));
            self.tensors.len()
        })
    }

    /// Adds one buffer whatever the data. It stays empty if the data is shared with an earlier one.
    pub fn add_own(&mut self, data: Option<Tensor>, shares: bool) -> usize {
        let own = self.tensors.len() + 1;
        let index = match &data {
            Some(tensor) if shares => *self.indices.entry(tensor.clone()).or_insert(own),
            _ => own,
        };
        self.tensors.push(data.filter(|tensor| index == own && !tensor.is_empty()));
        index
    }

    pub fn into_tables(self, must_follow: bool) -> Vec<Table> {
        let size: usize = self.tensors.iter().flatten().map(Tensor::byte_len).sum();
        let fit_inside = size <= MAX_INSIDE_BYTES && !must_follow;
        let empty = Table::new("Buffer");
        let table = |tensor: Option<Tensor>| match tensor {
            None => empty.clone(),
            Some(tensor) if fit_inside => empty.clone().with("data", Field::Weights(tensor)),
            Some(tensor) => {
                empty.clone().with("size", tensor.byte_len()).with("offset", Field::Weights(tensor))
            }
        };
        [empty.clone()].into_iter().chain(self.tensors.into_iter().map(table)).collect()
    }
}
