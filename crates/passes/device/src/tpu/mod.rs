//! Finding the computations that are compiled for TPUs.

pub mod cleanup_attributes;
pub mod cluster_formation;
pub mod compile_attributes;
pub mod compile_to_front;
pub mod dynamic_inputs;
pub mod v1;
