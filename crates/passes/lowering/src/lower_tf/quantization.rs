//! Fake quantization and dequantization, in terms of float arithmetic.

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Editor, Op, Rule, Type, Value, rule, sym};

use super::numeric;

pub static RULES: &[Rule] = &[
    rule(tf::FakeQuantWithMinMaxArgs, fake_quant),
    rule(tf::FakeQuantWithMinMaxVars, fake_quant),
    rule(tf::Dequantize, dequantize),
];

/// The range is first nudged so that zero falls on a step.
fn fake_quant(ed: &mut Editor, op: Op) -> Option<()> {
    let bits = op.int_attr(sym!("num_bits")).filter(|bits| (2..=16).contains(bits))?;
    let (lowest, highest) =
        (f64::from(u8::from(op.flag(sym!("narrow_range")))), f64::from((1u32 << bits) - 1));
    let (b, x) = (numeric(ed, op)?, op.operand(0));
    let number = |value| b.scalar(op.ty(), value);
    let bound = |index, name| {
        op.operands().get(index).unwrap_or_else(|| number(op.float_attr(name).unwrap_or_default()))
    };
    let (min, max) = (bound(1, sym!("min")), bound(2, sym!("max")));
    let clip =
        |value: Value, low, high| b.typed(b.op(tf::ClipByValue, &[value, low, high]), value.ty());

    let (range, steps) = (b.sub(max, min), number(highest - lowest));
    let (step, per_unit) = (b.tf(tf::Div, &[range, steps]), b.tf(tf::Div, &[steps, range]));
    let (lowest, highest) = (number(lowest), number(highest));
    let zero_point =
        clip(b.tf(tf::Round, &[b.sub(lowest, b.tf(tf::Div, &[min, step]))]), lowest, highest);
    let (below, above) = (b.sub(lowest, zero_point), b.sub(highest, zero_point));
    let (min, max) = (b.mul(below, step), b.mul(above, step));

    let position = b.mul(b.sub(clip(x, min, max), min), per_unit);
    let level = b.tf(tf::Floor, &[b.add(position, number(0.5))]);
    b.finish(&[b.add(b.mul(level, step), min)])
}

/// Only the default mode, on 8 bits and one range.
fn dequantize(ed: &mut Editor, op: Op) -> Option<()> {
    let [input, min, max] = op.operand_array()?;
    let is_plain = op.str_attr(sym!("mode")) == Some("MIN_COMBINED")
        && op.int_attr(sym!("axis")) == Some(-1)
        && !op.flag(sym!("narrow_range"));
    let is_signed = input.ty().element() == types::qint8();
    let b = numeric(ed, op)
        .filter(|_| is_plain && (is_signed || input.ty().element() == types::quint8()))?;
    let level = b.unfolded_cast(input, Type::f32());
    let level = if is_signed { b.add(level, b.scalar(Type::f32(), 128.0)) } else { level };
    let step = b.tf(tf::Div, &[b.sub(max, min), b.scalar(Type::f32(), 255.0)]);
    let real = b.add(b.mul(level, step), min);
    b.finish(&[if op.ty().element() == Type::f32() {
        real
    } else {
        b.unfolded_cast(real, op.ty().element())
    }])
}
