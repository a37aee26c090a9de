//! Passes a cluster the old value of each variable that it only writes. The runtime can update a
//! variable in place only if it is also an input.

use super::only_assignment;
use crate::prelude::*;

pub const PASS: Pass = Pass::on_module(
    "tf-tpu-resource-read-for-write",
    "Reads the variables that a cluster only writes.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    for cluster in ops_of_kind(module, device::ClusterFunc) {
        let Some(function) =
            cluster.callee().and_then(Function::new).filter(|function| function.entry().is_some())
        else {
            continue;
        };
        let outer = holders::outer_op(cluster);
        for (result, write) in
            cluster.results().filter_map(|result| Some((result, only_assignment(result)?)))
        {
            let variable = write.operand(0);
            let is_read = |user: Op| {
                user.is(tf::ReadVariableOp)
                    && (user.users().any(|op| op == cluster)
                        || cluster
                            .enclosing(device::Replicate)
                            .is_some_and(|replicate| user.users().any(|op| op == replicate)))
            };
            let is_written_again = |user: Op| {
                user != write
                    && user.is(tf::AssignVariableOp)
                    && user.operand(1).def() == Some(outer)
            };
            let is_later = variable
                .def()
                .is_some_and(|def| def.block() == outer.block() && !def.is_before(outer));
            if !is_later && !variable.users().any(|user| is_read(user) || is_written_again(user)) {
                let read = tf::ReadVariableOp
                    .at(write.loc())
                    .operand(variable)
                    .result(result.ty())
                    .value(cx.before(outer));
                cx.append_operands(cluster, [read]);
                function.add_argument(cx, read.ty());
            }
        }
    }
    Ok(())
}
