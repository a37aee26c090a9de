//! Checks that the TPU computations of a graph are well formed, and warns of what the bridge lacks.

use crate::outside::is_marked;
use crate::prelude::*;
use crate::support::sharding::{self, OpSharding, ShardingType};

pub const FUNCTIONS: Pass =
    Pass::on_module("tf-tpu-validate-inputs", "Checks the TPU computations of a graph.", run);

pub const SESSIONS: Pass = Pass::on_module(
    "tf-tpu-validate-session-inputs",
    "Warns of what the bridge lacks for a TF1 graph.",
    |cx, module| {
        module.walk().for_each(|op| warn_if_unsupported(cx, op));
        Ok(())
    },
);

const CHECK: &str = "TF2XLA TPU bridge input check:";

fn cluster_of(op: Op) -> Option<&'static str> {
    op.str_attr(sym!("_tpu_replicate"))
}

fn is_input(op: Op) -> bool {
    matches!(
        op.kind(),
        tf::TPUReplicatedInput | tf::TPUPartitionedInput | tf::TPUPartitionedInputV2
    )
}

fn is_output(op: Op) -> bool {
    matches!(
        op.kind(),
        tf::TPUReplicatedOutput | tf::TPUPartitionedOutput | tf::TPUPartitionedOutputV2
    )
}

/// Whether `op` computes something, unlike those that only structure a graph or a computation.
fn is_regular(op: Op) -> bool {
    attrs::is_tf(op)
        && !is_input(op)
        && !is_output(op)
        && !matches!(op.kind(), tf::TPUReplicateMetadata | tf::TPUCompilationResult | tf::NoOp)
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let metadata: HashMap<_, Op> = ops_of_kind(module, tf::TPUReplicateMetadata)
        .into_iter()
        .map(|op| (cluster_of(op), op))
        .collect();
    try_each(module.walk_post_order(), |op| {
        warn_if_unsupported(cx, op);
        if !is_regular(op) {
            return Ok(());
        }
        let is_unreplicated =
            op.str_attr(attrs::compile_device_type()) == Some("TPU") && cluster_of(op).is_none();
        ensure!(op, !is_unreplicated, "{CHECK} found a single-core TPU graph");
        let Some(cluster) = cluster_of(op) else { return check_outsider(op) };
        ensure!(
            op,
            !cluster.is_empty(),
            "{CHECK} empty _tpu_replicate attr for op = {}",
            op.name()
        );
        try_each(successors(op).filter(|&next| is_regular(next)), |next| {
            check_successor(cx, op, cluster, next)
        })?;
        let Some(&metadata) = metadata.get(&Some(cluster)) else { return Ok(()) };
        let sources = predecessors(op).filter(|&source| is_input(source));
        try_each(
            distinct(sources.chain(successors(op).filter(|&next| is_output(next)))),
            |port| check_count(port, metadata),
        )?;
        check_strings(cx, op, metadata)?;
        check_sharding(op, metadata.int_attr(sym!("num_cores_per_replica")).unwrap_or(1))
    })
}

/// An op of no computation must not touch what goes into or comes out of one.
fn check_outsider(op: Op) -> Result {
    let before = predecessors(op)
        .filter(|other| other.is(tf::TPUReplicatedInput))
        .map(|other| (other, "predecessor"));
    let after = successors(op)
        .filter(|other| other.is(tf::TPUReplicatedOutput))
        .map(|other| (other, "successor"));
    before.chain(after).next().map_or(Ok(()), |(other, side)| {
        Err(other.error(format_args!(
            "{CHECK} non-cluster op = {} has invalid {side} op = {}",
            op.name(),
            other.name()
        )))
    })
}

fn predecessors(op: Op) -> impl Iterator<Item = Op> {
    op.operands().filter_map(Value::def).filter_map(executor::wrapped_op)
}

/// The ops of other islands that use the results of `op`.
fn successors(op: Op) -> impl Iterator<Item = Op> {
    let island = op.parent().filter(|island| island.is(executor::Island));
    distinct(island.into_iter().flat_map(executor::data_results).flat_map(Value::users)).into_iter()
}

fn check_successor(ed: &mut Editor, op: Op, cluster: &str, next: Op) -> Result {
    let (name, next_name) = (op.name(), next.name());
    match cluster_of(next) {
        Some(other) => ensure!(next, other == cluster, "{CHECK} mismatch clusters tpu_replicate attr. Parent op {name} with cluster = {cluster} has successor cluster op {next_name} with cluster = {other}"),
        None => ed.emit(next.warning(format_args!("{CHECK} cluster op = {name} with cluster = {cluster} has successor as non cluster op {next_name}"))),
    }
    Ok(())
}

/// An input or an output must have a value for each replica, or for each core.
fn check_count(port: Op, metadata: Op) -> Result {
    let is_replicated = matches!(port.kind(), tf::TPUReplicatedInput | tf::TPUReplicatedOutput);
    let name = if is_replicated { sym!("num_replicas") } else { sym!("num_cores_per_replica") };
    let expected = metadata.int_attr(name).unwrap_or(1);
    let (side, found) = if is_input(port) {
        ("inputs", port.operand_count())
    } else {
        ("outputs", port.result_count())
    };
    if port.flag(sym!("is_packed")) {
        ensure!(
            port,
            found == 1,
            "{CHECK} packed with number of inputs not 1. {name}={expected} no. of inputs={found}"
        );
    } else {
        ensure!(
            port,
            found as i64 == expected,
            "{CHECK} number of {side} inconsistent. {name}={expected} no. of {side}={found}"
        );
    }
    Ok(())
}

/// XLA has no strings, so an op with any must be allowed to run on the host.
fn check_strings(ed: &mut Editor, op: Op, metadata: Op) -> Result {
    const FOUND: &str = "TF/XLA TPU bridge input check: found invalid op.";
    let is_exempt = is_marked(op)
        || metadata.flag(sym!("allow_soft_placement"))
        || matches!(op.kind(), tf::Const | tf::Assert);
    if !is_exempt && op.results().chain(op.operands()).any(|value| types::is_string(value.ty())) {
        ensure!(op, op.is(tf::Identity), "{FOUND} Can't be both xla and non-xla");
        ed.emit(op.warning(format_args!("{FOUND} {} can't be both xla and non-xla", op.name())));
    }
    Ok(())
}

fn check_sharding(op: Op, cores: i64) -> Result {
    let Some(sharding) = sharding::annotation(op)
        .and_then(sharding::parse)
        .filter(|_| !op.is(tf::OutfeedEnqueueTuple))
    else {
        return Ok(());
    };
    let parts = &sharding.tuple_shardings;
    if sharding.kind == ShardingType::TUPLE {
        let arity = op.result_count();
        ensure!(
            op,
            parts.len() == arity,
            "{CHECK} invalid no. of tuple shardings {} for arity = {arity}",
            parts.len()
        );
    }
    let maximal = parts
        .iter()
        .chain([&sharding])
        .filter(|part: &&OpSharding| part.kind == ShardingType::MAXIMAL);
    for core in maximal.flat_map(|part| &part.tile_assignment_devices) {
        ensure!(
            op,
            (0..cores).contains(core),
            "{CHECK} invalid sharding device {core} for num_cores_per_replica = {cores}"
        );
    }
    Ok(())
}

fn warn_if_unsupported(ed: &mut Editor, op: Op) {
    if op.is(tf::InfeedDequeueTuple)
        && device_of(op).is_some_and(|name| name.ends_with("TPU_REPLICATED_CORE:0"))
    {
        ed.emit(op.warning(format_args!(
            "TPU_REPLICATED_CORE:0 device is not supported for op = {} in TF2XLA MLIR Bridge",
            op.name()
        )));
    }
    if op.dialect_name() == "tf_executor"
        && !matches!(
            op.kind(),
            executor::Graph | executor::Island | executor::Yield | executor::Fetch
        )
    {
        ed.emit(op.warning(format_args!(
            "{} is v1 control flow op which is not supported in TF2XLA MLIR Bridge.",
            op.name()
        )));
    }
}
