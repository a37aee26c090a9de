//! Removes variables from the initializers, with all that uses them and all that only fed that.
//!
//! An initializer of `"tf.AssignVariableOp"("tf.VarHandleOp"(), "tf.Const"())` becomes empty.

use tfmill_dialect_tensorflow::{saved_model, tf};
use tfmill_ir::{HashSet, Op, Result, Traits};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-saved-model-remove-vars-in-session-initializer",
    "Removes variables from the initializers.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    for function in saved_model::initializers(module) {
        let body = function
            .region(0)
            .only_block()
            .ok_or_else(|| function.bare_error("expects exactly one block in the MLIR function"))?;
        let producers = |op: Op| op.walk().flat_map(Op::operands).filter_map(|value| value.def());
        let mut doomed = HashSet::default();
        for op in body.ops().filter(|op| !op.has(Traits::TERMINATOR)) {
            if op.is(tf::VarHandleOp) || producers(op).any(|def| doomed.contains(&def)) {
                doomed.insert(op);
            }
        }
        for op in body.ops_reversed() {
            if doomed.contains(&op) && op.is_unused() {
                doomed.extend(producers(op));
                cx.erase(op);
            }
        }
    }
    Ok(())
}
