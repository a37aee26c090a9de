//! Passes over `tf_executor` graphs.

pub mod break_up_islands;
pub mod check_control_dependencies;
pub mod drop_idle_controls;
pub mod from_functional;
pub mod graph_pruning;
pub mod island_coarsening;
pub mod isolate_calls;
pub mod split_into_island_per_op;
pub mod to_functional;
pub mod update_control_dependencies;
pub mod verify_for_export;

use tfmill_dialect_tensorflow::executor::Graph;
use tfmill_ir::Op;

/// The graphs under `root`, inner ones first.
pub fn graphs_in(root: Op) -> Vec<Op> {
    let mut graphs: Vec<Op> = root.walk().filter(|op| op.is(Graph)).collect();
    graphs.reverse();
    graphs
}
