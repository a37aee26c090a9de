//! Moves an op that has pairs all around to integers.
//!
//! ```text
//! qcast(op(dcast(x), dcast(w)))  =>  op(x, w)
//! ```

use tfmill_dialect_standard::quant::{self, Uniform};
use tfmill_dialect_tflite::quantization;
use tfmill_dialect_tflite::quantizer::{DequantizeCast, QuantizeCast};
use tfmill_ir::{Attr, Editor, Mapping, Op, Rule, Type, Value, rule};
use tfmill_passes_lowering::quantization::volatile;

use super::CASTS;

fn is_float(value: Value) -> bool {
    value.ty().element().is_float()
}

/// The integers on all sides of an op with one result.
pub struct Surroundings {
    pub operands: Vec<Value>,
    /// The only user of the result.
    pub quantizer: Op,
}

impl Surroundings {
    pub fn of(op: Op) -> Option<Self> {
        (op.result_count() == 1 && is_float(op.result(0))).then_some(())?;
        let levels = |x: Value| if is_float(x) { CASTS.levels_behind(x) } else { Some(x) };
        let operands = op.operands().map(levels).collect::<Option<_>>()?;
        let quantizer = CASTS.only_quantizer(op.result(0))?;
        quant::is_quantized(quantizer.ty()).then_some(Self { operands, quantizer })
    }

    /// The parameters that all sides share, if they do.
    pub fn common_params(&self) -> Option<Uniform> {
        let params = self.quantizer.ty().element();
        let mut given = self.operands.iter().filter(|x| quant::is_quantized(x.ty())).peekable();
        (given.peek().is_some() && given.all(|x| x.ty().element() == params)).then_some(())?;
        Uniform::of(params).filter(|uniform| uniform.axis.is_none())
    }

    /// Whether a neighbour runs on integers. If none does, rounding would gain nothing.
    pub fn touches_integer_op(&self) -> bool {
        let is_computed = |x: &Value| {
            quant::is_quantized(x.ty()) && x.def().is_some_and(|op| !op.is(QuantizeCast))
        };
        let computes = |user: Op| !matches!(user.kind(), QuantizeCast | DequantizeCast);
        self.operands.iter().any(is_computed) || self.quantizer.users().any(computes)
    }

    /// Gives the op that now runs on integers.
    pub fn fuse(self, ed: &mut Editor, op: Op) -> Op {
        let fused = retyped(ed, op, &self.operands, self.quantizer.ty());
        ed.replace_op(self.quantizer, fused.results());
        ed.erase(op);
        fused
    }
}

/// A copy in front of the op.
pub fn retyped(ed: &mut Editor, op: Op, operands: &[Value], ty: Type) -> Op {
    let copy = ed.before(op).clone_op(op, &mut Mapping::new());
    ed.set_operands(copy, operands.iter().copied());
    ed.set_type(copy.result(0), ty);
    copy
}

/// Lets an op take the integers of one operand, and stay in float otherwise.
pub fn take_weights(ed: &mut Editor, op: Op, index: usize) -> Option<()> {
    let levels = CASTS.levels_behind(op.operands().get(index)?)?;
    ed.set_operand(op, index, levels);
    Some(())
}

/// The stored integers of `qcast(constant)`.
pub fn quantized_constant(quantizer: Op) -> Option<Attr> {
    let (real, uniform) = (quantizer.operand(0), Uniform::of(quantizer.ty())?);
    is_float(real).then_some(())?;
    let levels = quantization::quantize(&real.constant_tensor()?, &uniform)?;
    Some(Attr::dense(Type::tensor(levels.shape(), uniform.storage.ty()), levels))
}

/// Replaces `dcast(qcast(x))` with `x`, looking through requantizations.
pub fn drop_pair(ed: &mut Editor, dequantizer: Op) -> Option<()> {
    let mut real = dequantizer.operand(0);
    while !is_float(real) {
        real = real.def_of(QuantizeCast)?.operand(0);
    }
    (real.ty() == dequantizer.ty()).then(|| ed.replace_op(dequantizer, [real]))
}

/// A pair that a pass added and that no op has taken is of no use.
pub const DROP_VOLATILE_PAIR: Rule = rule(DequantizeCast, |ed, op| {
    op.operand(0).def_of(QuantizeCast)?.attr(volatile())?;
    drop_pair(ed, op)
});

/// `qcast(dcast(x))` is `x`, if the parameters are the same.
pub const CANCEL_CASTS: Rule = rule(QuantizeCast, |ed, op| {
    let levels = CASTS.levels_behind(op.operand(0)).filter(|levels| levels.ty() == op.ty())?;
    ed.replace_op(op, [levels]);
    Some(())
});
