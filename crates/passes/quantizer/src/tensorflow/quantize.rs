//! Moves the calls of composites to quantized types. Ops that keep the scale get the stored
//! integers, through `scast`.
//!
//! ```text
//! qcast(MaxPool(dcast(x)))  =>  scast(MaxPool(scast(x)))
//! ```

use tfmill_dialect_standard::{arith, quant};
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite::quantizer::{DequantizeCast, QuantizeCast, StorageCast};
use tfmill_ir::{Editor, Op, Result, Rule, Type, Value, rule, sym};
use tfmill_passes_lowering::build::Build;
use tfmill_rewrite::{Pass, PassContext, PassOption, RuleSet};

use super::OpSet;
use super::products::Core;
use crate::steps::fuse::{self, Surroundings};
use crate::steps::{CASTS, composite};

pub const PASS: Pass =
    Pass::on_functions("quant-quantize", "Moves composites to quantized types.", run).options(&[
        OpSet::option("TF"),
        PassOption::new("weight-quantization", "false", "Only the weights are integers."),
    ]);

pub const POST_PASS: Pass = Pass::on_functions(
    "quant-post-quantize",
    "Drops the pairs that no op has taken.",
    |cx, function| crate::apply(cx, function, POST_RULES),
);

pub static POST_RULES: &[Rule] = &[
    fuse::DROP_VOLATILE_PAIR,
    rule(DequantizeCast, dequantize_before_identity),
    CANCEL_STORAGE_CASTS,
];

const CANCEL_STORAGE_CASTS: Rule = rule(StorageCast, |ed, op| {
    let x = op.operand(0).def_of(StorageCast)?.operand(0);
    (x.ty() == op.ty()).then(|| ed.replace_op(op, [x]))
});

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let (op_set, is_hybrid) = (cx.option(OpSet::NAME)?, cx.option("weight-quantization")?);
    quantize(cx, function, op_set, is_hybrid)?;
    crate::apply(cx, function, &[rule(QuantizeCast, retype_elided)])
}

/// A constant whose numbers were left out of the file has nothing to round, and just takes the type.
fn retype_elided(ed: &mut Editor, op: Op) -> Option<()> {
    let constant = op.operand(0).def_of(arith::Constant)?;
    constant.result(0).constant_tensor().is_none().then_some(())?;
    let copy = fuse::retyped(ed, constant, &[], op.ty());
    ed.replace_op(op, copy.results());
    Some(())
}

pub(super) fn quantize(ed: &mut Editor, function: Op, op_set: OpSet, is_hybrid: bool) -> Result {
    let rules = RuleSet::new()
        .with(&[CANCEL_STORAGE_CASTS, fuse::CANCEL_CASTS])
        .with_closure(tf::PartitionedCall, 1, move |ed, call| fuse_call(ed, call, is_hybrid))
        .with_closure(None, 1, move |ed, op| fuse_mover(ed, op, op_set));
    crate::apply_set(ed, function, &rules)?;
    crate::apply(ed, function, &[rule(DequantizeCast, fuse::drop_pair)])
}

fn fuse_call(ed: &mut Editor, call: Op, is_hybrid: bool) -> Option<()> {
    composite::is_marked(call).then_some(())?;
    if is_hybrid {
        return fuse::take_weights(ed, call, Core::of_call(call)?.weights());
    }
    Surroundings::of(call)?.fuse(ed, call);
    Some(())
}

fn fuse_mover(ed: &mut Editor, op: Op, op_set: OpSet) -> Option<()> {
    (super::keeps_scale(op) && op_set != OpSet::Uniform).then_some(())?;
    let around = Surroundings::of(op)?;
    let storage = around.common_params()?.storage;
    (storage.is_signed && (op_set == OpSet::Plain || around.touches_integer_op())).then_some(())?;

    let b = Build::before(ed, op);
    let stored = |x: Value| match quant::is_quantized(x.ty()) {
        true => b.typed(b.op(StorageCast, &[x]), x.ty().with_element(storage.ty())),
        false => x,
    };
    let operands: Vec<Value> = around.operands.iter().copied().map(stored).collect();
    let result = if op.is(tf::AvgPool) {
        // That op has no kernel for integers.
        let mean = b.op(tf::AvgPool, &[b.cast(operands[0], Type::f32())]).attrs(op.attrs());
        b.cast(b.typed(b.op(tf::Round, &[b.typed(mean, op.ty())]), op.ty()), storage.ty())
    } else {
        let attrs = op.attrs().without(sym!("T"));
        b.typed(b.op(op.kind(), &operands).attrs(attrs), op.ty().with_element(storage.ty()))
    };
    b.replace_with(around.quantizer, b.op(StorageCast, &[result]))
}

/// An identity that names an output should give the floats.
fn dequantize_before_identity(ed: &mut Editor, op: Op) -> Option<()> {
    let identity = op.operand(0).def_of(StorageCast)?.operand(0).def_of(tf::Identity)?;
    let levels = identity.operand(0).def_of(StorageCast)?.operand(0);
    (levels.ty().element() == op.operand(0).ty().element()).then_some(())?;
    let real = CASTS.dequantize(ed, levels);
    tf::Identity.at(identity.loc()).operand(real).replace(ed, op);
    Some(())
}
