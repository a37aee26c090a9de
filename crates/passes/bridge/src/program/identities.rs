//! Removes the identities in clusters and in the functions that they call. XLA has no use for them.

use tfmill_analysis::{reachable, referenced};

use crate::prelude::*;

pub const PASS: Pass =
    Pass::on_module("tf-tpu-identity-pruning", "Removes identities from clusters.", run);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let clusters = ops_of_kind(module, device::Cluster);
    let callees =
        reachable(clusters.iter().flat_map(|cluster| cluster.walk()).flat_map(referenced));
    for root in clusters.into_iter().chain(callees.into_iter().map(Function::op)) {
        for op in
            root.walk_post_order().filter(|op| matches!(op.kind(), tf::Identity | tf::IdentityN))
        {
            if op.operands().types().eq(op.results().types()) {
                cx.replace_op(op, op.operands().to_vec());
            }
        }
    }
    Ok(())
}
