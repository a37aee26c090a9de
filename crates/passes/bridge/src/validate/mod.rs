//! Checks of what goes into the bridge, and of what each stage leaves.

pub mod inputs;
pub mod stages;
