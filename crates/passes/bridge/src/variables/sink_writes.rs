//! Moves the assignment of a parallel execute's result into the region that computes it, so that it
//! does not wait for the other regions.

use super::only_assignment;
use crate::prelude::*;
use crate::support::ops::end_of;

pub const PASS: Pass = Pass::on_functions(
    "tf-tpu-parallel-execute-sink-resource-write",
    "Moves assignments into parallel regions.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for parallel in ops_of_kind(function, device::ParallelExecute) {
        let sources = holders::blocks(parallel).map(end_of).flat_map(Op::operand_uses);
        let mut sunk = HashSet::default();
        for (result, source) in parallel.results().zip(sources) {
            let Some(write) =
                only_assignment(result).filter(|write| write.block() == parallel.block())
            else {
                continue;
            };
            let variable = write.operand(0);
            let is_ready = variable
                .def()
                .is_none_or(|def| def.block() != parallel.block() || def.is_before(parallel));
            let is_passed = |user: Op| {
                write
                    .block()
                    .and_then(|block| block.ancestor_of(user))
                    .is_some_and(|op| parallel.is_before(op) && op.is_before(write))
            };
            if is_ready && !variable.users().any(is_passed) {
                cx.set_operand(write, 1, source.value());
                cx.move_before(write, source.user());
                sunk.insert(result);
            }
        }
        holders::retain_results(cx, parallel, |result| !sunk.contains(&result));
    }
    Ok(())
}
