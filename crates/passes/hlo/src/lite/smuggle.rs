//! Carries resizes through StableHLO, which has none, as custom calls.
//!
//! `tf.ResizeBilinear(%x, %size)` becomes `custom_call @tf.ResizeBilinear(%x, %size)`.

use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_functions(
    "smuggle-disallowed-ops-pass",
    "Carries resizes through StableHLO as custom calls.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let is_resize = |op: &Op| matches!(op.kind(), tf::ResizeBilinear | tf::ResizeNearestNeighbor);
    for op in function.walk_post_order().filter(is_resize) {
        (hlo::CustomCall.at(op.loc()).operands(op.operands()).attrs(op.attrs()))
            .attr(sym!("call_target_name"), Attr::string(op.name()))
            .replace(cx.before(op), op);
    }
    Ok(())
}
