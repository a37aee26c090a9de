//! Reads and writes `.tflite` files.
//!
//! ```text
//! bytes  <- flatbuffer ->  a tree of tables  <- import, export ->  tfl ops
//! ```
//!
//! Both directions work from the same rows: the schema's in `flatbuffer/schema.txt`, and those
//! that pair ops with builtins in `builtins.rs`.

mod archive;
mod builtins;
mod elements;
mod export;
mod flatbuffer;
mod import;
mod sparsity;
mod stored;

pub use export::{ExportOptions, Exported, Release, can_export, export};
pub use import::{import, is_imported};
