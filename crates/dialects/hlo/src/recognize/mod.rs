//! Tells what the general ops of the twins compute, for the passes that turn them into special ones.

mod comparators;
mod reducer;
mod window;

pub use comparators::{keeps_largest, sorts_down};
pub use reducer::Reducer;
pub use window::{Window, framed, pads_as_same};
