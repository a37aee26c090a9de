//! Lets XLA choose the layout of inputs that come from an iterator on the host.
//!
//! `"tf.TPUExecute"(%x, %key)` becomes
//! ```mlir
//! %layout = "tf.TPUGetLayoutOp"(%key) {index = 0}
//! %copy = "tf.TPUCopyWithLayout"(%x, %layout)
//! "tf.TPUExecute"(%copy, %key)
//! ```

use tfmill_ir::DYNAMIC;

use super::metadata;
use crate::prelude::*;
use crate::support::devices::{device_of_value, is_of_kind};
use crate::support::ops::{behind_identities, is_execute};
use crate::support::sharding::{OpSharding, ShardingType};

pub const PASS: Pass = Pass::on_functions(
    "tf-tpu-dynamic-layout-pass",
    "Copies inputs in the layout that XLA chose.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for execute in function.walk_post_order().filter(|&op| is_execute(op)) {
        let (Some(compile), Some(launch)) =
            (metadata::compile_op_of(execute), holders::launch_around(execute))
        else {
            continue;
        };
        let key = execute.operand(execute.operand_count() - 1);
        let Some(compiled) = key.def() else { continue };
        let runs_once =
            |key: Value| key.users().filter(|user| !user.is(tf::TPUGetLayoutOp)).count() == 1;
        if !compiled.results().skip(1).all(runs_once) {
            continue;
        }
        let mut metadata = metadata::read(compile)?;
        let core = key.index() as i64 - 1;
        let is_on_core = |sharding: &OpSharding| {
            sharding.kind != ShardingType::MAXIMAL
                || sharding.tile_assignment_devices.contains(&core)
        };
        let arguments = metadata
            .args
            .iter_mut()
            .filter(|argument| argument.sharding.as_ref().is_none_or(is_on_core));
        let mut is_changed = false;
        for (operand, argument) in execute.operand_uses().zip(arguments) {
            if copy_with_layout(cx, operand, key, launch).is_some() {
                (argument.unrestricted_layout, is_changed) = (true, true);
            }
        }
        if is_changed {
            metadata::write(cx, compile, &metadata);
        }
    }
    Ok(())
}

fn is_from_host_iterator(value: Value) -> bool {
    let is_cpu = |name: Option<&str>| name.is_some_and(|name| is_of_kind(name, "CPU"));
    value
        .def_of(tf::IteratorGetNext)
        .is_some_and(|next| is_cpu(device_of_value(behind_identities(next.operand(0)))))
}

fn copy_with_layout(ed: &mut Editor, operand: Use, key: Value, launch: Op) -> Option<()> {
    let (value, compiled, device) = (operand.value(), key.def()?, device_of(launch)?);
    // The uses to redirect, each with the device of its copy, and the op that the copies precede.
    let (targets, anchor): (Vec<(Use, &str)>, Op) = match holders::replicate_of(value) {
        Some(replicate) if !replicate.contains(compiled) => {
            let (count, replicas) = (
                device::replica_operands(replicate, value.index()).len(),
                holders::replicas(replicate),
            );
            let replicated = replicate.operand_group(0).len() / replicas;
            let first = value.index() + value.index().min(replicated) * (replicas - 1);
            (
                replicate
                    .operand_uses()
                    .skip(first)
                    .take(count)
                    .zip(holders::aliased_devices(replicate, device)?)
                    .collect(),
                replicate,
            )
        }
        None if launch.enclosing(device::Replicate).is_none() => {
            (vec![(operand, device)], holders::outer_op(launch))
        }
        _ => return None,
    };
    targets.iter().all(|(target, _)| is_from_host_iterator(target.value())).then_some(())?;
    let layout = tf::TPUGetLayoutOp
        .at(compiled.loc())
        .operand(key)
        .attr(sym!("index"), operand.index() as i64)
        .attr(sym!("is_output"), false);
    let layout = layout.result(Type::tensor(&[DYNAMIC], Type::i64())).value(ed.after(compiled));
    for (target, device) in targets {
        let input = target.value();
        let copy = tf::TPUCopyWithLayout
            .at(launch.loc())
            .operands([input, layout])
            .attr(attrs::device(), device)
            .result(input.ty())
            .value(ed.before(anchor));
        ed.set_use(target, copy);
    }
    Some(())
}
