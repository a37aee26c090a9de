//! The passes that quantize `tfl` ops.

pub mod post_training;
