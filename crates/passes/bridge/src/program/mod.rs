//! From a cluster's function to the ops that compile and run it.

mod calling;
pub mod dynamic_layout;
pub mod export;
pub mod identities;
pub mod metadata;
pub mod rewrite;
pub mod shardings;
pub mod space_to_depth;
mod tiles;
