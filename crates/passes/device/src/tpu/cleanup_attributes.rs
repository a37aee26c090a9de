//! Removes from the ops in a cluster what the cluster says for them: the replication and
//! compilation attributes, colocation, and any device other than a logical core.

use tfmill_dialect_tensorflow::device;
use tfmill_dialect_tensorflow::device::attrs::{
    self, compile_device_type, is_on_replicated_core, replication_info,
};
use tfmill_ir::{Editor, Name, Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-tpu-cleanup-cluster-attributes",
    "Removes placement attributes from the ops in clusters.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    for op in module.walk().filter(|op| !op.is(device::Cluster)) {
        if op.enclosing(device::Cluster).is_some() {
            remove_placement(cx, op);
            cx.remove_attr(op, sym!("_class"));
        }
    }
    Ok(())
}

pub(super) fn remove_placement(ed: &mut Editor, op: Op) {
    let keeps_device = op.info().is_inherent(attrs::device()) || is_on_replicated_core(op);
    let is_kept = |name: Name| {
        name != replication_info()
            && name != compile_device_type()
            && (keeps_device || name != attrs::device())
    };
    ed.set_attrs(op, op.attrs().filtered(|name, _| is_kept(name)));
}
