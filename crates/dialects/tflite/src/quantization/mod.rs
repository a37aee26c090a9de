//! What every pass that quantizes must agree on: how parameters are chosen, how numbers are
//! rounded, and what each kernel demands.

mod facts;
mod parameters;
mod tensors;

pub use facts::{
    Affine, affine, compares, fixed_output, is_quantizable, keeps_scale, only_moves, rescales,
};
pub use parameters::{
    Range, for_bias, for_range, for_ranges, for_weights, reshaped, storage, to_signed, transposed,
};
pub use tensors::{dequantize, quantize, ranges};
