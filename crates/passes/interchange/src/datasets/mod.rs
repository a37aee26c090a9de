//! Passes on the ops of `tf.data`.

pub mod fuse_map_and_batch;
pub mod name_iterators;
pub mod reduce;
