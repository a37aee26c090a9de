//! What operations mean, in no dialect's terms.
//!
//! A dialect decodes each of its ops into a [`Prim`]. [`infer`] gives the shapes of a primitive's
//! results from whatever is known of its operands, and [`evaluate`] gives their values. *Whether*
//! to fold or refine an op is for its dialect to decide.

pub mod dims;
mod einsum;
mod evaluator;
mod facts;
mod infer;
mod prim;
mod strided_slice;
mod window;

use std::fmt;

pub use dims::{Dims, PartialShape, UNKNOWN};
pub use einsum::{Equation, Label, Labelled};
pub use evaluator::{Evaluator, Tensors, evaluate, install_evaluator};
pub use facts::Facts;
pub use infer::{Shapes, infer, range_length};
pub use prim::{BinaryOp, CompareOp, PadMode, Prim, Reducer, UnaryOp};
pub use strided_slice::{AxisSlice, SliceMasks, SlicePlan};
pub use window::{Padding, Window};

/// Why a primitive has no result for these operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Invalid(pub &'static str);

pub type Result<T> = std::result::Result<T, Invalid>;

/// Fails with `problem` unless `condition` holds.
pub fn require(condition: bool, problem: &'static str) -> Result<()> {
    if condition { Ok(()) } else { Err(Invalid(problem)) }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for Invalid {}
