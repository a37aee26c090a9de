//! TensorFlow's graph compiler as a library.
//!
//! Only the documented items of this crate are stable. The `tfmill-*` crates behind it are not.

mod registry;

/// For the `tfmill` command only. Anything here may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::registry::{PASSES, register_dialects};
}
