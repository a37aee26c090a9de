//! Reads and writes each core's part of a partitioned variable by itself.
//!
//! `Read(Partitioned(a, b))` becomes `Partitioned(Read(a), Read(b))`, and an assignment to it becomes
//! a `tf.TPUPartitionedOutputV2` and one assignment for each part.

use super::{core_count, parts};
use crate::prelude::*;
use crate::support::devices::device_of_value;
use crate::support::sharding::{self, ShardingType};
use crate::variables::only_assignment;

pub const PASS: Pass = Pass::on_functions(
    "tf-tpu-resource-partition",
    "Accesses each part of a partitioned variable by itself.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for cluster in ops_of_kind(function, device::ClusterFunc)
        .into_iter()
        .filter(|op| op.flag(sym!("use_spmd_for_xla_partitioning")))
    {
        let declared = cluster.int_attr(sym!("num_cores_per_replica"));
        for write in cluster.results().filter_map(only_assignment) {
            let Some((join, ty)) = partitioned_variable(write) else { continue };
            let cores = core_count(join, declared, "num cores per replica unavailable")?;
            let split = tf::TPUPartitionedOutputV2
                .at(cluster.loc())
                .operand(write.operand(1))
                .attrs(layout(join).without(sym!("is_packed")))
                .results(vec![ty; cores])
                .create(cx.before(write));
            for (variable, value) in parts(join, cores).into_iter().zip(split.results()) {
                tf::AssignVariableOp
                    .at(write.loc())
                    .operands([variable, value])
                    .attr(sym!("validate_shape"), false)
                    .create(cx);
            }
            cx.erase(write);
        }
        for read in
            distinct(cluster.operands().filter_map(|value| value.def_of(tf::ReadVariableOp)))
        {
            if let Some((join, ty)) = partitioned_variable(read) {
                core_count(join, declared, "num cores per replica unavailable")?;
                split_read(cx, cluster, read, join, ty)?;
            }
        }
    }

    Ok(())
}

/// The op that joins the variable which `access` is of, and the type of each part.
fn partitioned_variable(access: Op) -> Option<(Op, Type)> {
    let join = access.operand(0).def_of(tf::TPUPartitionedInputV2)?;
    let held: Option<Vec<Type>> =
        join.operands().map(|part| types::only_subtype(part.ty())).collect();
    Some((join, *held?.first()?))
}

fn layout(join: Op) -> tfmill_ir::Dict {
    join.attrs().filtered(|name, _| join.info().is_inherent(name))
}

fn split_read(ed: &mut Editor, cluster: Op, read: Op, join: Op, ty: Type) -> Result {
    let (whole, outer) = (read.result(0), holders::outer_op(cluster));
    let is_on_host = |user: Op| user != cluster && outer.contains(user);

    if whole.users().any(is_on_host) {
        let is_whole = sharding::annotation(join).is_none_or(|attr| {
            sharding::parse(attr).is_some_and(|sharding| sharding.kind == ShardingType::REPLICATED)
        });
        ensure!(
            join,
            is_whole,
            "is used by outside compiled code, which is supported only for REPLICATED sharding"
        );
        let is_composite =
            device_of_value(join.operand(0)).is_some_and(|name| name.contains("COMPOSITE"));
        ensure!(
            join,
            !is_composite,
            "is used by outside compiled code, which is not supported for packed variables"
        );
    }
    let reads: Vec<Value> = join
        .operands()
        .map(|part| {
            tf::ReadVariableOp.at(read.loc()).operand(part).result(ty).value(ed.before(read))
        })
        .collect();
    ed.replace_uses_if(whole, reads[0], |operand| is_on_host(operand.user()));
    tf::TPUPartitionedInputV2.at(join.loc()).operands(reads).attrs(layout(join)).replace(ed, read);
    if join.is_unused() {
        ed.erase(join);
    }
    Ok(())
}
