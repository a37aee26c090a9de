//! Chains the ops that have effects, so that nothing reorders them.
//!
//! `assign(%v, %x); read(%v)` becomes
//! `%c = tfl.control_node controls assign(%v, %x); tfl.control_node(%c) controls read(%v)`.

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Op, Point, Result};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_functions(
    "tfl-pin-ops-with-side-effects",
    "Fixes the order of ops with effects.",
    run,
);

fn has_effects(op: Op) -> bool {
    let handles_resources =
        op.operands().chain(op.results()).any(|value| types::is_resource(value.ty()));
    let calls = matches!(op.kind(), tf::If | tfl::If | tfl::While | tfl::CallOnce);
    (handles_resources || calls) && op.next().is_some() && !op.is(tfl::ControlNode)
}

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let ops: Vec<Op> = function.region(0).ops().filter(|&op| has_effects(op)).collect();
    let mut previous = None;
    for op in ops {
        let node = tfl::ControlNode.at(op.loc()).operands(previous).results(op.results().types());
        let node = node.result(tfl::attrs::control()).empty_regions(1).create(cx.before(op));
        op.results().zip(node.results()).for_each(|(old, new)| cx.replace_all_uses(old, new));
        let body = cx.add_block(node.region(0), []);
        cx.move_op(op, Point::End(body));
        tfl::Yield.at(op.loc()).operands(op.results()).create(cx.at_end(body));
        previous = node.results().last();
    }
    Ok(())
}
