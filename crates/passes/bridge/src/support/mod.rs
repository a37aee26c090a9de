//! What the passes of the bridge share.

pub mod devices;
pub mod holders;
pub mod modules;
pub mod ops;
pub mod sharding;
pub mod topology;
