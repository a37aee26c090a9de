//! Takes out what only a TPU needs: replication, compilation, and the choice of a core. Calls that
//! run on a TPU or in batches become plain ones.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, Rule, Value, rule, sym};
use tfmill_rewrite::Pass;

use crate::bypass;
use crate::steps::composite;

pub const PASS: Pass = Pass::on_module(
    "quant-convert-tpu-model-to-cpu",
    "Lets a model for TPUs run on a CPU.",
    |cx, module| crate::apply(cx, module, RULES),
);

static RULES: &[Rule] = &[
    rule(tf::BatchFunction, |ed, op| to_plain_call(ed, op, &op.operands().to_vec())),
    rule(tf::Identity, super::normalize::drop_identity),
    rule(tf::TPUCompilationResult, erase),
    rule(tf::TPUOrdinalSelector, erase),
    rule(tf::TPUPartitionedCall, |ed, op| {
        to_plain_call(ed, op, op.operands().to_vec().split_last()?.1)
    }),
    rule(tf::TPUReplicateMetadata, erase),
    rule(tf::TPUReplicatedInput, |ed, op| op.operand_array::<1>().and_then(|_| bypass(ed, op))),
    rule(tf::TPUReplicatedOutput, bypass),
    Rule::for_any_op(|ed, op| {
        op.attr(sym!("_tpu_replicate"))?;
        ed.remove_attr(op, sym!("_tpu_replicate")).map(drop)
    }),
];

fn erase(ed: &mut Editor, op: Op) -> Option<()> {
    op.is_unused().then(|| ed.erase(op))
}

fn to_plain_call(ed: &mut Editor, op: Op, arguments: &[Value]) -> Option<()> {
    let callee = op.resolve_attr(sym!("f"))?;
    let call = composite::partitioned_call(op.loc(), callee.symbol_name()?, arguments);
    call.replace(ed, op);
    Some(())
}
