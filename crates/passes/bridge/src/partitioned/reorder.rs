//! Replicates each core's part, rather than each replica's whole.
//!
//! `Replicated(Partitioned(a0, a1), Partitioned(b0, b1))` becomes
//! `Partitioned(Replicated(a0, b0), Replicated(a1, b1))`.

use super::{core_count, is_packed, parts};
use crate::prelude::*;

pub const PASS: Pass = Pass::on_functions(
    "tf-tpu-reorder-replicate-partitioned-inputs",
    "Partitions replicated inputs, not the reverse.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let metadata = function.walk().find(|op| op.is(tf::TPUReplicateMetadata));
    let cores = metadata.and_then(|op| op.int_attr(sym!("num_cores_per_replica")));
    for input in ops_of_kind(function, tf::TPUReplicatedInput) {
        if input.operands().any(|value| value.def_of(tf::TPUPartitionedInputV2).is_some()) {
            reorder(cx, input, cores)?;
        }
    }
    ops_of_kind(function, tf::TPUPartitionedInputV2)
        .into_iter()
        .filter(|op| op.is_unused())
        .for_each(|op| cx.erase(op));
    Ok(())
}

fn reorder(ed: &mut Editor, input: Op, declared: Option<i64>) -> Result {
    let joins = all_of(tf::TPUPartitionedInputV2, input.operands())
        .ok_or_else(|| input.error("expects all inputs from 'tf.TPUPartitionedInputV2' ops"))?;
    let first = joins[0];
    let cores =
        core_count(first, declared, "num cores per replica unavailable, metadata missing?")?;
    let dims = |op: Op| op.ints_attr(sym!("partition_dims")).unwrap_or_default();
    for &join in &joins {
        ensure!(join, is_packed(join) == is_packed(first), "packing should match across ops");
        ensure!(
            join,
            dims(join) == dims(first),
            "expects partition_dims = {:?} but found {:?}",
            dims(first),
            dims(join)
        );
        core_count(join, Some(cores as i64), "")?;
        let is_alike = [sym!("_XlaSharding"), sym!("_XlaShardingV2")]
            .into_iter()
            .all(|name| join.attr(name) == first.attr(name));
        ensure!(
            input,
            is_alike,
            "expects all inputs from 'tf.TPUPartitionedInputV2' ops to have identical XLA sharding"
        );
    }
    let mut by_replica: Vec<Vec<Value>> = joins.iter().map(|&join| parts(join, cores)).collect();
    let mut attrs = input.attrs().with(sym!("is_packed"), is_packed(input));
    if is_packed(first) {
        let is_shared = by_replica.iter().all(|parts| *parts == by_replica[0]);
        by_replica.truncate(if is_shared { 1 } else { joins.len() });
        attrs = attrs.with(sym!("is_packed"), is_shared);
    }
    let replicate = |core: usize| {
        tf::TPUReplicatedInput
            .at(input.loc())
            .attrs(attrs)
            .operands(by_replica.iter().map(|parts| parts[core]))
            .result(by_replica[0][core].ty())
            .value(ed.before(input))
    };
    let by_core: Vec<Value> = (0..cores).map(replicate).collect();
    tf::TPUPartitionedInputV2
        .at(first.loc())
        .attrs(first.attrs())
        .attr(sym!("is_packed"), false)
        .operands(by_core)
        .replace(ed, input);
    Ok(())
}
