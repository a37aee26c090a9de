//! TPU computations in TF1 graphs. The graph around them cannot be made functional, so each is
//! merged into one island, moved to a nested module to be compiled there, and brought back.

pub mod coarsening;
pub mod inlining;
pub mod outlining;

use tfmill_ir::{Name, sym};

fn nested_module_name() -> Name {
    sym!("_tpu_v1_compat_outlined")
}

/// On a function that a `tf.TPUPartitionedCall` compiles by itself.
fn skip_outlining() -> Name {
    sym!("_skip_island_outlining")
}
