//! Elementwise ops. `tf` broadcasts by itself, so they take their operands from before any
//! broadcast. If all operands were broadcast, so is the result.

use tfmill_dialect_hlo::attrs::case_of;
use tfmill_dialect_hlo::{Family, chlo, mhlo, stable_kind, stablehlo as hlo};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, OpKind, Type, Value, sym};
use tfmill_passes_lowering::build::Build;

#[rustfmt::skip]
const RENAMED: &[(OpKind, OpKind)] = &[
    (hlo::Abs, tf::Abs), (hlo::Add, tf::AddV2), (hlo::And, tf::BitwiseAnd), (hlo::Atan2, tf::Atan2),
    (hlo::BitcastConvert, tf::Bitcast), (hlo::Ceil, tf::Ceil), (hlo::Complex, tf::Complex),
    (hlo::Cosine, tf::Cos), (hlo::Divide, tf::RealDiv), (hlo::Exponential, tf::Exp),
    (hlo::ExponentialMinusOne, tf::Expm1), (hlo::Floor, tf::Floor), (hlo::Imag, tf::Imag),
    (hlo::IsFinite, tf::IsFinite), (hlo::Log, tf::Log), (hlo::LogPlusOne, tf::Log1p),
    (hlo::Logistic, tf::Sigmoid), (hlo::Maximum, tf::Maximum), (hlo::Minimum, tf::Minimum),
    (hlo::Multiply, tf::Mul), (hlo::Negate, tf::Neg), (hlo::Not, tf::Invert), (hlo::Or, tf::BitwiseOr),
    (hlo::Power, tf::Pow), (hlo::Real, tf::Real), (hlo::Remainder, tf::TruncateMod),
    (hlo::RoundNearestEven, tf::Round), (hlo::Rsqrt, tf::Rsqrt), (hlo::Select, tf::SelectV2),
    (hlo::ShiftRightArithmetic, tf::RightShift), (hlo::Sign, tf::Sign), (hlo::Sine, tf::Sin),
    (hlo::Sqrt, tf::Sqrt), (hlo::Subtract, tf::Sub), (hlo::Tan, tf::Tan), (hlo::Tanh, tf::Tanh),
    (hlo::Xor, tf::BitwiseXor), (chlo::Acos, tf::Acos), (chlo::Acosh, tf::Acosh), (chlo::Asin, tf::Asin),
    (chlo::Asinh, tf::Asinh), (chlo::Atan, tf::Atan), (chlo::Atanh, tf::Atanh),
    (chlo::BesselI1e, tf::BesselI1e), (chlo::Conj, tf::Conj), (chlo::Cosh, tf::Cosh),
    (chlo::Digamma, tf::Digamma), (chlo::Erf, tf::Erf), (chlo::ErfInv, tf::Erfinv), (chlo::Erfc, tf::Erfc),
    (chlo::IsInf, tf::IsInf), (chlo::Lgamma, tf::Lgamma), (chlo::Sinh, tf::Sinh), (chlo::Square, tf::Square),
    (chlo::Tan, tf::Tan), (mhlo::Copy, tf::Identity), (mhlo::Erf, tf::Erf),
];

/// A value before its broadcasts, and the shape that they gave it.
pub fn unbroadcast(b: &Build<'_>, mut x: Value) -> (Value, Option<Value>) {
    let splat = x.constant_tensor().filter(|tensor| tensor.is_splat() && tensor.rank() > 0);
    if let Some(scalar) = splat.and_then(|tensor| tensor.splat_to(&[])) {
        return (b.tensor(scalar), Some(b.shape(x)));
    }
    let shape = x.def_of(tf::BroadcastTo).map(|op| op.operand(1));
    while let Some(broadcast) = x.def_of(tf::BroadcastTo) {
        x = broadcast.operand(0);
    }
    (x, shape)
}

pub fn lower(b: &Build<'_>, op: Op) -> Option<Value> {
    let broadcasting = op
        .name()
        .strip_prefix("chlo.broadcast_")
        .filter(|_| !op.has_attr(sym!("broadcast_dimensions")));
    match broadcasting.and_then(|name| OpKind::listed(&format!("stablehlo.{name}"))) {
        Some(kind) => formula(b, op, kind, &op.operands().to_vec()),
        None => lower_as(b, op, stable_kind(op.kind())),
    }
}

/// `op` computes what an op of `kind` does.
pub fn lower_as(b: &Build<'_>, op: Op, kind: OpKind) -> Option<Value> {
    let is_elementwise =
        kind.info().has_tag("elementwise") || matches!(kind, hlo::Clamp | hlo::Select);
    if !is_elementwise {
        return (kind == hlo::BitcastConvert).then(|| formula(b, op, kind, &[op.operand(0)]))?;
    }
    let (operands, shapes): (Vec<Value>, Vec<_>) = op.operands().map(|x| unbroadcast(b, x)).unzip();
    let value = formula(b, op, kind, &operands)?;
    let rank = op.ty().rank();
    let is_whole = |(x, shape): (Value, &Option<Value>)| shape.is_none() && x.ty().rank() == rank;
    let is_known_whole = value.ty() == op.ty() && op.ty().static_shape().is_some();
    Some(match shapes.iter().flatten().next() {
        Some(&shape) if !is_known_whole && !op.operands().zip(&shapes).any(is_whole) => {
            b.typed(b.op(tf::BroadcastTo, &[value, shape]), op.ty())
        }
        _ => value,
    })
}

fn formula(b: &Build<'_>, op: Op, kind: OpKind, x: &[Value]) -> Option<Value> {
    let element = x.last()?.ty().element();
    let result = op.ty().element();
    let renamed = match kind {
        hlo::Convert => return Some(b.cast(x[0], result)),
        hlo::Clamp => return Some(b.tf(tf::Minimum, &[b.tf(tf::Maximum, &[x[1], x[0]]), x[2]])),
        hlo::Compare => return comparison(b, op, x),
        hlo::Cbrt | hlo::RoundNearestAfz => return Some(of_size(b, kind, x[0])),
        hlo::ShiftLeft | hlo::ShiftRightLogical => return logical_shift(b, kind, x[0], x[1]),
        hlo::Abs if element.is_complex() => tf::ComplexAbs,
        hlo::Real if !element.is_complex() => tf::Identity,
        hlo::Imag if !element.is_complex() => tf::ZerosLike,
        hlo::And | hlo::Minimum | hlo::Multiply if element == Type::i1() => tf::LogicalAnd,
        hlo::Add | hlo::Maximum | hlo::Or if element == Type::i1() => tf::LogicalOr,
        hlo::Not if element == Type::i1() => tf::LogicalNot,
        hlo::Xor if element == Type::i1() => tf::NotEqual,
        hlo::Divide if element.is_int() => tf::Div,
        hlo::ShiftRightArithmetic if element.is_unsigned() => return None,
        _ => RENAMED.iter().find(|row| row.0 == Family::Stable.kind(kind))?.1,
    };
    Some(b.infer(b.op(renamed, x), result))
}

fn comparison(b: &Build<'_>, op: Op, x: &[Value]) -> Option<Value> {
    // It differs from the usual order for NaNs and for zeros of either sign.
    (case_of(op, sym!("compare_type")) != Some("TOTALORDER")).then_some(())?;
    let kind = match case_of(op, sym!("comparison_direction"))? {
        "EQ" => tf::Equal,
        "NE" => tf::NotEqual,
        "GE" => tf::GreaterEqual,
        "GT" => tf::Greater,
        "LE" => tf::LessEqual,
        _ => tf::Less,
    };
    let needs_numbers =
        x[0].ty().element() == Type::i1() && !matches!(kind, tf::Equal | tf::NotEqual);
    let [left, right] =
        [x[0], x[1]].map(|side| if needs_numbers { b.cast(side, Type::i32()) } else { side });
    Some(b.compare(kind, left, right))
}

/// An odd function, from what it does to the absolute value.
fn of_size(b: &Build<'_>, kind: OpKind, x: Value) -> Value {
    let size = b.tf(tf::Abs, &[x]);
    let magnitude = if kind == hlo::Cbrt {
        b.tf(tf::Pow, &[size, b.like(x, 1.0 / 3.0)])
    } else {
        let floor = b.tf(tf::Floor, &[size]);
        b.select(b.is_below(b.sub(size, floor), 0.5), floor, b.plus(floor, 1.0))
    };
    b.mul(b.tf(tf::Sign, &[x]), magnitude)
}

/// A shift by the width or more gives zero, where TensorFlow would clamp it.
fn logical_shift(b: &Build<'_>, kind: OpKind, x: Value, count: Value) -> Option<Value> {
    let element = x.ty().element();
    let width = element.bit_width()?;
    let shifted = match kind {
        hlo::ShiftLeft => b.tf(tf::LeftShift, &[x, count]),
        _ if element.is_unsigned() => b.tf(tf::RightShift, &[x, count]),
        _ => {
            let unsigned =
                [x, count].map(|value| b.infer(b.op(tf::Bitcast, &[value]), Type::uint(width)));
            b.infer(b.op(tf::Bitcast, &[b.tf(tf::RightShift, &unsigned)]), element)
        }
    };
    if count
        .constant_ints()
        .is_some_and(|counts| counts.iter().all(|count| (0..width.into()).contains(count)))
    {
        return Some(shifted);
    }
    let is_valid =
        b.compare(tf::Equal, count, b.clamp(count, 0.0, b.like(count, f64::from(width - 1))));
    Some(b.select(is_valid, shifted, b.like(x, 0.0)))
}
