//! The bytes of model files. It knows no dialect and opens no file.
//!
//! - [`protobuf`] reads and writes messages, in binary and as text.
//! - [`tensorflow`] declares TensorFlow's messages.
//! - [`checkpoint`] reads TensorFlow's tensor bundles.
//! - [`flexbuffer`] writes the options of custom ops.
//!
//! Large fields are slices of the input, so the weights of a mapped file are never copied.

pub mod checkpoint;
mod error;
pub mod flexbuffer;
pub mod protobuf;
pub mod tensorflow;

pub use bytes::Bytes;
pub use error::{Error, Place, Result};
