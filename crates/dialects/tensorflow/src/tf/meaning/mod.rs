//! What `tf` ops compute: each is decoded into a [`Prim`], which has shapes and values.

mod decode;
mod fold;

pub use decode::{decode, slice_masks};
pub(super) use fold::fold_constants;
pub use fold::{evaluate, frugal_folding_attr, may_fold};
use tfmill_ir::{Op, Value};
use tfmill_semantics::Prim;

/// A primitive, and which operand of an op stands for each of its own.
pub struct Meaning {
    pub prim: Prim,
    /// The op takes first what the primitive takes last.
    pub is_rotated: bool,
}

impl Meaning {
    /// The value that is operand `index` of the primitive.
    pub fn operand(&self, op: Op, index: usize) -> Option<Value> {
        let count = op.operand_count();
        (index < count).then(|| op.operand((index + usize::from(self.is_rotated)) % count))
    }
}
