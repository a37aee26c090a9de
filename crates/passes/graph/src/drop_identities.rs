//! `mill-drop-identities`: removes ops that only pass their operands on, and `tf.NoOp`.
//!
//! ```mlir
//! %1 = "tf.StopGradient"(%0)
//! %2 = "tf.Relu"(%1)
//! ```
//! becomes
//! ```mlir
//! %2 = "tf.Relu"(%0)
//! ```

use tfmill_dialect_tensorflow::{executor, tf, types};
use tfmill_ir::{Op, Result, Value};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_functions(
    "mill-drop-identities",
    "Removes Identity, StopGradient, NoOp and other ops that compute nothing.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let mut walk = function.walk();
    let mut idle = Vec::new();
    while let Some(op) = walk.next() {
        match op.kind() {
            // There they carry control edges, and whether a branch is dead.
            executor::Graph => walk.skip_regions(),
            tf::Identity
            | tf::IdentityN
            | tf::Snapshot
            | tf::StopGradient
            | tf::PreventGradient
            | tf::PlaceholderWithDefault
            | tf::NoOp => idle.push(op),
            // Inlining leaves these where a callee knew less about a variable.
            tf::Cast if types::is_resource(op.ty()) => idle.push(op),
            _ => {}
        }
    }
    for op in idle {
        let pairs = op.operands().zip(op.results());
        if op.operand_count() == op.result_count() && pairs.clone().all(|(a, b)| can_replace(a, b))
        {
            cx.replace_op(op, op.operands());
        }
    }
    Ok(())
}

/// Reading a reference is a computation. Only `tf` ops accept a type other than the one they had.
fn can_replace(operand: Value, result: Value) -> bool {
    let (given, stated) = (operand.ty(), result.ty());
    !types::is_ref(given)
        && (given == stated
            || (types::cast_compatible(given, stated)
                && result.users().all(|user| user.dialect_name() == "tf" && !user.is(tf::Yield))))
}
