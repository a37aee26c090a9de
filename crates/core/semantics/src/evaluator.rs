//! The link to the kernels. The top crate makes it, so that editing a kernel rebuilds no pass.

use std::sync::OnceLock;

use smallvec::SmallVec;
use tfmill_tensor::Tensor;

use crate::{Invalid, Prim, Result};

pub type Tensors = SmallVec<[Tensor; 1]>;
pub type Evaluator = fn(&Prim, &[Tensor]) -> Result<Tensors>;

static EVALUATOR: OnceLock<Evaluator> = OnceLock::new();

/// Sets the function behind [`evaluate`]. Only the first call counts.
pub fn install_evaluator(evaluator: Evaluator) {
    EVALUATOR.get_or_init(|| evaluator);
}

/// The results of `prim` on these operands.
pub fn evaluate(prim: &Prim, operands: &[Tensor]) -> Result<Tensors> {
    EVALUATOR.get().ok_or(Invalid("no evaluator is installed"))?(prim, operands)
}
