//! TensorFlow's model files, to and from the IR.
//!
//! A graph becomes a function that holds one `tf_executor.graph`, with an island for each node.
//! Export takes that form back. Nothing here opens a file.

mod error;
mod export;
mod import;
mod saved_model;

pub use error::{Error, Result};
pub use export::{
    ExportedModel, FaithfulOptions, export_faithful_graph, export_frozen_graph, export_node,
    export_saved_model,
};
pub use import::{
    Feed, GraphOptions, TranslateOptions, TypedFeed, import_graph, import_node, translate_graph,
};
pub use saved_model::{ImportedModel, SavedModelOptions, import_saved_model};

/// Where a SavedModel keeps its checkpoint.
pub const CHECKPOINT_PREFIX: &str = "variables/variables";
/// The GraphDef version of the reference release. Modules that state none get it.
const GRAPH_VERSION: i32 = 2474;
/// The tag of a graph whose module has no `tf.tags`.
const SERVING_TAG: &str = "serve";
/// The method of a signature whose function has no `tf.method_name`.
const PREDICT_METHOD: &str = "tensorflow/serving/predict";
