//! The TensorFlow quantizer and the StableHLO quantizer. Both go through the same steps:
//!
//! 1. *Lift* each spot that one integer kernel can compute into a function, a *composite*.
//! 2. *Calibrate*: measure the ranges of the values around the calls of composites.
//! 3. *Prepare*: turn ranges into pairs of `qcast` and `dcast`, and spread them.
//! 4. *Quantize*: move the calls that have pairs all around to integers, and give them a body.
//!
//! `steps` has what they share.

mod calibration;
mod stablehlo;
mod steps;
mod tensorflow;

use tfmill_ir::{Editor, Op, Result, Rule};
use tfmill_rewrite::{Greedy, Pass, RuleSet, apply_greedily};

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    calibration::aggregators::PASS,
    calibration::dumps::PASS,
    calibration::saver::PASS,
    calibration::to_stats::PASS,
    stablehlo::bfloat16::CALLS_PASS,
    stablehlo::bfloat16::PASS,
    stablehlo::components::COMPOSITES,
    stablehlo::components::FROM_TENSORFLOW,
    stablehlo::components::POST_CALIBRATION,
    stablehlo::components::PRE_CALIBRATION,
    stablehlo::lift::PASS,
    stablehlo::lift::WITH_SPECS_PASS,
    stablehlo::merge_dequantize::PASS,
    stablehlo::post::PASS,
    stablehlo::prepare::PASS,
    stablehlo::quantize::PASS,
    stablehlo::requantizations::PASS,
    stablehlo::shardings::PASS,
    stablehlo::unpack::PASS,
    stablehlo::weight_pairs::PASS,
    tensorflow::before::bfloat16::PASS,
    tensorflow::before::fake_quant::PASS,
    tensorflow::before::normalize::PASS,
    tensorflow::before::tpu_to_cpu::PASS,
    tensorflow::before::xla_ops::PASS,
    tensorflow::composites::PASS,
    tensorflow::depthwise::PASS,
    tensorflow::library::PASS,
    tensorflow::lift::DYNAMIC_RANGE_PASS,
    tensorflow::lift::PASS,
    tensorflow::optimize::PASS,
    tensorflow::prepare::DYNAMIC_RANGE_PASS,
    tensorflow::prepare::PASS,
    tensorflow::quantize::PASS,
    tensorflow::quantize::POST_PASS,
    tensorflow::shape_constants::PASS,
    tensorflow::to_xla::PASS,
    tensorflow::units::PASS,
    tensorflow::weights::propagate::PASS,
    tensorflow::weights::store::PASS,
];

/// With no rules, this still folds, hoists constants and erases dead ops.
fn apply(ed: &mut Editor, root: Op, rules: &[Rule]) -> Result {
    apply_set(ed, root, &RuleSet::new().with(rules))
}

fn apply_set(ed: &mut Editor, root: Op, rules: &RuleSet<'_>) -> Result {
    apply_greedily(ed, root, rules, Greedy::BOTTOM_UP);
    Ok(())
}

/// Replaces an op that only passes on its first operand, unless it changes the type.
fn bypass(ed: &mut Editor, op: Op) -> Option<()> {
    let x = op.operands().get(0).filter(|x| op.result_count() == 1 && x.ty() == op.ty())?;
    ed.replace_op(op, [x]);
    Some(())
}
