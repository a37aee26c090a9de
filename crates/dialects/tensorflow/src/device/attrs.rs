//! The attributes that say where an op runs, and with which others it is compiled.

use crate::tf::device_name::DeviceName;
use tfmill_ir::{Dict, Name, Op, Result, ensure, sym};

pub fn device() -> Name {
    sym!("device")
}

/// Names the replicated TPU computation that an op is part of.
pub fn replication_info() -> Name {
    sym!("_replication_info")
}

/// The kind of device that an op is compiled for.
pub fn compile_device_type() -> Name {
    sym!("_xla_compile_device_type")
}

/// The op's device, unless that is missing or empty.
pub fn device_of(op: Op) -> Option<&'static str> {
    op.str_attr(device()).filter(|name| !name.is_empty())
}

/// The parts of the op's device, which are all unset if it has none.
pub fn parsed_device(op: Op) -> Result<DeviceName<'static>> {
    DeviceName::parse(device_of(op).unwrap_or_default())
        .ok_or_else(|| op.error("'device' has invalid value"))
}

/// Whether the op is on one logical core of a replicated computation.
pub fn is_on_replicated_core(op: Op) -> bool {
    device_of(op)
        .and_then(DeviceName::parse)
        .is_some_and(|name| name.kind == Some("TPU_REPLICATED_CORE"))
}

pub fn is_tf(op: Op) -> bool {
    op.dialect_name() == "tf"
}

/// What an op hands down to one that stands in for it: its device and private attributes.
pub fn inherited(op: Op) -> Dict {
    op.attrs().filtered(|name, _| name == device() || name.starts_with('_'))
}

pub fn check_compile_and_replicate(op: Op) -> Result {
    let (replication, kind) = (op.attr(replication_info()), op.attr(compile_device_type()));
    ensure!(
        op,
        replication.is_some() == kind.is_some(),
        "is expected to have either both or none of '_replication_info' and \
         '_xla_compile_device_type' attributes."
    );
    let (Some(replication), Some(kind)) = (replication, kind) else { return Ok(()) };
    ensure!(
        op,
        replication.as_str().is_some_and(|name| !name.is_empty()),
        "has an empty '_replication_info' attribute."
    );
    let kind = kind.as_str().map_or_else(|| kind.to_string(), str::to_owned);
    ensure!(
        op,
        matches!(kind.as_str(), "" | "CPU" | "GPU" | "TPU"),
        "has invalid '_xla_compile_device_type' value '{kind}'"
    );
    Ok(())
}
