//! Tells the ops of one replica which devices are theirs.

use tfmill_dialect_tensorflow::tf::device_name::DeviceName;

use crate::prelude::*;
use crate::support::devices::{core_alias, listed_devices};
use crate::support::ops::{int_constant, is_enqueue};

pub const PASS: Pass = Pass::on_functions(
    "tf-replica-id-to-device-ordinal",
    "Gives embedding inputs the core of their replica.",
    run,
);

fn replica_id() -> Name {
    sym!("_xla_replica_id")
}

/// Resolves the aliases and placeholders in `copy`, which is one replica of `replicate`.
pub fn specialize(ed: &mut Editor, copy: Op, replicate: Op, replica: usize) -> Result {
    let resolve = |alias: &str| {
        replicate
            .attr(sym!("devices"))?
            .as_dict()?
            .get(Name::new(alias))?
            .as_array()?
            .get(replica)?
            .as_str()
    };
    for op in copy.walk_post_order() {
        if is_enqueue(op) {
            ed.set_attr(op, replica_id(), replica as i64);
        } else if op.is(tf::_TPUDeviceOrdinalPlaceholder) {
            let alias = core_alias(op.int_attr(sym!("logical_core")).unwrap_or(0) as usize);
            let name = resolve(&alias).ok_or_else(|| op.error(format_args!("requires device ordinal from device {alias} to be present in 'tf.device.replicate' op")))?;
            let ordinal = DeviceName::parse(name)
                .and_then(|name| name.id)
                .ok_or_else(|| op.bare_error(format_args!("invalid device '{name}'")))?;
            let ordinal =
                int_constant(ed.before(op), op.loc(), Type::i64(), &[], &[ordinal.into()]);
            ed.replace_op(op, [ordinal]);
        } else if op.is(device::Launch)
            && let Some(name) = device_of(op).and_then(resolve)
        {
            ed.set_attr(op, attrs::device(), name);
        }
    }
    Ok(())
}

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let enqueues: Vec<Op> = function.walk().filter(|&op| is_enqueue(op)).collect();
    if enqueues.is_empty() {
        return Ok(());
    }
    let devices = listed_devices(function)?;
    let per_host = distinct(
        devices.iter().filter(|device| device.kind == Some("TPU")).map(|device| device.id),
    )
    .len() as i64;
    for op in enqueues.into_iter().filter(|_| per_host > 0) {
        if let Some(replica) = op.int_attr(replica_id()) {
            cx.set_attr(op, sym!("device_ordinal"), replica % per_host);
        }
    }
    Ok(())
}
