//! MLIR bytecode, and the portable artifacts of StableHLO that are written in it.
//!
//! An artifact holds `vhlo` ops: frozen versions of `stablehlo`'s, with attributes and types of
//! their own. They never exist in memory here. Reading gives `stablehlo` and `func` ops at once,
//! and writing takes those.

mod codes;
mod ops;
mod read;
mod version;
mod write;

pub use read::{Loaded, read};
pub use version::Version;
pub use write::{Artifact, write};

pub const MAGIC: &[u8] = b"ML\xEFR";
