//! Turns measured ranges into pairs, and spreads their parameters.

use tfmill_dialect_standard::arith;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite::quantization;
use tfmill_dialect_tflite::quantizer::{QuantizeCast, Stats};
use tfmill_ir::{Editor, Op, OpKind, Result, Rule, Type, Value, rule, sym};
use tfmill_passes_lowering::quantization::stats::{self, Format};
use tfmill_passes_lowering::quantization::{Inference, Kernels, Settings, propagate, volatile};
use tfmill_rewrite::RuleSet;

use super::CASTS;

/// The solver knows only `arith.constant`.
pub const TO_PLAIN_CONSTANT: Rule = rule(tf::Const, to_plain_constant);

pub fn to_plain_constant(ed: &mut Editor, op: Op) -> Option<()> {
    op.attr(sym!("value")).filter(|&value| arith::can_hold(value, op.ty()))?;
    respell_constant(ed, op, arith::Constant)
}

pub fn respell_constant(ed: &mut Editor, op: Op, kind: OpKind) -> Option<()> {
    let value = op.attr(sym!("value")).filter(|_| op.ty().is_tensor())?;
    kind.at(op.loc()).attr(sym!("value"), value).replace(ed, op);
    Some(())
}

pub struct Preparation<'a> {
    pub kernels: &'a dyn Kernels,
    /// Of the integers for measured values.
    pub width: u32,
    pub is_per_channel: bool,
    /// What applies along with the conversion of ranges.
    pub first_rules: &'a [Rule],
}

impl Preparation<'_> {
    pub fn run(&self, ed: &mut Editor, function: Op) -> Result {
        let Self { kernels, width, is_per_channel, first_rules } = *self;
        stats::drop_redundant(ed, kernels, function);
        let format = Format { width, is_signed: true, has_single_precision_scales: false };
        let rules = RuleSet::new()
            .with(first_rules)
            .with_closure(Stats, 1, move |ed, op| stats::to_pair(ed, CASTS, op, format));
        crate::apply_set(ed, function, &rules)?;

        let inference = Inference {
            width,
            is_signed: true,
            is_per_channel,
            measures_constants: true,
            fixes_outputs: false,
        };
        propagate(ed, function, kernels, Settings { mark: volatile(), inference: Some(inference) });
        Ok(())
    }
}

/// `qcast(qcast(x))` rounds twice where once will do.
pub const MERGE_QUANTIZATIONS: Rule = rule(QuantizeCast, |ed, op| {
    let first = op.operand(0).def_of(QuantizeCast)?;
    QuantizeCast.at(op.loc()).operand(first.operand(0)).attrs(first.attrs()).replace(ed, op);
    Some(())
});

/// Symmetric bytes that cover a constant, with a scale for each slice along `axis` if there is one.
pub fn weight_params(weights: Value, axis: Option<usize>) -> Option<Type> {
    let storage = quantization::storage(8, true, true);
    let uniform = quantization::for_weights(&weights.constant_tensor()?, axis, storage)?;
    Some(uniform.to_type())
}
