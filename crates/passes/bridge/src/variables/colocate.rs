//! Puts the reads and writes of a packed variable in launches on the replica's first core, where
//! that replica's part of it is.

use crate::prelude::*;
use crate::support::devices::core_alias;
use crate::support::ops::{behind_identities, is_execute};

pub const PASS: Pass = Pass::on_functions(
    "tf-tpu-colocate-composite-resource-ops",
    "Places accesses of packed variables on their cores.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let core = core_alias(0);
    let runs_program =
        |&op: &Op| holders::aliased_devices(op, &core).is_some() && op.walk().any(is_execute);
    for replicate in ops_of_kind(function, device::Replicate).into_iter().filter(runs_program) {
        let is_packed = |value: Value| {
            holders::replicate_of(value) == Some(replicate)
                && device::replica_operands(replicate, value.index()).len() == 1
        };
        for op in replicate
            .walk_post_order()
            .filter(|op| matches!(op.kind(), tf::ReadVariableOp | tf::AssignVariableOp))
        {
            if is_packed(behind_identities(op.operand(0))) && op.enclosing(device::Launch).is_none()
            {
                launch(cx, op, &core);
            }
        }
    }
    Ok(())
}
