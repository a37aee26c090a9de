//! Reads and writes `.tflite` files.
//!
//! ```text
//! bytes  <- flatbuffer ->  a tree of tables  <- import, export ->  tfl ops
//! ```
//!
//! Both directions work from the same rows: the schema's in `flatbuffer/schema.txt`, and those
//! that pair ops with builtins in `builtins.rs`.

mod archive;
mod block_scales;
mod builtins;
mod control_edges;
mod elements;
mod export;
mod flatbuffer;
mod import;
mod locations;
mod ranges;
mod sparsity;
mod stablehlo;
mod stored;
mod upstream_form;

pub use elements::type_code;
pub use export::tensor::is_constant;
pub use export::{ExportOptions, Exported, Release, UpstreamLayout, can_export, export};
pub use import::{import, is_imported};
pub use stablehlo::KEEPS_CONSTANTS;
pub use stored::{forget_float_details, with_untyped_quantization};
pub use upstream_form::UpstreamForm;

/// A file's tables, ready to be printed.
pub struct Listing(flatbuffer::Table);

impl Listing {
    pub fn of(file: &bytes::Bytes) -> Result<Self, String> {
        flatbuffer::read_verbatim(file, "Model").map(Self)
    }

    pub fn write_to(&self, out: &mut dyn std::io::Write) -> std::io::Result<()> {
        flatbuffer::print(&self.0, out)
    }
}
