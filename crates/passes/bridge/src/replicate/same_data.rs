//! Gives `mhlo.is_same_data_across_replicas` to the arguments of a replicated cluster that come from
//! outside the replicate, or from a mirrored variable.

use crate::prelude::*;
use crate::support::ops::behind_identities;

pub const PASS: Pass = Pass::on_module(
    "tf-annotate-parameter-replication",
    "Marks the arguments that all replicas share.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    for cluster in ops_of_kind(module, device::ClusterFunc) {
        let (Some(replicate), Some(function)) =
            (cluster.enclosing(device::Replicate), cluster.callee().and_then(Function::new))
        else {
            continue;
        };
        let mirrored: HashSet<i64> =
            replicate.ints_attr(holders::mirrored_indices()).into_iter().flatten().collect();
        let mut dicts = function.all_arg_attrs();
        for (operand, dict) in cluster.operands().zip(&mut dicts) {
            let mut source = behind_identities(operand);
            if let Some(read) = source.def_of(tf::ReadVariableOp) {
                source = behind_identities(read.operand(0));
            }
            let is_mirrored = holders::replicate_of(source) == Some(replicate)
                && mirrored.contains(&(source.index() as i64));
            if is_mirrored || !replicate.region(0).defines(source) {
                *dict = dict.with(sym!("mhlo.is_same_data_across_replicas"), true);
            }
        }
        function.set_all_arg_attrs(cx, &dicts);
    }
    Ok(())
}
