//! The values of constant ops, in any dialect.

use std::borrow::Cow;
use std::cell::RefCell;

use tfmill_ir::{Attr, DType, HashMap, Op, Tensor, sym};

use crate::{Fault, Result, storage_of};

/// Weights may be a transposed or unaligned view of a file, which each reader would have to copy.
/// So when they are read a second time, the copy is kept.
#[derive(Default)]
pub struct Constants(RefCell<HashMap<Attr, Option<Tensor>>>);

impl Constants {
    pub fn of(&self, op: Op) -> Result<Tensor> {
        let attr = op.attr(sym!("value"));
        let stored = || attr?.as_tensor()?.reinterpreted(storage_of(op.ty())?);
        let (Some(attr), Some(value)) = (attr, stored()) else {
            return Err(Fault::unsupported("a constant without data, or of this type"));
        };
        if value.dtype() != DType::F32 || value.is_splat() {
            return Ok(value);
        }
        let copy = || match value.values::<f32>() {
            Cow::Owned(values) => Tensor::from_vec(value.shape(), values),
            Cow::Borrowed(_) => value.clone(),
        };
        let mut seen = self.0.borrow_mut();
        let kept = seen.entry(attr).and_modify(|kept| _ = kept.get_or_insert_with(copy));
        Ok(kept.or_default().clone().unwrap_or(value))
    }
}
