//! Passes that ready StableHLO for a `.tflite` file, or take it back out of one.

pub mod barriers;
pub mod boundary_values;
pub mod from_custom_ops;
pub mod jax_random;
pub mod smuggle;
pub mod unbatch;
pub mod versions;
