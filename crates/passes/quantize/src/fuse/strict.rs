//! The patterns of the strict mode, in which only the model's own annotations say what is quantized.

use tfmill_dialect_hlo::stablehlo;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Editor, Op, Rule, Value, rule, sym};

use crate::dynamic_range;
use crate::pairs::levels_behind;

pub static RULES: &[Rule] = &[Rule::for_any_op(hybrid_kernel), rule(tfl::Quantize, requantize)];

/// The input of a fake quantization whose scale is to be measured at run time.
fn measured_input(x: Value) -> Option<Value> {
    let op = x.def_of(stablehlo::Composite).filter(|_| x.has_one_use())?;
    let scale = op.attr(sym!("composite_attributes"))?.as_dict()?.get(sym!("scale"));
    let has_scale = scale.and_then(Attr::as_tensor).is_some_and(|scale| !scale.is_empty());
    (op.str_attr(sym!("name"))? == "quant.fake_quant" && !has_scale)
        .then(|| op.operands().next_back())?
}

/// `conv(fake_quant(x), dequantize(w))` is `conv(x, w)`: that kernel quantizes its input itself.
fn hybrid_kernel(ed: &mut Editor, op: Op) -> Option<()> {
    let (rounded, weights) = (op.operands().next()?, levels_behind(op.operands().get(1)?)?);
    let x = measured_input(rounded).filter(|_| dynamic_range::has_hybrid_kernel(op))?;
    ed.set_operand(op, 0, x);
    ed.set_operand(op, 1, weights);
    ed.erase(rounded.def()?);
    Some(())
}

/// `quantize(dequantize(x))` is `quantize(x)`.
fn requantize(ed: &mut Editor, op: Op) -> Option<()> {
    ed.set_operand(op, 0, levels_behind(op.operand(0))?);
    Some(())
}
