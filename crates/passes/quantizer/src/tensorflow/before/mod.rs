//! The passes that bring a model into the form that lifting recognizes.

pub mod bfloat16;
pub mod fake_quant;
pub mod normalize;
pub mod tpu_to_cpu;
pub mod xla_ops;
