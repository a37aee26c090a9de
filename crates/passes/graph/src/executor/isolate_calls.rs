//! Puts an `Identity` on each input and output of a call that returns a resource. The placer must
//! look into such a call, and can do that only if no two of them are neighbours.
//!
//! `%r = call(%h)` becomes `%r = Identity(call(Identity(%h)))`, each in its own island.

use tfmill_dialect_tensorflow::{executor, tf, types};
use tfmill_ir::{Editor, Op, Result, Value};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_functions(
    "mill-isolate-resource-calls",
    "Surrounds the calls that return resources with identities.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for island in function.walk_post_order() {
        let Some(call) = executor::wrapped_op(island).filter(|&op| returns_resource(op)) else {
            continue;
        };
        for operand in call.operand_uses() {
            let copy = identity(cx.before(island), call, operand.value());
            cx.set_use(operand, copy);
        }
        for result in executor::data_results(island).rev() {
            let uses: Vec<_> = result.uses().collect();
            let copy = identity(cx.after(island), call, result);
            uses.into_iter().for_each(|operand| cx.set_use(operand, copy));
        }
    }
    Ok(())
}

fn returns_resource(op: Op) -> bool {
    matches!(op.kind(), tf::PartitionedCall | tf::StatefulPartitionedCall)
        && op.results().types().any(types::is_resource)
}

fn identity(ed: &mut Editor, call: Op, value: Value) -> Value {
    let op = tf::Identity.at(call.loc()).operand(value).result(value.ty()).create(ed);
    executor::wrap(ed, op, []).result(0)
}
