//! Passes quantization parameters through the ops that keep the scale, and chooses none.
//!
//! `reshape(dequantize(x))` becomes `dequantize(quantize(reshape(dequantize(x))))`.

use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, Op, Result, Rule, rule, sym};
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};

use crate::pairs;
use crate::propagation::{Settings, propagate};

pub const PASS: Pass =
    Pass::on_functions("tfl-propagate-qsv", "Spreads quantization parameters.", run);

static RULES: &[Rule] =
    &[rule(tfl::Quantize, pairs::cancel).benefit(2), rule(tfl::Quantize, rescale_directly)];

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    propagate(cx, function, Settings { mark: sym!("propagated"), inference: None });
    apply_greedily(cx, function, &RuleSet::new().with(RULES), Greedy::TOP_DOWN);
    Ok(())
}

/// A `quantize` needs neither a `dequantize` nor another `quantize` in front of it.
fn rescale_directly(ed: &mut Editor, op: Op) -> Option<()> {
    let x = op.operand(0);
    let earlier = x.def_of(tfl::Quantize).filter(|_| x.has_one_use()).map(|first| first.operand(0));
    ed.set_operand(op, 0, earlier.or(pairs::levels_behind(x))?);
    Some(())
}
