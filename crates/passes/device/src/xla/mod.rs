//! Compiling calls that ask for it with XLA, on CPUs and GPUs.

pub mod cluster_formation;
pub mod inline_clusters;
pub mod rewrite;
pub mod validate;

use tfmill_dialect_standard::Function;
use tfmill_ir::{Op, sym};

/// The functions at which a run starts.
fn entry_functions(module: Op) -> impl Iterator<Item = Function> {
    Function::all_in(module).filter(|function| {
        function.has_attr(sym!("tf.entry_function"))
            || function.has_attr(sym!("tf_saved_model.initializer_type"))
    })
}
