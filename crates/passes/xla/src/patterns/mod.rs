//! The lowerings of `tf` ops to `mhlo` and `chlo` that work with dynamic sizes too.
//!
//! A lowering may make other `tf` ops. It counts only if those can be lowered in turn.

mod activations;
mod batch_norm;
mod control;
pub mod convolution;
mod diagonals;
pub mod elementwise;
mod generators;
mod indexing;
mod layout;
pub mod pooling;
mod products;
pub mod reductions;
pub mod slices;
pub mod xla_ops;

pub use control::RULES as CONTROL_RULES;
pub use generators::random;
pub use products::{conjugated, fourier};

use crate::builder::Table;

/// These take only numbers.
pub const TABLES: &[Table] = &[
    activations::TABLE,
    batch_norm::TABLE,
    convolution::TABLE,
    diagonals::TABLE,
    elementwise::TABLE,
    generators::TABLE,
    indexing::TABLE,
    layout::TABLE,
    pooling::TABLE,
    products::TABLE,
    reductions::TABLE,
    slices::TABLE,
    xla_ops::TABLE,
];

/// These take any type.
pub const GENERIC_TABLES: &[Table] = &[control::TABLE];

/// The axis that holds the channels, by the op's `data_format`.
pub fn channel_axis(op: tfmill_ir::Op, rank: usize) -> Option<usize> {
    let format = op.str_attr(tfmill_ir::sym!("data_format")).unwrap_or("NHWC");
    (rank >= 2 && !format.contains("VECT"))
        .then(|| if format.starts_with("NC") { 1 } else { rank - 1 })
}

/// Sums of narrow floats are kept in 32 bits.
pub fn accumulator(element: tfmill_ir::Type) -> tfmill_ir::Type {
    if element.is_float() && element.bit_width() < Some(32) {
        tfmill_ir::Type::f32()
    } else {
        element
    }
}
