//! The bytes of constants. Equal constants share one buffer, across subgraphs too.

use tfmill_ir::{HashMap, Tensor};

use crate::flatbuffer::{Field, Table};

/// A flatbuffer's offsets reach 2 GiB. This leaves room for the tables.
const MAX_INSIDE_BYTES: usize = (1 << 31) - (1 << 27);

#[derive(Default)]
pub struct Buffers {
    tensors: Vec<Tensor>,
    indices: HashMap<Tensor, usize>,
}

impl Buffers {
    /// Buffer 0 is the empty one.
    pub fn add(&mut self, tensor: Tensor) -> usize {
        if tensor.is_empty() {
            return 0;
        }
        *self.indices.entry(tensor).or_insert_with_key(|tensor| {
            self.tensors.push(tensor.clone());
            self.tensors.len()
        })
    }

    pub fn into_tables(self) -> Vec<Table> {
        let fit_inside =
            self.tensors.iter().map(Tensor::byte_len).sum::<usize>() <= MAX_INSIDE_BYTES;
        let empty = Table::new("Buffer");
        let table = |tensor: Tensor| match fit_inside {
            true => empty.clone().with("data", Field::Weights(tensor)),
            false => {
                empty.clone().with("size", tensor.byte_len()).with("offset", Field::Weights(tensor))
            }
        };
        [empty.clone()].into_iter().chain(self.tensors.into_iter().map(table)).collect()
    }
}
