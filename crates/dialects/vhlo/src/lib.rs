//! MLIR bytecode, and the portable artifacts of StableHLO that are written in it.
//!
//! An artifact holds `vhlo` ops: frozen versions of `stablehlo`'s, with attributes and types of
//! their own. Reading gives `stablehlo` and `func` ops at once, and writing takes those. Only
//! TensorFlow Lite's tools need `vhlo` ops in memory, which `text/` provides.

mod codes;
mod ops;
mod read;
mod text;
mod version;
mod write;

pub use ops::VersionedOp;
pub use read::{Loaded, read};
pub use text::{plain_attrs, register, to_stable, to_versioned};
pub use version::Version;
pub use write::{Artifact, write};

pub const MAGIC: &[u8] = b"ML\xEFR";
