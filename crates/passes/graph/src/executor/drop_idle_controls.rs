//! `mill-drop-idle-controls`: removes the control edges of a graph in which no op has an effect or
//! a choice, so that fetching one result computes no other.
//!
//! ```mlir
//! %done = tf_executor.island(%a_control, %b_control) wraps "tf.NoOp"()
//! tf_executor.fetch %a, %b, %done
//! ```
//! becomes
//! ```mlir
//! tf_executor.fetch %a, %b
//! ```

use tfmill_dialect_tensorflow::{executor, tf};
use tfmill_ir::{Op, Result};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_functions(
    "mill-drop-idle-controls",
    "Removes the control edges of graphs that have no effects.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for graph in function.region(0).ops().filter(|op| op.is(executor::Graph)) {
        let is_idle = |op: Op| {
            op.is(executor::Island)
                && op.body().body_ops().all(|inner| inner.is(tf::NoOp) || inner.has_no_effects())
        };
        if !graph.body().body_ops().all(is_idle) {
            continue;
        }
        for op in graph.body().ops_reversed() {
            cx.retain_operands(op, |_, operand| operand.ty() != executor::control_type());
            if op.is(executor::Island) && op.is_unused() {
                cx.erase(op);
            }
        }
    }
    Ok(())
}
