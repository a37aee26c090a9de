//! TensorFlow's messages, under the names and field numbers that its files use.

mod data_type;
mod debug_info;
mod graph;
mod object_graph;
mod quantization;
mod quantizer;
mod saved_model;
mod tensor;
pub mod tpu;

pub use data_type::DataType;
pub use debug_info::*;
pub use graph::*;
pub use object_graph::*;
pub use quantization::*;
pub use quantizer::*;
pub use saved_model::*;
pub use tensor::*;
