//! TensorFlow's model files, to and from the IR.
//!
//! A graph becomes a function that holds one `tf_executor.graph`, with an island for each node.
//! Export takes that form back. Nothing here opens a file.

mod error;
mod export;
mod import;
mod saved_model;

pub use error::{Error, Result};
pub use export::{ExportStyle, export_graph};
pub use import::{Feed, GraphOptions, import_graph};
pub use saved_model::{ImportedModel, SavedModelOptions, import_saved_model};

/// What marks a tensor attribute that holds a `TensorProto` as text.
const TENSOR_PROTO_PREFIX: &[u8] = b"tftensor$";
