//! TensorFlow's dialects.

pub mod tf;
pub mod types;

/// Makes every dialect of this crate known.
pub fn register() {
    tf::register();
}
