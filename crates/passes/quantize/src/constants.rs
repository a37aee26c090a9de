//! Patterns that compute on quantized constants.

use tfmill_dialect_standard::arith;
use tfmill_dialect_standard::quant::{self, Uniform};
use tfmill_dialect_tflite::{self as tfl, quantization};
use tfmill_ir::{Attr, Editor, Op, Rule, Tensor, Value, rule, sym};

use crate::pairs::permutation;

pub const QUANTIZE: Rule = rule(tfl::Quantize, quantize);

pub static LAYOUT: &[Rule] = &[
    rule(tfl::Reshape, |ed, op| {
        become_levels(ed, op, levels(op.operand(0))?.reshaped(op.ty().static_shape()?)?)
    }),
    rule(tfl::Transpose, |ed, op| {
        become_levels(ed, op, levels(op.operand(0))?.transposed(&permutation(op)?)?)
    }),
];

/// `tfl.pseudo_const` becomes `arith.constant`, as it does in `-canonicalize`.
pub const PLAIN: Rule = rule(tfl::Const, |ed, op| {
    let value = op.attr(sym!("value")).filter(|&value| arith::can_hold(value, op.ty()))?;
    arith::Constant.at(op.loc()).attr(sym!("value"), value).replace(ed, op);
    Some(())
});

/// The integers of a quantized constant.
pub fn levels(value: Value) -> Option<Tensor> {
    value.def_of(tfl::QConst)?.attr(sym!("value"))?.as_tensor()
}

fn quantize(ed: &mut Editor, op: Op) -> Option<()> {
    let levels = quantization::quantize(&op.operand(0).constant_tensor()?, &Uniform::of(op.ty())?)?;
    become_levels(ed, op, levels)
}

fn become_levels(ed: &mut Editor, op: Op, levels: Tensor) -> Option<()> {
    let stored = op.ty().with_shape(levels.shape()).with_element(quant::storage_of(op.ty())?.ty());
    (stored.storage() == Some(levels.dtype())).then_some(())?;
    let new = tfl::QConst.at(op.loc()).attrs(op.discardable_attrs()).attr(sym!("qtype"), op.ty());
    new.attr(sym!("value"), Attr::dense(stored, levels)).replace(ed, op);
    Some(())
}
