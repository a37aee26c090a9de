//! Elementwise ops, with their broadcasts spelled out.

use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, OpKind, Type, Value, sym};

use super::{Hlo, Table};

#[rustfmt::skip]
pub const RENAMED: &[(OpKind, OpKind)] = &[
    (tf::Abs, hlo::Abs), (tf::Add, hlo::Add), (tf::AddV2, hlo::Add), (tf::Atan2, hlo::Atan2),
    (tf::BitwiseAnd, hlo::And), (tf::BitwiseOr, hlo::Or), (tf::BitwiseXor, hlo::Xor), (tf::Ceil, hlo::Ceil),
    (tf::Complex, hlo::Complex), (tf::ComplexAbs, hlo::Abs), (tf::Cos, hlo::Cosine), (tf::Div, hlo::Divide),
    (tf::Exp, hlo::Exponential), (tf::Expm1, hlo::ExponentialMinusOne), (tf::Floor, hlo::Floor),
    (tf::Imag, hlo::Imag), (tf::Invert, hlo::Not), (tf::IsFinite, hlo::IsFinite), (tf::Log, hlo::Log),
    (tf::Log1p, hlo::LogPlusOne), (tf::LogicalAnd, hlo::And), (tf::LogicalNot, hlo::Not),
    (tf::LogicalOr, hlo::Or), (tf::Maximum, hlo::Maximum), (tf::Minimum, hlo::Minimum),
    (tf::Mod, hlo::Remainder), (tf::Mul, hlo::Multiply), (tf::Neg, hlo::Negate), (tf::Pow, hlo::Power),
    (tf::Real, hlo::Real), (tf::RealDiv, hlo::Divide), (tf::Rsqrt, hlo::Rsqrt), (tf::SelectV2, hlo::Select),
    (tf::Sigmoid, hlo::Logistic), (tf::Sign, hlo::Sign), (tf::Sin, hlo::Sine), (tf::Sqrt, hlo::Sqrt),
    (tf::Sub, hlo::Subtract), (tf::Tanh, hlo::Tanh), (tf::TruncateMod, hlo::Remainder),
];

const COMPARISONS: [(OpKind, &str); 6] = [
    (tf::Equal, "EQ"),
    (tf::NotEqual, "NE"),
    (tf::Greater, "GT"),
    (tf::GreaterEqual, "GE"),
    (tf::Less, "LT"),
    (tf::LessEqual, "LE"),
];

pub const TABLE: Table = &[
    (&[tf::Const], |h, op| {
        Some(vec![h.constant(op.attr(sym!("value")).filter(|value| value.as_tensor().is_some())?)])
    }),
    (&[tf::Identity, tf::IdentityN], |_, op| Some(op.operands().to_vec())),
    (&[tf::Cast], cast),
    (&[tf::Bitcast], |h, op| {
        op.ty()
            .rank()
            .map(|_| vec![h.typed(h.new_op(hlo::BitcastConvert, &[op.operand(0)]), op.ty())])
    }),
    (
        &[tf::Equal, tf::NotEqual, tf::Greater, tf::GreaterEqual, tf::Less, tf::LessEqual],
        comparison,
    ),
    (&[tf::LeftShift, tf::RightShift], shift),
    (&[tf::Rint, tf::Round], |h, op| {
        let x = op.operand(0);
        Some(vec![if x.ty().element().is_float() { h.op(hlo::RoundNearestEven, &[x]) } else { x }])
    }),
];

fn broadcast_operands(h: &Hlo<'_>, op: Op) -> Vec<Value> {
    if op.operand_count() == 1 {
        return op.operands().to_vec();
    }
    let sizes = h.broadcast_sizes(&op.operands().map(|x| h.sizes_of(x)).collect::<Vec<_>>());
    op.operands().map(|x| h.broadcast(x, &sizes)).collect()
}

pub fn renamed(h: &Hlo<'_>, op: Op) -> Option<Value> {
    let kind = RENAMED.iter().find(|row| row.0 == op.kind())?.1;
    let mut operands = broadcast_operands(h, op);
    if kind == hlo::Abs && op.ty().element().is_unsigned() {
        return operands.pop();
    }
    Some(h.map(h.new_op(kind, &operands), op.ty().element()))
}

fn cast(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    (!op.flag(sym!("Truncate"))).then(|| vec![h.convert(op.operand(0), op.ty().element())])
}

fn comparison(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    let direction = COMPARISONS.iter().find(|row| row.0 == op.kind())?.1;
    let [x, y] = broadcast_operands(h, op)[..] else { return None };
    (op.bool_attr(sym!("incompatible_shape_error")) != Some(false))
        .then(|| vec![h.compare(direction, x, y)])
}

/// TensorFlow clamps the count to the width.
fn shift(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    let [x, count] = broadcast_operands(h, op)[..] else { return None };
    let element: Type = x.ty().element();
    let bounds = [0, element.bit_width()? - 1].map(|bound| h.scalar(element, bound.into()));
    let count = h.infer(h.new_op(hlo::Clamp, &[bounds[0], count, bounds[1]]), element);
    let kind = match op.kind() {
        tf::LeftShift => hlo::ShiftLeft,
        _ if element.is_unsigned() => hlo::ShiftRightLogical,
        _ => hlo::ShiftRightArithmetic,
    };
    Some(vec![h.op(kind, &[x, count])])
}
