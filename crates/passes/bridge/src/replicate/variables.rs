//! Reads or writes a variable that all replicas share once, outside the replicate.

use tfmill_analysis::SideEffects;

use crate::prelude::*;
use crate::support::devices::{device_of_value, is_of_kind};

pub const READS: Pass = Pass::on_functions(
    "tf-hoist-broadcast-read",
    "Reads a host's variable once for all replicas.",
    hoist_reads,
);

pub const WRITES: Pass = Pass::on_module(
    "tf-hoist-replicate-invariant-resource-writes",
    "Writes a shared variable once, after all replicas.",
    hoist_writes,
);

fn hoist_reads(cx: &mut PassContext<'_>, function: Op) -> Result {
    for replicate in ops_of_kind(function, device::Replicate) {
        let mut touched: HashSet<Value> = HashSet::default();
        for op in replicate.body().body_ops() {
            if !op.is(tf::ReadVariableOp) {
                touched.extend(used_values(op));
                continue;
            }
            let variable = op.operand(0);
            let is_on_host = device_of_value(variable).is_some_and(|name| is_of_kind(name, "CPU"));
            if is_on_host && !replicate.region(0).defines(variable) && !touched.contains(&variable)
            {
                cx.move_before(op, replicate);
            }
        }
    }
    Ok(())
}

/// Any replica's write may be the last, so the first replica's value is as good as another's.
fn hoist_writes(cx: &mut PassContext<'_>, module: Op) -> Result {
    let effects = cx.analysis::<SideEffects>(module);
    for replicate in ops_of_kind(module, device::Replicate) {
        let is_last_write = |&op: &Op| {
            op.is(tf::AssignVariableOp)
                && !replicate.region(0).defines(op.operand(0))
                && effects.successors(op).is_empty()
        };
        let writes: Vec<Op> = replicate.body().ops().filter(is_last_write).collect();
        if writes.is_empty() {
            continue;
        }
        let first = replicate.result_count();
        let replicate = holders::add_results(
            cx,
            replicate,
            &writes.iter().map(|write| write.operand(1)).collect::<Vec<_>>(),
        );
        for (index, &write) in writes.iter().enumerate().rev() {
            cx.set_operand(
                write,
                1,
                replicate.result(first + index * holders::replicas(replicate)),
            );
            cx.move_after(write, replicate);
        }
    }
    Ok(())
}
