//! Tensors whose bytes are shared rather than copied.
//!
//! A [`Tensor`] is cheap to clone. Its elements are one repeated value, a range of a buffer (often
//! a mapped file), a permuted view of such a range, or a list of strings.

mod dtype;
mod elements;
mod tensor;
mod view;

pub use bytes::Bytes;
pub use dtype::{DType, Element};
pub use half::{bf16, f16};
pub use num_complex::{Complex32, Complex64};
pub use tensor::{Shape, SizeError, Tensor, element_count};
pub use view::row_major_strides;

#[cfg(target_endian = "big")]
compile_error!("tensor bytes are read in place, and every model format is little-endian");
