//! Removes `shape_invariant` from loops, so that shape inference may give their values fixed shapes.
//!
//! `"tf.While"(%x) {shape_invariant}` becomes `"tf.While"(%x)`.

use tfmill_dialect_tensorflow::{device, tf};
use tfmill_ir::{Editor, Op, Result, sym};
use tfmill_rewrite::Pass;

pub const PASS: Pass = Pass::on_functions(
    "tf-drop-while-shape-invariant",
    "Removes `shape_invariant` from loops.",
    |cx, function| drop_inside(cx, function),
);

pub const IN_CLUSTERS: Pass = Pass::on_functions(
    "tf-drop-while-shape-invariant-in-device-cluster",
    "Removes `shape_invariant` from the loops in device clusters.",
    |cx, function| {
        function
            .walk()
            .filter(|op| op.is(device::Cluster))
            .try_for_each(|cluster| drop_inside(cx, cluster))
    },
);

fn drop_inside(ed: &mut Editor, root: Op) -> Result {
    for op in root.walk().filter(|op| matches!(op.kind(), tf::While | tf::WhileRegion)) {
        ed.remove_attr(op, sym!("shape_invariant"));
    }
    Ok(())
}
