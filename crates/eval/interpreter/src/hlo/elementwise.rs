//! Ops that compute each element from those at the same place.
//!
//! All of them broadcast here, so a region that was written for scalars runs on whole tensors.

use tfmill_dialect_hlo::attrs::case_of;
use tfmill_dialect_hlo::{chlo, mhlo, stable_kind, stablehlo as hlo};
use tfmill_ir::{Attr, DType, Op, OpKind, Tensor, sym};
use tfmill_semantics::{BinaryOp, CompareOp, Prim, UnaryOp};

use super::{list, movement, number, result_dtype};
use crate::math::{Math, apply};
use crate::{Fault, Result};

pub fn is_elementwise(op: Op) -> bool {
    op.info().has_tag("elementwise") || matches!(stable_kind(op.kind()), hlo::Clamp | hlo::Select)
}

pub fn compute(op: Op, x: &[Tensor]) -> Result<Option<Tensor>> {
    let Some(name) = op.name().strip_prefix("chlo.broadcast_") else {
        return formula(op, stable_kind(op.kind()), x);
    };
    let Some(kind) = OpKind::listed(&format!("stablehlo.{name}")) else { return Ok(None) };
    let rank = x.iter().map(Tensor::rank).max().unwrap_or(0);
    let axes = list(op, "broadcast_dimensions");
    let aligned = |x: &Tensor| match x.rank() < rank && x.rank() == axes.len() {
        true => movement::placed(x, &axes, rank),
        false => Ok(x.clone()),
    };
    formula(op, kind, &x.iter().map(aligned).collect::<Result<Vec<_>>>()?)
}

pub fn function(kind: OpKind) -> Option<UnaryOp> {
    Some(match kind {
        hlo::Abs => UnaryOp::Abs,
        hlo::Ceil => UnaryOp::Ceil,
        hlo::Cosine => UnaryOp::Cos,
        hlo::Exponential => UnaryOp::Exp,
        hlo::ExponentialMinusOne => UnaryOp::Expm1,
        hlo::Floor => UnaryOp::Floor,
        hlo::Imag => UnaryOp::Imaginary,
        hlo::IsFinite => UnaryOp::IsFinite,
        hlo::Log => UnaryOp::Log,
        hlo::LogPlusOne => UnaryOp::Log1p,
        hlo::Logistic => UnaryOp::Sigmoid,
        hlo::Negate => UnaryOp::Neg,
        hlo::Not => UnaryOp::Not,
        hlo::Real => UnaryOp::Real,
        hlo::RoundNearestEven => UnaryOp::RoundToEven,
        hlo::Rsqrt => UnaryOp::Rsqrt,
        hlo::Sign => UnaryOp::Sign,
        hlo::Sine => UnaryOp::Sin,
        hlo::Sqrt => UnaryOp::Sqrt,
        hlo::Tan | chlo::Tan => UnaryOp::Tan,
        hlo::Tanh => UnaryOp::Tanh,
        chlo::Acos | mhlo::Acos => UnaryOp::Acos,
        chlo::Acosh | mhlo::Acosh => UnaryOp::Acosh,
        chlo::Asin | mhlo::Asin => UnaryOp::Asin,
        chlo::Asinh | mhlo::Asinh => UnaryOp::Asinh,
        chlo::Atan => UnaryOp::Atan,
        chlo::Atanh | mhlo::Atanh => UnaryOp::Atanh,
        chlo::Conj => UnaryOp::Conjugate,
        chlo::Cosh | mhlo::Cosh => UnaryOp::Cosh,
        chlo::Erf | mhlo::Erf => UnaryOp::Erf,
        chlo::Erfc => UnaryOp::Erfc,
        chlo::IsInf => UnaryOp::IsInf,
        chlo::Lgamma => UnaryOp::Lgamma,
        chlo::Sinh | mhlo::Sinh => UnaryOp::Sinh,
        chlo::Square => UnaryOp::Square,
        _ => return None,
    })
}

fn operator(kind: OpKind, dtype: DType) -> Option<BinaryOp> {
    let is_logical = dtype == DType::Bool;
    Some(match kind {
        hlo::Add | hlo::Maximum if is_logical => BinaryOp::Or,
        hlo::Multiply | hlo::Minimum if is_logical => BinaryOp::And,
        hlo::Add => BinaryOp::Add,
        hlo::And => BinaryOp::And,
        hlo::Atan2 => BinaryOp::Atan2,
        hlo::Complex => BinaryOp::Complex,
        hlo::Divide => BinaryOp::Div,
        hlo::Maximum => BinaryOp::Max,
        hlo::Minimum => BinaryOp::Min,
        hlo::Multiply => BinaryOp::Mul,
        hlo::Or => BinaryOp::Or,
        hlo::Power => BinaryOp::Pow,
        hlo::Remainder => BinaryOp::Rem,
        hlo::Subtract => BinaryOp::Sub,
        hlo::Xor => BinaryOp::Xor,
        _ => return None,
    })
}

fn formula(op: Op, kind: OpKind, x: &[Tensor]) -> Result<Option<Tensor>> {
    let Some(dtype) = x.first().map(Tensor::dtype) else { return Ok(None) };
    let width = 8 * dtype.size() as u32;
    Ok(Some(match (kind, x) {
        (hlo::Real, [x]) if !dtype.is_complex() => x.clone(),
        (hlo::Imag, [x]) if !dtype.is_complex() => x.map(UnaryOp::Zero)?,
        (_, [x]) if let Some(function) = function(kind) => x.map(function)?,
        (_, [x, y]) if let Some(operator) = operator(kind, dtype) => x.with(operator, y)?,
        (hlo::Convert | hlo::UniformQuantize | hlo::UniformDequantize, [x]) => {
            x.cast(result_dtype(op)?)?
        }
        (hlo::BitcastConvert, [x]) => bitcast(x, result_dtype(op)?)?,
        (hlo::Select, [test, x, y]) => apply(Prim::Select, [test, x, y])?,
        (hlo::Clamp, [low, x, high]) => x.with(BinaryOp::Max, low)?.with(BinaryOp::Min, high)?,
        (hlo::Compare, [x, y]) => compare(op, x, y)?,
        (hlo::Cbrt, [x]) => each_float(x, f64::cbrt)?,
        (hlo::RoundNearestAfz, [x]) => each_float(x, f64::round)?,
        (hlo::ReducePrecision, [x]) => {
            let bits = ["exponent_bits", "mantissa_bits"].map(|name| number(op, name));
            each_float(x, |x| narrowed(x, bits[0], bits[1]))?
        }
        (chlo::IsPosInf, [x]) => x.compared(CompareOp::Equal, &x.number(f64::INFINITY)?)?,
        (chlo::IsNegInf, [x]) => x.compared(CompareOp::Equal, &x.number(f64::NEG_INFINITY)?)?,
        (chlo::ConstantLike, [x]) => {
            let value = op.attr(sym!("value"));
            let value =
                value.and_then(Attr::as_float).or(value.and_then(Attr::as_int).map(|x| x as f64));
            crate::math::filled(result_dtype(op)?, x.shape(), value.ok_or_else(Fault::unknown_op)?)?
        }
        (hlo::Popcnt, [x]) => each_word(x, x, |x, _| x.count_ones().into())?,
        (hlo::CountLeadingZeros, [x]) => {
            each_word(x, x, |x, _| (x.leading_zeros() + width - 64).into())?
        }
        (hlo::ShiftLeft, [x, by]) => each_word(x, by, |x, by| if by < 64 { x << by } else { 0 })?,
        (hlo::ShiftRightLogical, [x, by]) => {
            each_word(x, by, |x, by| if by < 64 { x >> by } else { 0 })?
        }
        (hlo::ShiftRightArithmetic, [x, by]) => each_word(x, by, |x, by| {
            let signed = (x << (64 - width)) as i64 >> (64 - width);
            (signed >> by.min(63)) as u64
        })?,
        _ => return Ok(None),
    }))
}

fn bitcast(x: &Tensor, to: DType) -> Result<Tensor> {
    apply(Prim::Bitcast { from: x.dtype(), to }, [x])
}

fn each_float(x: &Tensor, function: impl Fn(f64) -> f64) -> Result<Tensor> {
    Ok(Tensor::from_floats(x.dtype(), x.shape(), x.floats()?.into_iter().map(function)))
}

/// `function` sees the bits of each pair, extended with zeros. Its result is cut to size.
fn each_word(x: &Tensor, y: &Tensor, function: impl Fn(u64, u64) -> u64) -> Result<Tensor> {
    let both = x.with(BinaryOp::Or, y)?;
    let words = |x: &Tensor| {
        let word =
            |bytes: &[u8]| bytes.iter().rev().fold(0, |all, &byte| all << 8 | u64::from(byte));
        Ok::<_, Fault>(Vec::from_iter(x.broadcast(both.shape())?.elements().map(word)))
    };
    let results = words(x)?.into_iter().zip(words(y)?).map(|(x, y)| function(x, y) as i64);
    Ok(Tensor::from_ints(x.dtype(), both.shape(), results))
}

/// Rounds to a float format with no subnormal numbers.
fn narrowed(x: f64, exponent_bits: i64, mantissa_bits: i64) -> f64 {
    if !x.is_normal() {
        return x;
    }
    let exponent_of = |x: f64| (x.to_bits() >> 52 & 0x7ff) as i64 - 1023;
    let step = ((exponent_of(x) - mantissa_bits.clamp(0, 52)) as f64).exp2();
    let rounded = (x / step).round_ties_even() * step;
    let largest = (1 << (exponent_bits.clamp(1, 11) - 1)) - 1;
    match exponent_of(rounded) {
        exponent if exponent > largest => f64::INFINITY.copysign(x),
        exponent if exponent <= -largest => 0f64.copysign(x),
        _ => rounded,
    }
}

fn compare(op: Op, x: &Tensor, y: &Tensor) -> Result<Tensor> {
    let direction = match case_of(op, sym!("comparison_direction")) {
        Some("EQ") => CompareOp::Equal,
        Some("NE") => CompareOp::NotEqual,
        Some("GE") => CompareOp::GreaterEqual,
        Some("GT") => CompareOp::Greater,
        Some("LE") => CompareOp::LessEqual,
        _ => CompareOp::Less,
    };
    let is_total = case_of(op, sym!("compare_type")) == Some("TOTALORDER");
    let key = |x: &Tensor| match x.dtype() {
        DType::Bool => x.cast(DType::I32),
        // With all but the sign of a negative float flipped, its bits are in order.
        dtype if dtype.is_float() && is_total => {
            let bits = x.floats()?.into_iter().map(|x| x.to_bits() as i64);
            Ok(Tensor::from_vec(x.shape(), Vec::from_iter(bits.map(|x| x ^ (x >> 63 & i64::MAX)))))
        }
        _ => Ok(x.clone()),
    };
    key(x)?.compared(direction, &key(y)?)
}
