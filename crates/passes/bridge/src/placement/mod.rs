//! Devices for the ops around a TPU program.

pub mod by_host;
pub mod device_index;
pub mod dynamic_copies;
pub mod propagation;
pub mod splits;
