//! Passes that do arithmetic ahead of time, or spell it in simpler ops.

pub mod divisions;
pub mod fold_broadcasts;
pub mod fuse_convolution;
pub mod unfold_splats;
pub mod unfuse_batch_norm;

use tfmill_ir::Tensor;
use tfmill_semantics::{Prim, evaluate};

fn compute(prim: Prim, operands: &[Tensor]) -> Option<Tensor> {
    evaluate(&prim, operands).ok()?.into_iter().next()
}
