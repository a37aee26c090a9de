//! What ops of several dialects mean, in terms of primitives.

pub mod arrays;
pub mod detection;
pub mod images;
pub mod list;
pub mod quantization;
pub mod random;
pub mod signals;
pub mod table;
