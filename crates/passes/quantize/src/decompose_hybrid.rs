//! Turns a layer that mixes real and quantized tensors into a float one between conversions.
//!
//! `conv_2d(x, w)` with a real `x` and a quantized `w` becomes `conv_2d(x, dequantize(w))`.

use tfmill_dialect_standard::quant::is_quantized;
use tfmill_dialect_tflite::{self as tfl, quantization};
use tfmill_ir::{Editor, Op, Result, Type};
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};

use crate::pairs::{self, is_real};

pub const PASS: Pass = Pass::on_functions(
    "tfl-decompose-hybrid-quantization",
    "Makes hybrid layers compute in float.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    apply_greedily(
        cx,
        function,
        &RuleSet::new().with_closure(None, 1, decompose),
        Greedy::BOTTOM_UP,
    );
    Ok(())
}

fn decompose(ed: &mut Editor, op: Op) -> Option<()> {
    let values = || op.operands().chain(op.results());
    let is_layer = quantization::affine(op).is_some() || op.is(tfl::Conv3D);
    (is_layer && values().any(is_real) && values().any(|x| is_quantized(x.ty()))).then_some(())?;
    for operand in op.operand_uses().filter(|operand| is_quantized(operand.value().ty())) {
        let real = pairs::dequantize(ed.before(op), operand.value());
        ed.set_use(operand, real);
    }
    for result in op.results().filter(|result| is_quantized(result.ty())) {
        let params = result.ty().element();
        ed.set_type(result, result.ty().with_element(Type::f32()));
        let levels = pairs::quantize(ed.after(op), result, params, None);
        ed.replace_uses_if(result, levels, |operand| Some(operand.user()) != levels.def());
    }
    Some(())
}
