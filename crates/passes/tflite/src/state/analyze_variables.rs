//! Records whether the model's variables can become TensorFlow Lite's.
//!
//! The module gets `tfl._legalize_tfl_variables = false` if a `tf` op that the runtime lacks, or a
//! call, takes a resource; otherwise `true`.

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Op, Result, Traits, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tfl-analyze-variables-pass",
    "Records whether variables can be builtin ones.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let takes_resource = |op: &Op| op.operands().types().any(types::is_resource);
    let can_be_builtin = module.walk().filter(takes_resource).all(may_take_resources);
    cx.set_attr(module, sym!("tfl._legalize_tfl_variables"), can_be_builtin);
    Ok(())
}

fn may_take_resources(op: Op) -> bool {
    let is_variable_op = matches!(op.kind(), tf::ReadVariableOp | tf::AssignVariableOp);
    let is_table_op = matches!(
        op.kind(),
        tf::LookupTableFindV2 | tf::LookupTableImportV2 | tf::LookupTableSizeV2
    );
    let passes_them_on = op.region_count() > 0
        || op.has(Traits::TERMINATOR)
        || matches!(op.kind(), tf::Cast | tf::ReduceDataset);
    is_variable_op || is_table_op || passes_them_on || op.dialect_name() == "tfl"
}
