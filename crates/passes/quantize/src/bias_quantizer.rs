//! Gives the bias of a layer the scale that its input and weights imply.
//!
//! `conv_2d(dequantize(x), dequantize(w), b)` gets `dequantize(quantize(b))` for `b`.

use tfmill_dialect_tflite::quantization;
use tfmill_ir::{Editor, Op, Result, sym};
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};

use crate::pairs::{self, is_real, params_behind};
use crate::propagation::bias_params;

pub const PASS: Pass =
    Pass::on_functions("tfl-bias-quantizer", "Chooses the parameters of biases.", run);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    pairs::own_ops(function)
        .into_iter()
        .rev()
        .for_each(|op| _ = quantize_bias(cx, op, Some(sym!("propagated"))));
    apply_greedily(cx, function, &RuleSet::new(), Greedy::BOTTOM_UP);
    Ok(())
}

pub fn quantize_bias(ed: &mut Editor, op: Op, mark: Option<tfmill_ir::Name>) -> Option<()> {
    let affine = quantization::affine(op)?;
    let bias = Some(op.operand(affine.bias))
        .filter(|&bias| is_real(bias) && params_behind(bias).is_none())?;
    let [input, weights] =
        [affine.input, affine.weights].map(|index| params_behind(op.operand(index)));
    let real = pairs::pair(ed, bias, bias_params(&input?, &weights?, bias)?.to_type(), mark);
    ed.set_operand(op, affine.bias, real);
    Some(())
}
