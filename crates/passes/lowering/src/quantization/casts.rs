//! Making and reading the ops that quantize and dequantize. Parameters are passed as element types.

use tfmill_dialect_standard::quant;
use tfmill_dialect_tflite::{self as tfl, quantfork, quantizer};
use tfmill_ir::{Attr, Editor, Name, Op, OpKind, Point, Type, Value, sym};

/// Marks a pair that a pass has added, and that may go again if no op takes its integers.
pub fn volatile() -> Name {
    sym!("volatile")
}

pub fn is_real(value: Value) -> bool {
    value.ty().is_tensor() && value.ty().element() == Type::f32()
}

/// The ops with which one quantizer spells parameters and measured ranges.
#[derive(Clone, Copy)]
pub struct Casts {
    pub quantize: OpKind,
    pub dequantize: OpKind,
    pub stats: OpKind,
}

impl Casts {
    pub const LITE: Self =
        Self { quantize: tfl::Quantize, dequantize: tfl::Dequantize, stats: quantfork::Stats };

    pub const QUANTIZER: Self = Self {
        quantize: quantizer::QuantizeCast,
        dequantize: quantizer::DequantizeCast,
        stats: quantizer::Stats,
    };

    pub fn quantize(self, ed: &mut Editor, x: Value, params: Type, mark: Option<Name>) -> Value {
        let ty = x.ty().with_element(params);
        let qtype = (self.quantize == tfl::Quantize).then(|| ty.into());
        let new = self.quantize.at(x.loc()).operand(x).optional_attr(sym!("qtype"), qtype);
        mark.into_iter().fold(new.result(ty), |new, mark| new.attr(mark, Attr::unit())).value(ed)
    }

    pub fn dequantize(self, ed: &mut Editor, x: Value) -> Value {
        self.dequantize.at(x.loc()).operand(x).result(x.ty().with_element(Type::f32())).value(ed)
    }

    /// A pair right after the definition of `x`.
    pub fn pair(self, ed: &mut Editor, x: Value, params: Type, mark: Option<Name>) -> Value {
        ed.with_point(Point::after_value(x), |ed| {
            let levels = self.quantize(ed, x, params, mark);
            self.dequantize(ed, levels)
        })
    }

    /// Puts a pair between `x` and all its users. Gives the op that quantizes.
    pub fn insert_pair(
        self,
        ed: &mut Editor,
        x: Value,
        params: Type,
        mark: Option<Name>,
    ) -> Option<Op> {
        let real = self.pair(ed, x, params, mark);
        let first = self.levels_behind(real)?.def();
        ed.replace_uses_if(x, real, |operand| Some(operand.user()) != first);
        first
    }

    /// The quantized value that `real` is dequantized from.
    pub fn levels_behind(self, real: Value) -> Option<Value> {
        Some(real.def_of(self.dequantize)?.operand(0)).filter(|x| quant::is_quantized(x.ty()))
    }

    /// The op that quantizes `real`, if that is its only user.
    pub fn only_quantizer(self, real: Value) -> Option<Op> {
        Some(real.only_use()?.user()).filter(|user| user.is(self.quantize))
    }
}
