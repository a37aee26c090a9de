//! `tf-executor-update-control-dependencies`: replaces the control edges between islands by those
//! that their side effects need.
//!
//! ```mlir
//! %c0 = tf_executor.island wraps "tf.AssignVariableOp"(%v, %x)
//! %y, %c1 = tf_executor.island wraps "tf.ReadVariableOp"(%v)
//! ```
//! becomes
//! ```mlir
//! %c0 = tf_executor.island wraps "tf.AssignVariableOp"(%v, %x)
//! %y, %c1 = tf_executor.island(%c0) wraps "tf.ReadVariableOp"(%v)
//! ```

use tfmill_analysis::{SideEffects, parallel_ids};
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::executor;
use tfmill_ir::{Op, Result};
use tfmill_rewrite::{Pass, PassContext};

use super::verify_for_export::verify;

pub const PASS: Pass = Pass::on_module(
    "tf-executor-update-control-dependencies",
    "Recomputes control edges from side effects.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    verify(module)?;
    let effects = cx.analysis::<SideEffects>(module);
    for graph in Function::all_in(module).filter_map(|function| function.entry()?.first()) {
        let nodes = graph.body().ops();
        for node in nodes.filter(|op| matches!(op.kind(), executor::Island | executor::Fetch)) {
            if let Some(op) = executor::wrapped_op(node).filter(|&op| parallel_ids(op).is_none()) {
                return Err(op.bare_error("Malformed _parallel_execution_ids attribute"));
            }
            let controls = effects.predecessors(node).iter().copied().map(executor::control_result);
            let operands: Vec<_> = executor::data_operands(node).chain(controls).collect();
            cx.set_operands(node, operands);
        }
    }
    Ok(())
}
