//! The ops that watch a float model run: to measure its ranges, or to record its tensors.

pub mod aggregators;
pub mod dumps;
pub mod saver;
pub mod to_stats;
