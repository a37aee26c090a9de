//! What goes in and out of a `tf_device.replicate`, and how it becomes nodes of a graph.

pub mod broadcast;
pub mod invariants;
pub mod islands;
pub mod ordinals;
pub mod same_data;
pub mod tensor_lists;
pub mod variables;
