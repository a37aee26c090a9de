//! Automatic clustering: choosing which ops XLA compiles together, and outlining them.

mod compilable;
mod contraction;
mod deadness;
mod kernels;
pub mod mark;
mod nodes;
pub mod outline;
mod profile;

use tfmill_ir::{Name, sym};

fn cluster_attr() -> Name {
    sym!("_XlaCluster")
}
