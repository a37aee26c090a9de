//! Replaces each `tf_device.cluster` with the ops in it.

use tfmill_dialect_tensorflow::device;
use tfmill_dialect_tensorflow::device::regions::dissolve;
use tfmill_ir::{Op, Result};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass =
    Pass::on_module("tf-xla-inline-device-ops", "Replaces clusters with their ops.", run);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    for cluster in module.walk_post_order().filter(|op| op.is(device::Cluster)) {
        dissolve(cx, cluster)?;
    }
    Ok(())
}
