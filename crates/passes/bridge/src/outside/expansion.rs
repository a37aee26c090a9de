//! Marks the identities and casts between a cluster's inputs and its marked ops, so that the data
//! need not go to the device and back.

use super::{is_marked, marker};
use crate::prelude::*;

pub const PASS: Pass = Pass::on_functions(
    "tf-tpu-host-computation-expansion",
    "Moves casts that only feed host ops to the host.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for cluster in ops_of_kind(function, device::Cluster) {
        // The ops that could run on the host before the device starts.
        let mut early: HashSet<Op> = HashSet::default();
        for op in cluster.body().body_ops() {
            let is_ready = |value: Value| {
                !cluster.region(0).defines(value)
                    || value.def().is_some_and(|def| early.contains(&def))
            };
            if (is_marked(op) || matches!(op.kind(), tf::Identity | tf::Cast))
                && op.operands().all(is_ready)
            {
                early.insert(op);
            }
        }
        for op in cluster.body().ops_reversed().filter(|op| early.contains(op)) {
            if !is_marked(op) && op.users().any(|user| is_marked(user) && early.contains(&user)) {
                cx.set_attr(op, marker(), "");
            }
        }
    }
    Ok(())
}
