//! Checks the kernels against known values, and against shape inference.

mod agreement;
mod values;
