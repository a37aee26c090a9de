//! Reading float constants, and making quantized ones.

use tfmill_dialect_standard::quant::Uniform;
use tfmill_dialect_tflite::{self as tfl, quantization};
use tfmill_ir::{Attr, DType, Editor, HashMap, Op, Point, Tensor, Type, Value, sym};

/// Smaller weights save less than their scales cost, and are the most hurt by rounding.
pub const FEWEST_WEIGHTS: usize = 1024;

pub fn is_real(value: Value) -> bool {
    value.ty().is_tensor() && value.ty().element() == Type::f32()
}

/// The elements of an `f32` constant, unless it stands for the state of a kernel.
pub fn floats(value: Value) -> Option<Tensor> {
    let op = value.def()?;
    let is_state = op.has_attr(sym!("tfl.no_data")) || op.has_attr(sym!("tfl.is_variable"));
    value.constant_tensor().filter(|x| x.dtype() == DType::F32 && !x.is_empty() && !is_state)
}

/// Symmetric bytes, as the kernels want for weights.
pub fn for_weights(weights: &Tensor, axis: Option<usize>) -> Option<Uniform> {
    let axis = axis.filter(|&axis| weights.shape().get(axis).is_some_and(|&size| size > 1));
    quantization::for_weights(weights, axis, quantization::storage(8, true, true))
}

/// Makes each quantized form of a constant once.
#[derive(Default)]
pub struct Quantized(HashMap<(Value, Type), Value>);

impl Quantized {
    /// `None` unless `constant` is one.
    pub fn get(&mut self, ed: &mut Editor, constant: Value, uniform: &Uniform) -> Option<Value> {
        let key = (constant, uniform.to_type());
        if let Some(&made) = self.0.get(&key) {
            return Some(made);
        }
        let stored = quantization::quantize(&floats(constant)?, uniform)?;
        let ty = Type::tensor(stored.shape(), key.1);
        let value = Attr::dense(ty.with_element(uniform.storage.ty()), stored);
        let new = tfl::QConst.at(constant.loc()).attr(sym!("qtype"), ty).attr(sym!("value"), value);
        let made = new.result(ty).value(ed.at(Point::after_value(constant)));
        self.0.insert(key, made);
        Some(made)
    }
}

/// Puts a `tfl.dequantize` right after the value.
pub fn dequantized(ed: &mut Editor, value: Value) -> Value {
    let new = tfl::Dequantize.at(tfmill_ir::Loc::UNKNOWN).operand(value);
    new.result(value.ty().with_element(Type::f32())).value(ed.at(Point::after_value(value)))
}

/// Erases the constants and conversions that nothing uses any more.
pub fn sweep(ed: &mut Editor, root: Op) {
    for op in root.walk_post_order().rev() {
        let is_constant = op.result_count() == 1 && op.result(0).constant().is_some();
        let is_helper = matches!(op.kind(), tfl::QConst | tfl::Quantize | tfl::Dequantize);
        if (is_constant || is_helper) && op.is_unused() {
            ed.erase(op);
        }
    }
}
