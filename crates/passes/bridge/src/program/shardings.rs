//! Finds how each argument and result of a cluster is divided among the cores.
//!
//! A sharding comes from a partitioned op outside the cluster, or from the nearest `tf.XlaSharding`
//! inside it. It goes on the function as `mhlo.sharding`, and on the cluster as
//! `input_sharding_configuration` or `output_sharding_configuration`.

use std::collections::VecDeque;

use tfmill_dialect_tensorflow::tf::device_name::DeviceName;
use tfmill_ir::DYNAMIC;

use crate::prelude::*;
use crate::support::devices::required;
use crate::support::sharding::{self, ShardingType, annotation};

pub const PASS: Pass = Pass::on_module(
    "tf-tpu-sharding-identification",
    "Finds the sharding of each cluster's arguments and results.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let partitioned = module
        .walk()
        .filter(|op| matches!(op.kind(), tf::TPUPartitionedInputV2 | tf::TPUPartitionedOutputV2));
    try_each(partitioned, check_rank)?;
    try_each(ops_of_kind(module, device::ClusterFunc), |cluster| identify(cx, cluster))
}

fn check_rank(op: Op) -> Result {
    let whole = if op.is(tf::TPUPartitionedInputV2) { op.ty() } else { op.operand(0).ty() };
    let ty = types::only_subtype(whole).unwrap_or(whole);
    ensure!(
        op,
        annotation(op).is_none_or(|sharding| fits(sharding, ty)),
        "has a sharding with more dimensions than the rank of {ty}"
    );
    Ok(())
}

fn fits(attr: Attr, ty: Type) -> bool {
    let tiling = sharding::parse(attr).filter(|sharding| sharding.kind == ShardingType::OTHER);
    tiling.zip(ty.rank()).is_none_or(|(tiling, rank)| sharding::splits(&tiling).len() <= rank)
}

fn identify(ed: &mut Editor, cluster: Op) -> Result {
    required(cluster, "num_cores_per_replica", Attr::as_int)?;
    let function = cluster
        .callee()
        .and_then(Function::new)
        .ok_or_else(|| cluster.error("must call a function"))?;
    let mut is_spmd = cluster.flag(sym!("use_spmd_for_xla_partitioning"));
    let (mut inputs, mut outputs) = find_all(cluster, function, true)?;

    let types = function.inputs().iter().chain(function.outputs());
    let is_maximal =
        |attr| sharding::parse(attr).is_some_and(|sharding| sharding.kind == ShardingType::MAXIMAL);
    let is_unusable = |(found, &ty): (&Option<Attr>, &Type)| {
        found.is_some_and(|attr| is_spmd && is_maximal(attr) || !fits(attr, ty))
    };
    if inputs.iter().chain(&outputs).zip(types).any(is_unusable) {
        // One program cannot serve all cores, so XLA is left to make one for each.
        is_spmd = false;
        ed.set_attr(cluster, sym!("use_spmd_for_xla_partitioning"), false);
        (inputs, outputs) = find_all(cluster, function, false)?;
    }

    let default = if is_spmd { Attr::string("") } else { sharding::maximal(0) };
    let [inputs, outputs] = [inputs, outputs]
        .map(|found| found.into_iter().map(|attr| attr.unwrap_or(default)).collect::<Vec<_>>());
    let annotated = |dicts: Vec<tfmill_ir::Dict>, shardings: &[Attr]| -> Vec<_> {
        dicts
            .iter()
            .zip(shardings)
            .map(|(dict, &attr)| dict.with(sym!("mhlo.sharding"), attr))
            .collect()
    };
    function.set_all_arg_attrs(ed, &annotated(function.all_arg_attrs(), &inputs));
    function.set_all_result_attrs(ed, &annotated(function.all_result_attrs(), &outputs));
    ed.set_attr(cluster, sym!("input_sharding_configuration"), Attr::array(inputs));
    ed.set_attr(cluster, sym!("output_sharding_configuration"), Attr::array(outputs));

    Ok(())
}

type Found = Vec<Option<Attr>>;

fn find_all(cluster: Op, function: Function, look_inside: bool) -> Result<(Found, Found)> {
    let inside = |value: Option<Value>, step: Step| {
        value.filter(|_| look_inside).map_or(Ok(None), |value| search(cluster, value, step))
    };
    let mut inputs = Vec::new();
    for index in 0..function.inputs().len() {
        inputs.push(match cluster.operands().get(index).and_then(of_partitioned_source) {
            None => inside(function.arguments().get(index), forward)?,
            found => found,
        });
    }
    // A result that takes an argument's buffer must be laid out like it.
    let alias_of = |index| {
        Some((function.arg_attr(index, sym!("tf.aliasing_output"))?.as_int()? as usize, index))
    };
    let aliases: HashMap<usize, usize> = (0..inputs.len()).filter_map(alias_of).collect();
    let (mut outputs, end) = (Vec::new(), function.returns().next());
    for index in 0..function.outputs().len() {
        let alias = aliases.get(&index).copied();
        let own = match cluster.results().get(index).and_then(of_partitioned_user) {
            None => inside(end.map(|end| end.operand(index)), backward)?,
            found => found,
        };
        if let Some(argument) = alias
            && let (Some(input), Some(output)) = (inputs[argument], own)
        {
            ensure!(
                cluster,
                input == output,
                "arg#{argument} is aliased to retval#{index} but their sharding configurations don't match."
            );
        }
        let found = own.or_else(|| inputs[alias?]);
        alias.into_iter().for_each(|argument| inputs[argument] = inputs[argument].or(found));
        outputs.push(found);
    }
    Ok((inputs, outputs))
}

fn of_partitioned_source(value: Value) -> Option<Attr> {
    let source = value.def_of(tf::ReadVariableOp).map_or(value, |read| read.operand(0));
    annotation(source.def_of(tf::TPUPartitionedInputV2)?)
}

fn of_partitioned_user(result: Value) -> Option<Attr> {
    let user = holders::outer_value(result).only_use()?.user();
    match user.kind() {
        tf::TPUPartitionedOutputV2 => annotation(user),
        tf::AssignVariableOp => of_partitioned_source(user.operand(0)),
        _ => None,
    }
}

/// Gives the op that says how a value is sharded, or else lists values that are sharded like it.
type Step = fn(Value, &mut Vec<Value>) -> Option<Op>;

fn search(cluster: Op, start: Value, step: Step) -> Result<Option<Attr>> {
    let (mut pending, mut seen) = (VecDeque::from([start]), HashSet::default());
    while let Some(value) = pending.pop_front() {
        let mut alike = Vec::new();
        if let Some(op) = step(value, &mut alike) {
            check_versions(cluster, op)?;
            return Ok(annotation(op).or_else(|| logical_core(op).map(sharding::maximal)));
        }
        pending.extend(alike.into_iter().filter(|&value| seen.insert(value)));
    }
    Ok(None)
}

fn check_versions(cluster: Op, op: Op) -> Result {
    let (Some(new), Some(old)) = (op.attr(sym!("_XlaShardingV2")), op.attr(sym!("_XlaSharding")))
    else {
        return Ok(());
    };
    let is_same = sharding::parse(new)
        .zip(sharding::parse(old))
        .is_none_or(|(new, old)| sharding::are_equivalent(&new, &old));
    let [new, old] =
        [new, old].map(|attr| attr.as_str().map_or_else(|| attr.to_string(), str::to_owned));
    ensure!(cluster, is_same, "_XlaShardingV2 is not equivalent to _XlaSharding: {new} vs {old}");
    Ok(())
}

fn logical_core(op: Op) -> Option<i64> {
    let name = DeviceName::parse(device_of(op)?)?;
    name.id.filter(|_| name.kind == Some("TPU_REPLICATED_CORE")).map(i64::from)
}

fn forward(value: Value, alike: &mut Vec<Value>) -> Option<Op> {
    for operand in value.uses() {
        let (user, index) = (operand.user(), operand.index());
        if user.is(tf::XlaSharding) && annotation(user).is_some() || logical_core(user).is_some() {
            return Some(user);
        }
        if user.is(tf::WhileRegion) {
            alike.extend(user.regions().rev().filter_map(|region| region.arguments().get(index)));
        } else if let Some(callee) = user.callee().and_then(Function::new) {
            alike.extend(callee.arguments().get(index));
        } else if user.is(tf::ReadVariableOp)
            || user.is(tf::XlaAllReduce) && index == 0
            || keeps_layout(user, value)
        {
            alike.push(user.result(0));
        }
    }
    None
}

fn backward(value: Value, alike: &mut Vec<Value>) -> Option<Op> {
    let op = value.def()?;
    if annotation(op).is_some() || logical_core(op).is_some() {
        return Some(op);
    }
    if op.is(tf::WhileRegion) {
        alike.extend(
            op.region(1).entry().and_then(|body| body.last()?.operands().get(value.index())),
        );
    } else if let Some(callee) = op.callee().and_then(Function::new) {
        alike.extend(callee.returns().filter_map(|end| end.operands().get(value.index())));
    } else {
        alike.extend(op.operands().rev().filter(|&operand| keeps_layout(op, operand)));
    }
    None
}

/// Whether each element of the result of `op` comes from the same place in `operand`.
fn keeps_layout(op: Op, operand: Value) -> bool {
    let known_sizes = |ty: Type| {
        ty.shape().map(|shape| shape.iter().filter(|&&size| size != DYNAMIC).collect::<Vec<_>>())
    };
    match op.operand_count() {
        _ if op.result_count() != 1 => false,
        1 => matches!(op.kind(), tf::Identity | tf::Cast) || op.info().has_tag("same_type"),
        2 => {
            op.info().has_tag("cwise_binary")
                && op.info().has_tag("same_element")
                && known_sizes(operand.ty()) == known_sizes(op.ty())
        }
        _ => false,
    }
}
