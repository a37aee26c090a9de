//! Numbers the ops that run TensorFlow kernels, as `__op_key`. The runtime keeps its kernels in an
//! array, and the numbers stay the same however the ops are later moved.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Name, Op, Result, Type, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass =
    Pass::on_module("tf-mlrt-assign-op-key", "Numbers the ops that run kernels.", run);

pub fn key_attr() -> Name {
    sym!("__op_key")
}

/// Whether `op` runs one of TensorFlow's kernels, rather than something built into the runtime.
pub fn runs_kernel(op: Op) -> bool {
    let is_built_in = matches!(
        op.kind(),
        tf::If
            | tf::Case
            | tf::While
            | tf::PartitionedCall
            | tf::StatefulPartitionedCall
            | tf::LegacyCall
            | tf::BatchFunction
            | tf::TPUCompileMlirAndExecute
            | tf::IfrtRestoreVariableOp
            | tf::_TfrtSetResource
            | tf::_TfrtGetResource
    );
    op.dialect_name() == "tf" && !is_built_in
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    for (op, key) in module.walk().filter(|&op| runs_kernel(op)).zip(0..) {
        cx.set_attr(op, key_attr(), Attr::int(key, Type::int(32)));
    }
    Ok(())
}
