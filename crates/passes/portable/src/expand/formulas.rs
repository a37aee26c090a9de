//! Activations, normalizations and arithmetic.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Type, Value, sym};
use tfmill_passes_lowering::build::Build;

use super::Table;

pub const TABLE: Table = &[
    (tf::AddN, |b, op| Some(vec![op.operands().reduce(|sum, term| b.add(sum, term))?])),
    (tf::Angle, |b, op| {
        Some(vec![
            b.tf(
                tf::Atan2,
                &[tf::Imag, tf::Real]
                    .map(|part| b.infer(b.op(part, &[op.operand(0)]), op.ty().element())),
            ),
        ])
    }),
    (tf::BiasAdd, |b, op| Some(vec![b.add(op.operand(0), per_channel(b, op, op.operand(1)))])),
    (tf::Bucketize, bucketize),
    (tf::Conj, conjugate),
    (tf::Elu, |b, op| unary(op, |x| b.select(b.is_below(x, 0.0), b.tf(tf::Expm1, &[x]), x))),
    (tf::FloorDiv, floor_division),
    (tf::FloorMod, |b, op| {
        let (remainder, is_off) = truncated(b, op);
        Some(vec![b.select(is_off, b.add(remainder, op.operand(1)), remainder)])
    }),
    (tf::FusedBatchNormV3, batch_norm),
    (tf::LRN, local_response),
    (tf::LeakyRelu, |b, op| {
        let alpha = op.float_attr(sym!("alpha"))?;
        unary(op, |x| b.select(b.is_below(x, 0.0), b.times(x, alpha), x))
    }),
    (tf::LogSoftmax, |b, op| unary(op, |x| softmax(b, x, true))),
    (tf::Mean, mean),
    (tf::Reciprocal, |b, op| unary(op, |x| b.tf(tf::Div, &[b.like(x, 1.0), x]))),
    (tf::Relu, |b, op| unary(op, |x| b.at_least(x, 0.0))),
    (tf::Relu6, |b, op| unary(op, |x| b.clamp(x, 0.0, b.like(x, 6.0)))),
    (tf::Select, |b, op| {
        let [condition, x, y] = op.operand_array()?;
        let trailing = x
            .ty()
            .rank()?
            .checked_sub(condition.ty().rank()?.max(1))
            .filter(|_| condition.ty().rank() == Some(1));
        Some(vec![b.select(b.with_unit_axes(condition, trailing.unwrap_or(0)), x, y)])
    }),
    (tf::Softmax, |b, op| unary(op, |x| softmax(b, x, false))),
    (tf::Softsign, |b, op| unary(op, |x| b.div(x, b.plus(b.tf(tf::Abs, &[x]), 1.0)))),
    (tf::Square, |b, op| unary(op, |x| b.mul(x, x))),
    (tf::SquaredDifference, |b, op| {
        let difference =
            Some(b.sub(op.operand(0), op.operand(1))).filter(|x| !x.ty().element().is_complex())?;
        Some(vec![b.mul(difference, difference)])
    }),
];

fn unary(op: Op, formula: impl FnOnce(Value) -> Value) -> Option<Vec<Value>> {
    Some(vec![formula(op.operand(0))])
}

fn is_channels_first(op: Op) -> bool {
    op.str_attr(sym!("data_format")).is_some_and(|format| format.starts_with("NC"))
}

fn per_channel(b: &Build<'_>, op: Op, row: Value) -> Value {
    let rank = op.operand(0).ty().rank().unwrap_or(0);
    b.with_unit_axes(row, if is_channels_first(op) { rank.saturating_sub(2) } else { 0 })
}

fn conjugate(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let tfmill_ir::TypeKind::Complex(element) = *op.ty().element().kind() else { return None };
    let [real, imaginary] =
        [tf::Real, tf::Imag].map(|part| b.infer(b.op(part, &[op.operand(0)]), element));
    Some(vec![b.typed(b.op(tf::Complex, &[real, b.tf(tf::Neg, &[imaginary])]), op.ty())])
}

/// The remainder with the sign of the dividend, and whether that differs from the floored one.
fn truncated(b: &Build<'_>, op: Op) -> (Value, Value) {
    let (divisor, remainder) = (op.operand(1), b.tf(tf::TruncateMod, &op.operands().to_vec()));
    let signs_differ =
        b.compare(tf::NotEqual, b.is_below(remainder, 0.0), b.is_below(divisor, 0.0));
    (
        remainder,
        b.tf(
            tf::LogicalAnd,
            &[b.compare(tf::NotEqual, remainder, b.like(divisor, 0.0)), signs_differ],
        ),
    )
}

fn floor_division(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let quotient = b.tf(tf::Div, &op.operands().to_vec());
    Some(vec![match op.ty().element().is_float() {
        true => b.tf(tf::Floor, &[quotient]),
        false => b.select(truncated(b, op).1, b.sub(quotient, b.like(quotient, 1.0)), quotient),
    }])
}

/// At least 32 bits of the same kind of number.
fn wide(element: Type) -> Type {
    match element.bit_width() {
        Some(..32) if element.is_float() => Type::f32(),
        Some(..64) if element.is_int() => Type::i64(),
        _ => element,
    }
}

fn softmax(b: &Build<'_>, given: Value, is_logarithm: bool) -> Value {
    let x = b.cast(given, wide(given.ty().element()));
    let shifted = b.sub(x, b.reduce(tf::Max, x, -1, true));
    let powers = b.tf(tf::Exp, &[shifted]);
    let sum = b.reduce(tf::Sum, powers, -1, true);
    let y = if is_logarithm { b.sub(shifted, b.tf(tf::Log, &[sum])) } else { b.div(powers, sum) };
    b.cast(y, given.ty().element())
}

fn mean(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let [x, axes] = op.operand_array()?;
    let rank = x.ty().rank()? as i64;
    let named = axes.constant_ints()?;
    let reduced = (0..rank).filter(|axis| named.contains(axis) || named.contains(&(axis - rank)));
    let count = b.product(reduced.map(|axis| b.size(x, axis as usize)));
    let element = wide(x.ty().element());
    let sum = b.infer(b.op(tf::Sum, &[b.cast(x, element), axes]).attrs(op.attrs()), element);
    Some(vec![b.cast(b.tf(tf::Div, &[sum, b.cast(count, element)]), x.ty().element())])
}

/// The results after the first are for training, and must be unused.
fn batch_norm(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let [given, scale, offset, mut mean, mut variance] = op.operand_array()?;
    op.results().skip(1).all(Value::is_unused).then_some(())?;
    let x = b.cast(given, scale.ty().element());
    if op.flag(sym!("is_training")) {
        let rank = x.ty().rank()? as i64;
        let channels = if is_channels_first(op) { 1 } else { rank - 1 };
        let axes = b.ints(&Vec::from_iter((0..rank).filter(|&axis| axis != channels)));
        mean = b.tf(tf::Mean, &[x, axes]);
        variance =
            b.tf(tf::Mean, &[b.tf(tf::SquaredDifference, &[x, per_channel(b, op, mean)]), axes]);
    }
    let scale = b.mul(scale, b.tf(tf::Rsqrt, &[b.plus(variance, op.float_attr(sym!("epsilon"))?)]));
    let [scale, shift] =
        [scale, b.sub(offset, b.mul(mean, scale))].map(|row| per_channel(b, op, row));
    let y = b.cast(b.add(b.mul(x, scale), shift), given.ty().element());
    Some([y].into_iter().chain(vec![mean; op.result_count() - 1]).collect())
}

fn local_response(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let x = Some(op.operand(0)).filter(|x| x.ty().rank() == Some(4))?;
    let number = |name: &str| op.float_attr(name.into());
    let channels = b.range(b.size(x, 3));
    let distance = b.tf(tf::Abs, &[b.sub(channels, b.expand_dims(channels, 1))]);
    let is_near = b.compare(tf::LessEqual, distance, b.int(op.int_attr(sym!("depth_radius"))?));
    let energy = b.tf(tf::BatchMatMulV2, &[b.mul(x, x), b.cast(is_near, x.ty().element())]);
    let base = b.plus(b.times(energy, number("alpha")?), number("bias")?);
    Some(vec![b.mul(x, b.tf(tf::Pow, &[base, b.like(x, -number("beta")?)]))])
}

fn bucketize(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let bounds =
        op.attr(sym!("boundaries"))?.as_array()?.iter().map(|bound| Some(bound.as_float()? as f32));
    let bounds = b.tensor(tfmill_ir::Tensor::vector(&bounds.collect::<Option<Vec<f32>>>()?));
    let x = op.operand(0);
    let element = if x.ty().element() == Type::f64() { Type::f64() } else { Type::f32() };
    let is_passed =
        b.compare(tf::GreaterEqual, b.expand_dims(b.cast(x, element), -1), b.cast(bounds, element));
    Some(vec![b.reduce(tf::Sum, b.cast(is_passed, Type::i32()), -1, false)])
}
