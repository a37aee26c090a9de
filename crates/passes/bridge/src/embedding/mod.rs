//! Embedding lookups, which run on cores of their own beside the TPU program.

pub mod deduplication;
pub mod enqueue_mode;
pub mod pipelining;
pub mod program_key;
pub mod sequencing;
mod stages;
mod step;
