//! What a model holds of StableHLO: ops of its own, or the modules of `XlaCallModule` ops.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::Op;

use crate::{Model, Result};

const OPENING: &[&str] = &["tf-xla-call-module-deserialization", "mill-xla-call-modules-to-calls"];
const TIDYING: &[&str] = &["inline", "symbol-dce", "mill-drop-identities"];

pub(super) fn is_hlo(op: Op) -> bool {
    matches!(op.dialect_name(), "chlo" | "mhlo" | "stablehlo")
}

/// Replaces each `XlaCallModule` of a flattened model with the ops that it holds.
pub(super) fn open_calls(model: &Model) -> Result {
    if model.module.walk().any(|op| op.is(tf::XlaCallModule)) {
        model.run(&[OPENING, TIDYING].concat())?;
    }
    Ok(())
}

/// Ops that have no `tf` form stay. Without `allows_xla_ops`, all others have kernels for the CPU.
pub(super) fn to_tensorflow(model: &Model, allows_xla_ops: bool) -> Result {
    /// A composite becomes a call, whose ops see their operands only once they are inlined.
    const ROUNDS: usize = 2;
    let lowering = format!("mill-hlo-to-tf xla-ops={allows_xla_ops}");
    for _ in (0..ROUNDS).take_while(|_| model.module.walk().any(is_hlo)) {
        model.run(&["inline", "symbol-dce", &lowering])?;
        model.run(&[&["tf-region-control-flow-to-functional"], TIDYING].concat())?;
    }
    Ok(())
}
