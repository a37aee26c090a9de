//! The devices that a module lists, and those that a cluster runs on.

use tfmill_dialect_tensorflow::tf::device_name::DeviceName;
use tfmill_ir::builtin;

use super::topology::{Placement, place};
use crate::prelude::*;

pub type Device = DeviceName<'static>;

pub const LOCAL_CPU: &str = "/job:localhost/replica:0/task:0/device:CPU:0";

/// Stands for each replica's logical core number `core`.
pub fn core_alias(core: usize) -> String {
    format!("TPU_REPLICATED_CORE_{core}")
}

/// Stands for the host of that core.
pub fn host_alias(core: usize) -> String {
    format!("TPU_REPLICATED_HOST_{core}")
}

pub fn is_of_kind(name: &str, kind: &str) -> bool {
    DeviceName::parse(name).is_some_and(|name| name.kind == Some(kind))
}

/// Where a function's argument, or the op that defines `value`, is placed.
pub fn device_of_value(value: Value) -> Option<&'static str> {
    match value.argument_of() {
        Some(block) => Function::new(block.parent().filter(|_| block.is_entry())?)?
            .arg_attr(value.index(), sym!("tf.device"))?
            .as_str(),
        None => device_of(value.def()?),
    }
}

/// The `tf.devices` of the nearest module around `op` that has them.
pub fn listed_devices(op: Op) -> Result<Vec<Device>> {
    let mut modules = op.ancestors().filter(|op| op.is(builtin::Module));
    let Some((module, list)) =
        modules.find_map(|module| Some((module, module.attr(sym!("tf.devices"))?)))
    else {
        return Ok(Vec::new());
    };
    let bad = |problem: String| module.bare_error(format!("bad 'tf.devices' attribute{problem}"));
    let parse = |name: &'static str| {
        DeviceName::parse(name).ok_or_else(|| bad(format!(", '{name}', not a valid device")))
    };
    if let Some(names) = list.as_dict() {
        return names.iter().map(|(name, _)| parse(name.as_str())).collect();
    }
    let names = list.as_array().ok_or_else(|| bad(String::new()))?.iter().enumerate();
    names
        .map(|(index, name)| {
            parse(name.as_str().ok_or_else(|| bad(format!(" at index {index}, not a string")))?)
        })
        .collect()
}

/// The attribute of `op` called `name`, as `read` understands it.
pub fn required<T>(op: Op, name: &str, read: impl FnOnce(Attr) -> Option<T>) -> Result<T> {
    op.attr(Name::new(name))
        .and_then(read)
        .ok_or_else(|| op.error(format_args!("requires attribute '{name}'")))
}

pub fn cores_per_replica(cluster: Op) -> Result<usize> {
    let cores = required(cluster, "num_cores_per_replica", Attr::as_int)?;
    ensure!(cluster, (1..=1 << 20).contains(&cores), "cannot have {cores} cores in a replica");
    Ok(cores as usize)
}

/// The devices of a cluster, by its topology and the replicate around it.
pub fn placement(cluster: Op) -> Result<Placement> {
    let devices = listed_devices(cluster)?;
    let replicas = cluster.enclosing(device::Replicate).map_or(1, holders::replicas);
    let cores = cores_per_replica(cluster)?;
    let topology = required(cluster, "topology", Attr::as_bytes)?;
    let coordinate = |(index, item): (usize, &Attr)| {
        item.as_int().ok_or_else(|| cluster.bare_error(format_args!("error in fetching tpu device coordinates: bad 'device_assignment' attribute at index {index}, not an int")))
    };
    let assignment: Vec<i64> = required(cluster, "device_assignment", Attr::as_array)?
        .iter()
        .enumerate()
        .map(coordinate)
        .collect::<Result<_>>()?;
    place(&devices, replicas, cores, topology, &assignment).map_err(|problem| {
        cluster.bare_error(format_args!(
            "error in fetching TPU compilation/execution devices: {problem}"
        ))
    })
}

/// Where the ops of `cluster` that belong on the host of `core` must go.
pub fn host_device(cluster: Op, core: usize) -> Result<String> {
    if cluster.enclosing(device::Replicate).is_some() {
        return Ok(host_alias(core));
    }
    let devices = listed_devices(cluster)?;
    if devices.iter().any(|device| device.kind == Some("TPU")) {
        return Ok(placement(cluster)?.host(0, core));
    }
    let has_cpu = devices.iter().any(|device| device.to_string() == LOCAL_CPU);
    ensure!(cluster, has_cpu, "has no host: the module's 'tf.devices' lack {LOCAL_CPU}");
    Ok(LOCAL_CPU.to_owned())
}
