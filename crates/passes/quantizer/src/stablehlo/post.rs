//! Drops the pairs that no op has taken, and spells the other casts in StableHLO.
//!
//! `qcast(constant)` becomes a constant of a quantized type, any other `qcast` a
//! `uniform_quantize`, and `dcast` a `uniform_dequantize`.

use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_dialect_standard::quant;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite::quantizer::{DequantizeCast, QuantizeCast};
use tfmill_ir::{Editor, Op, OpKind, Result, Rule, ensure, rule, sym};
use tfmill_rewrite::{Pass, PassContext};

use crate::steps::{composite, fuse};

pub const PASS: Pass = Pass::on_functions(
    "tf-stablehlo-post-quantize",
    "Spells the remaining casts in StableHLO.",
    run,
);

static SPELLINGS: &[Rule] = &[
    rule(QuantizeCast, to_constant),
    rule(QuantizeCast, |ed, op| respell(ed, op, hlo::UniformQuantize)),
    rule(DequantizeCast, |ed, op| respell(ed, op, hlo::UniformDequantize)),
];

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    crate::apply(cx, function, &[fuse::DROP_VOLATILE_PAIR])?;
    crate::apply(cx, function, SPELLINGS)?;
    function.walk().filter(|op| op.is(hlo::UniformDequantize)).try_for_each(check_source)
}

fn to_constant(ed: &mut Editor, op: Op) -> Option<()> {
    let levels = fuse::quantized_constant(op)?;
    hlo::Constant.at(op.loc()).attr(sym!("value"), levels).replace(ed, op);
    Some(())
}

fn respell(ed: &mut Editor, op: Op, kind: OpKind) -> Option<()> {
    kind.at(op.loc()).operand(op.operand(0)).replace(ed, op);
    Some(())
}

/// A composite for which there was no integer kernel still gives floats.
fn check_source(dequantize: Op) -> Result {
    let callee = dequantize.operand(0).def_of(tf::XlaCallModule).and_then(composite::callee);
    let Some(&ty) = callee.and_then(|callee| callee.outputs().first()) else { return Ok(()) };
    ensure!(
        dequantize,
        quant::is_quantized(ty),
        "operand #0 must be ranked tensor of per-tensor integer quantized or per-axis integer \
         quantized values, but got '{ty}'"
    );
    Ok(())
}
