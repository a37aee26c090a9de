//! Making and reading `quantize` and `dequantize` ops. Parameters are passed as element types.

use tfmill_dialect_standard::quant::Uniform;
use tfmill_dialect_tflite::{self as tfl, quantization};
use tfmill_ir::{Editor, Name, Op, Type, Value, sym};
use tfmill_passes_lowering::quantization::Casts;
pub use tfmill_passes_lowering::quantization::{is_real, volatile};

/// What an earlier pass has added now counts as given.
pub fn make_permanent(ed: &mut Editor, function: Op) {
    for op in function.walk_post_order().filter(|op| op.is(tfl::Quantize)) {
        ed.remove_attr(op, volatile());
    }
}

pub fn quantize(ed: &mut Editor, x: Value, params: Type, mark: Option<Name>) -> Value {
    Casts::LITE.quantize(ed, x, params, mark)
}

pub fn dequantize(ed: &mut Editor, x: Value) -> Value {
    Casts::LITE.dequantize(ed, x)
}

/// A pair right after the definition of `x`.
pub fn pair(ed: &mut Editor, x: Value, params: Type, mark: Option<Name>) -> Value {
    Casts::LITE.pair(ed, x, params, mark)
}

/// Puts a pair between `x` and all its users. Gives the `quantize`.
pub fn insert_pair(ed: &mut Editor, x: Value, params: Type, mark: Option<Name>) -> Option<Op> {
    Casts::LITE.insert_pair(ed, x, params, mark)
}

/// The quantized value that `real` is dequantized from.
pub fn levels_behind(real: Value) -> Option<Value> {
    Casts::LITE.levels_behind(real)
}

pub fn params_behind(real: Value) -> Option<Uniform> {
    Uniform::of(levels_behind(real)?.ty())
}

/// The `quantize` that is the only user of `real`.
pub fn only_quantizer(real: Value) -> Option<Op> {
    Casts::LITE.only_quantizer(real)
}

/// Changes the parameters that a `quantize` gives.
pub fn retype(ed: &mut Editor, quantize: Op, params: Type) {
    let ty = quantize.ty().with_element(params);
    ed.set_type(quantize.result(0), ty);
    ed.set_attr(quantize, sym!("qtype"), ty);
}

/// Makes a `quantize` give signed integers, if they are only dequantized.
pub fn make_signed(ed: &mut Editor, op: Op) -> Option<()> {
    let uniform = Uniform::of(op.ty()).filter(|uniform| !uniform.storage.is_signed)?;
    op.users().all(|user| user.is(tfl::Dequantize)).then_some(())?;
    retype(ed, op, quantization::to_signed(&uniform).to_type());
    Some(())
}

/// `quantize(dequantize(x))` is `x`, if the parameters are the same.
pub fn cancel(ed: &mut Editor, op: Op) -> Option<()> {
    let levels = levels_behind(op.operand(0)).filter(|levels| levels.ty() == op.ty())?;
    ed.replace_op(op, [levels]);
    Some(())
}

/// The parameters that the result of an op that keeps the scale has, given those of its input.
pub fn carried_through(op: Op, uniform: Uniform) -> Option<Uniform> {
    match op.kind() {
        _ if uniform.axis.is_none() => Some(uniform),
        tfl::Reshape => quantization::reshaped(
            uniform,
            op.operand(0).ty().static_shape()?,
            op.ty().static_shape()?,
        ),
        tfl::Transpose => quantization::transposed(uniform, &permutation(op)?),
        _ => None,
    }
}

pub fn permutation(transpose: Op) -> Option<Vec<usize>> {
    let order = transpose.operand(1).constant_ints()?;
    order.iter().map(|axis| Some(axis.checked_rem_euclid(order.len() as i64)? as usize)).collect()
}

/// The ops of a function, but for those that a `custom_tf` wraps.
pub fn own_ops(function: Op) -> Vec<Op> {
    let is_own = |op: &Op| op.parent().is_some_and(|parent| !parent.is(tfl::CustomTf));
    function.region(0).walk().filter(is_own).collect()
}

/// Whether an op can run on integers: as a builtin, or because its author says so.
pub fn has_integer_kernel(op: Op) -> bool {
    quantization::is_quantizable(op)
        || op.str_attr(sym!("_tfl_quant_trait")) == Some("fully_quantizable")
        || op.flag(sym!("_output_quantized"))
}
