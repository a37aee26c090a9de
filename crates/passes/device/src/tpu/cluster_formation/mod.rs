//! Gathers the ops that share a `_replication_info` into a `tf_device.cluster`, and wraps that in
//! a `tf_device.replicate` if it has several replicas.
//!
//! ```mlir
//! "tf.TPUReplicateMetadata"() {_replication_info = "c", num_replicas = 2}
//! %in = "tf.TPUReplicatedInput"(%a, %b)
//! %y = "tf.Neg"(%in) {_replication_info = "c", _xla_compile_device_type = "TPU"}
//! %out:2 = "tf.TPUReplicatedOutput"(%y)
//! ```
//! becomes
//! ```mlir
//! %out:2 = tf_device.replicate([%a, %b] as %in) {n = 2} {
//!   %y = "tf_device.cluster"() ({ .. "tf.Neg"(%in) .. }) {_replication_info = "c"}
//!   tf_device.return %y
//! }
//! ```

mod gather;
mod replicate;

use std::collections::BTreeSet;

use tfmill_analysis::SideEffects;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::device::attrs::{
    check_compile_and_replicate, compile_device_type, replication_info,
};
use tfmill_dialect_tensorflow::device::regions::enclose;
use tfmill_dialect_tensorflow::{device, tf};
use tfmill_ir::{Block, Dict, Editor, HashMap, Op, Result, Value, ensure, sym};
use tfmill_rewrite::{Pass, PassContext};

use super::cleanup_attributes::remove_placement;

pub const PASS: Pass = Pass::on_module(
    "tf-tpu-cluster-formation",
    "Gathers the ops of each TPU computation into a cluster.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let effects = cx.analysis::<SideEffects>(module);
    let effects = &*effects;
    let functions: Vec<Op> = Function::all_in(module).map(Function::op).collect();
    cx.for_each_parallel(&functions, |ed, function| form_in_function(ed, function, effects))
}

fn form_in_function(ed: &mut Editor, function: Op, effects: &SideEffects) -> Result {
    // Equal constants are merged whatever their attributes, so those say nothing.
    for constant in function.walk().filter(|op| op.is(tf::Const)) {
        ed.set_attrs(constant, constant.attrs().filtered(|name, _| name == sym!("value")));
    }
    if function.region(0).is_empty() {
        return Ok(());
    }
    ensure!(
        function,
        function.region(0).only_block().is_some(),
        "Expecting a single block function"
    );
    form_in_block(ed, function.body(), effects)?;
    remove_markers(ed, function)
}

fn form_in_block(ed: &mut Editor, block: Block, effects: &SideEffects) -> Result {
    let metadata = take_metadata(ed, block)?;
    if metadata.is_empty() {
        for region in block.ops().flat_map(Op::regions) {
            region.blocks().try_for_each(|inner| form_in_block(ed, inner, effects))?;
        }
        return Ok(());
    }
    for (name, ops) in computations(block)? {
        let Some(&attrs) = metadata.get(name) else {
            let message = format!(
                "TPUReplicateMetadata for associated '_replication_info' attribute '{name}' is missing"
            );
            ed.emit(block.parent().unwrap_or(ops[0]).warning(message));
            continue;
        };
        gather::make_room(ed, &ops, effects);
        ops.iter().flat_map(|op| op.walk()).for_each(|op| remove_placement(ed, op));
        let last = ops[ops.len() - 1];
        let own_attrs = attrs.without(sym!("num_replicas")).without(sym!("name"));
        let cluster =
            enclose(ed.before(last), device::Cluster.at(last.loc()).attrs(own_attrs), &ops);
        let count = |name| attrs.get(name).and_then(|count| count.as_int()).unwrap_or(1);
        let (replicas, cores) = (count(sym!("num_replicas")), count(sym!("num_cores_per_replica")));
        replicate::replicate(ed, cluster, replicas, cores)?;
    }
    Ok(())
}

/// Removes the block's metadata ops, and gives their attributes by computation.
fn take_metadata(ed: &mut Editor, block: Block) -> Result<HashMap<&'static str, Dict>> {
    let mut metadata = HashMap::default();
    for op in block.ops().filter(|op| op.is(tf::TPUReplicateMetadata)) {
        let Some(name) = op.str_attr(replication_info()).filter(|name| !name.is_empty()) else {
            return Err(op.bare_error("requires '_replication_info' string attribute"));
        };
        if metadata.insert(name, op.attrs()).is_some() {
            return Err(op.bare_error(format!(
                "multiple TPUReplicateMetadata ops with the same '_replication_info' attribute \
                 '{name}' found"
            )));
        }
        ed.erase(op);
    }
    Ok(metadata)
}

/// The ops of each computation, in order.
fn computations(block: Block) -> Result<Vec<(&'static str, Vec<Op>)>> {
    let kinds: BTreeSet<_> =
        block.ops().filter_map(|op| op.str_attr(compile_device_type())).collect();
    let (mut computations, mut positions) = (Vec::<(_, Vec<Op>)>::new(), HashMap::default());
    for op in block.body_ops() {
        if op.has_attr(replication_info()) || op.str_attr(compile_device_type()) == Some("TPU") {
            check_compile_and_replicate(op)?;
        }
        if let Some(name) = op.str_attr(replication_info()) {
            let position = *positions.entry(name).or_insert_with(|| {
                computations.push((name, Vec::new()));
                computations.len() - 1
            });
            computations[position].1.push(op);
        }
    }
    match block.parent() {
        Some(parent) if kinds.len() > 1 => Err(parent.bare_error(format!(
            "found different '_xla_compile_device_type' attribute values ({}) in same block which \
             is not supported",
            Vec::from_iter(kinds).join(",")
        ))),
        _ => Ok(computations),
    }
}

/// Removes the ops that marked replicated inputs and outputs. One replica needs only forwarding.
fn remove_markers(ed: &mut Editor, function: Op) -> Result {
    let is_marker = |op: &Op| matches!(op.kind(), tf::TPUReplicatedInput | tf::TPUReplicatedOutput);
    let markers: Vec<Op> = function.walk().filter(is_marker).collect();
    for marker in markers {
        if marker.operand_count() == 1 && marker.result_count() == 1 {
            let source = marker.operand(0);
            for identity in marker.users().collect::<Vec<Op>>() {
                if replicate::partitioned_output_behind(identity).is_some() {
                    ed.replace_op(identity, [source]);
                }
            }
            ed.replace_all_uses(marker.result(0), source);
        }
        if let Some(operand) = marker.results().flat_map(Value::uses).next() {
            return Err(marker.error(format!(
                "is expected to have no uses, but it is operand#{} of '{}'",
                operand.index(),
                operand.user().name()
            )));
        }
        ed.erase(marker);
    }
    Ok(())
}
