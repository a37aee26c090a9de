//! Elementwise ops: those that a target has under another name, and formulas for the rest.

use tfmill_dialect_hlo::{chlo, mhlo};
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Op, OpKind, Type, Value, sym};

use super::Emit;
use super::emit::{Pair, scalar};
use crate::axes::are_trailing;
use crate::formula::direction_of;

pub const ADD: Pair = (tfl::Add, tf::AddV2);
pub const AND: Pair = (tfl::LogicalAnd, tf::LogicalAnd);
pub const MAXIMUM: Pair = (tfl::Maximum, tf::Maximum);
pub const MINIMUM: Pair = (tfl::Minimum, tf::Minimum);
pub const MULTIPLY: Pair = (tfl::Mul, tf::Mul);
pub const OR: Pair = (tfl::LogicalOr, tf::LogicalOr);
const LESS: Pair = (tfl::Less, tf::Less);
const NEGATE: Pair = (tfl::Neg, tf::Neg);
const NOT_EQUAL: Pair = (tfl::NotEqual, tf::NotEqual);
const SELECT: Pair = (tfl::Select, tf::Select);
const SHIFT_RIGHT: Pair = (tfl::RightShift, tf::RightShift);
const SUBTRACT: Pair = (tfl::Sub, tf::Sub);
const XOR: Pair = (tfl::BitwiseXor, tf::BitwiseXor);

#[rustfmt::skip]
const IN_BOTH: &[(OpKind, Pair)] = &[
    (mhlo::Abs, (tfl::Abs, tf::Abs)), (mhlo::Add, ADD), (mhlo::Atan2, (tfl::Atan2, tf::Atan2)),
    (mhlo::BitcastConvert, (tfl::Bitcast, tf::Bitcast)), (mhlo::Ceil, (tfl::Ceil, tf::Ceil)),
    (mhlo::Convert, (tfl::Cast, tf::Cast)), (mhlo::Cosine, (tfl::Cos, tf::Cos)),
    (mhlo::Divide, (tfl::Div, tf::Div)), (mhlo::Exponential, (tfl::Exp, tf::Exp)),
    (mhlo::Floor, (tfl::Floor, tf::Floor)), (mhlo::Log, (tfl::Log, tf::Log)),
    (mhlo::Logistic, (tfl::Logistic, tf::Sigmoid)), (mhlo::Maximum, MAXIMUM),
    (mhlo::Minimum, MINIMUM), (mhlo::Multiply, MULTIPLY), (mhlo::Negate, NEGATE),
    (mhlo::Power, (tfl::Pow, tf::Pow)), (mhlo::RoundNearestEven, (tfl::Round, tf::Round)),
    (mhlo::Rsqrt, (tfl::Rsqrt, tf::Rsqrt)), (mhlo::Select, SELECT),
    (mhlo::ShiftRightArithmetic, SHIFT_RIGHT), (mhlo::ShiftRightLogical, SHIFT_RIGHT),
    (mhlo::Sign, (tfl::Sign, tf::Sign)), (mhlo::Sine, (tfl::Sin, tf::Sin)),
    (mhlo::Sqrt, (tfl::Sqrt, tf::Sqrt)), (mhlo::Subtract, SUBTRACT),
    (mhlo::Tanh, (tfl::Tanh, tf::Tanh)), (mhlo::Xor, XOR),
];

#[rustfmt::skip]
const IN_TF: &[(OpKind, OpKind)] = &[
    (mhlo::And, tf::BitwiseAnd), (mhlo::Complex, tf::Complex), (mhlo::ExponentialMinusOne, tf::Expm1),
    (mhlo::IsFinite, tf::IsFinite), (mhlo::LogPlusOne, tf::Log1p), (mhlo::Or, tf::BitwiseOr),
    (mhlo::Remainder, tf::Mod), (mhlo::ShiftLeft, tf::LeftShift),
];

#[rustfmt::skip]
const COMPARISONS: &[(&str, Pair)] = &[
    ("EQ", (tfl::Equal, tf::Equal)), ("NE", NOT_EQUAL),
    ("GE", (tfl::GreaterEqual, tf::GreaterEqual)), ("GT", (tfl::Greater, tf::Greater)),
    ("LE", (tfl::LessEqual, tf::LessEqual)), ("LT", LESS),
];

/// These take an operand from before its broadcast.
#[rustfmt::skip]
const BROADCASTING: &[OpKind] = &[
    tfl::Add, tfl::Div, tfl::Maximum, tfl::Minimum, tfl::Mul, tfl::Pow, tfl::Sub,
    tf::AddV2, tf::Atan2, tf::BitwiseAnd, tf::BitwiseOr, tf::BitwiseXor, tf::Div, tf::Equal,
    tf::Greater, tf::GreaterEqual, tf::LeftShift, tf::Less, tf::LessEqual, tf::Maximum, tf::Minimum,
    tf::Mul, tf::NotEqual, tf::Pow, tf::Select, tf::Sub,
];

pub fn lower(e: &Emit<'_>, op: Op) -> Option<Value> {
    let kind = computed_kind(op).filter(|_| op.result_count() == 1)?;
    let mut operands = op.operands().to_vec();
    let element = operands.last()?.ty().element();
    if let Some(formula) = formula_for(e, op, kind, element) {
        return formula(e, op);
    }
    let mut new_kind = renamed(e, op, kind, element)?;
    let may_shrink = op.kind() == kind && BROADCASTING.contains(&new_kind);
    let has_shrunk = may_shrink && skip_a_broadcast(e, kind, &mut operands);
    if has_shrunk && kind == mhlo::Select {
        new_kind = tf::SelectV2;
    }
    Some(e.typed(e.op(new_kind, &operands), op.ty()))
}

/// The `mhlo` op that `op` is, or that it is but for broadcasting as NumPy does.
fn computed_kind(op: Op) -> Option<OpKind> {
    let Some(name) = op.name().strip_prefix("chlo.broadcast_") else { return Some(op.kind()) };
    let rank = op.ty().rank()?;
    let is_usual =
        op.ints_attr(sym!("broadcast_dimensions")).is_none_or(|axes| are_trailing(&axes, rank));
    let is_wanted = !matches!(op.kind(), chlo::BroadcastComplex | chlo::BroadcastSelect);
    OpKind::listed(&format!("mhlo.{name}")).filter(|_| is_usual && is_wanted)
}

fn renamed(e: &Emit<'_>, op: Op, kind: OpKind, element: Type) -> Option<OpKind> {
    let moves_bits = matches!(kind, mhlo::BitcastConvert | mhlo::Convert | mhlo::Select);
    let pair = match kind {
        mhlo::Compare => {
            let direction = direction_of(op)?;
            COMPARISONS.iter().find(|row| row.0 == direction)?.1
        }
        mhlo::And if element == Type::i1() => AND,
        mhlo::Or if element == Type::i1() => OR,
        mhlo::Not if element == Type::i1() => (tfl::LogicalNot, tf::LogicalNot),
        _ if element == Type::i1() && !moves_bits => return None,

        mhlo::Abs if element.is_complex() => (tfl::ComplexAbs, tf::ComplexAbs),
        mhlo::Imag if element.is_complex() => return e.is_lite().then_some(tfl::Imag),
        mhlo::Real if element.is_complex() => return e.is_lite().then_some(tfl::Real),
        _ if element.is_complex() && op.operand_count() == 1 && e.is_lite() => return None,

        mhlo::Add if e.is_lite() && element == Type::uint(32) => return None,
        mhlo::ShiftRightArithmetic if element.is_unsigned() => return None,
        _ => match IN_BOTH.iter().find(|row| row.0 == kind) {
            Some(row) => row.1,
            None => return IN_TF.iter().find(|row| row.0 == kind && !e.is_lite()).map(|row| row.1),
        },
    };
    Some(e.choose(pair))
}

/// Only one operand may shrink, since another must keep the shape of the result.
fn skip_a_broadcast(e: &Emit<'_>, kind: OpKind, operands: &mut [Value]) -> bool {
    let skip = |operand: &mut Value| {
        let broadcast = operand.def_of(mhlo::BroadcastInDim)?;
        let places = broadcast.ints_attr(sym!("broadcast_dimensions"))?;
        are_trailing(&places, operand.ty().rank()?).then(|| *operand = broadcast.operand(0))
    };
    let order: &[usize] = match kind {
        mhlo::Compare => &[1, 0],
        mhlo::Select => &[1, 2, 0],
        _ => e.choose((&[1, 0], &[0, 1])),
    };
    order.iter().any(|&index| skip(&mut operands[index]).is_some())
}

type Formula = fn(&Emit<'_>, Op) -> Option<Value>;

fn formula_for(e: &Emit<'_>, op: Op, kind: OpKind, element: Type) -> Option<Formula> {
    let is_lite_f32 = e.is_lite() && element == Type::f32();
    Some(match kind {
        mhlo::Cbrt if is_lite_f32 => cube_root,
        mhlo::Clamp => clamp,
        mhlo::ExponentialMinusOne if is_lite_f32 => exponential_minus_one,
        mhlo::Floor if !e.is_lite() && quotient(op).is_some() => floor_of_quotient,
        mhlo::IsFinite if is_lite_f32 => is_finite,
        mhlo::LogPlusOne if is_lite_f32 => log_plus_one,
        mhlo::Not if element != Type::i1() => invert,
        mhlo::Popcnt if !e.is_lite() => count_ones,
        mhlo::Remainder if e.is_lite() => remainder,
        mhlo::ShiftRightLogical if !element.is_unsigned() => logical_shift,
        _ => return None,
    })
}

fn compare(e: &Emit<'_>, kinds: Pair, operands: &[Value]) -> Value {
    e.apply(kinds, operands, operands[0].ty().with_element(Type::i1()))
}

fn clamp(e: &Emit<'_>, op: Op) -> Option<Value> {
    let [low, x, high] = op.operand_array()?;
    Some(e.apply(MAXIMUM, &[e.apply(MINIMUM, &[x, high], op.ty()), low], op.ty()))
}

fn quotient(floor: Op) -> Option<Op> {
    floor.operand(0).def().filter(|&op| computed_kind(op) == Some(mhlo::Divide))
}

fn floor_of_quotient(e: &Emit<'_>, op: Op) -> Option<Value> {
    Some(e.typed(e.op(tf::FloorDiv, &quotient(op)?.operands().to_vec()), op.ty()))
}

fn invert(e: &Emit<'_>, op: Op) -> Option<Value> {
    let element = op.ty().element();
    (element.bit_width()? <= 32 || !e.is_lite()).then_some(())?;
    Some(e.apply(XOR, &[op.operand(0), e.constant(scalar(element, -1))], op.ty()))
}

fn count_ones(e: &Emit<'_>, op: Op) -> Option<Value> {
    let count =
        e.typed(e.op(tf::PopulationCount, &[op.operand(0)]), op.ty().with_element(Type::uint(8)));
    Some(e.cast_if_needed(count, op.ty().element()))
}

fn exponential_minus_one(e: &Emit<'_>, op: Op) -> Option<Value> {
    let power = e.typed(e.op(tfl::Exp, &[op.operand(0)]), op.ty());
    Some(e.apply(SUBTRACT, &[power, e.number(op.ty(), 1.0)?], op.ty()))
}

fn log_plus_one(e: &Emit<'_>, op: Op) -> Option<Value> {
    let sum = e.apply(ADD, &[op.operand(0), e.number(op.ty(), 1.0)?], op.ty());
    Some(e.typed(e.op(tfl::Log, &[sum]), op.ty()))
}

/// `x - x` is zero for just the finite numbers.
fn is_finite(e: &Emit<'_>, op: Op) -> Option<Value> {
    let x = op.operand(0);
    let difference = e.apply(SUBTRACT, &[x, x], x.ty());
    Some(e.typed(e.op(tfl::Equal, &[difference, e.number(x.ty(), 0.0)?]), op.ty()))
}

/// A power of a negative number is NaN, so those are mirrored.
fn cube_root(e: &Emit<'_>, op: Op) -> Option<Value> {
    let (x, ty) = (op.operand(0), op.ty());
    let third =
        e.typed(e.op(tfl::Div, &[e.number(ty, 1.0)?, e.number(ty, 3.0)?]), ty.with_shape(&[]));
    let root = |x| e.typed(e.op(tfl::Pow, &[x, third]), ty);
    let negate = |x| e.apply(NEGATE, &[x], ty);
    let (direct, mirrored) = (root(x), negate(root(negate(x))));
    Some(e.apply(SELECT, &[compare(e, LESS, &[x, e.number(ty, 0.0)?]), mirrored, direct], ty))
}

/// `floor_mod` gives the sign of the divisor, where that of the dividend is wanted.
fn remainder(e: &Emit<'_>, op: Op) -> Option<Value> {
    let ([x, y], ty) = (op.operand_array()?, op.ty());
    let modulo = |y| e.typed(e.op(tfl::FloorMod, &[x, y]), ty);
    let floored = modulo(y);
    if ty.element().is_unsigned() {
        return Some(floored);
    }
    let zero = e.number(ty, 0.0)?;
    let signs_differ = compare(e, NOT_EQUAL, &[x, y].map(|side| compare(e, LESS, &[side, zero])));
    let is_wrong = compare(e, AND, &[signs_differ, compare(e, NOT_EQUAL, &[floored, zero])]);
    // A subtraction of floats would round, and a negation of integers may overflow.
    let corrected = match ty.element().is_float() {
        true => modulo(e.apply(NEGATE, &[y], y.ty())),
        false => e.apply(SUBTRACT, &[floored, y], ty),
    };
    Some(e.apply(SELECT, &[is_wrong, corrected, floored], ty))
}

/// The targets shift signed numbers arithmetically, so the copies of the sign are cleared again.
fn logical_shift(e: &Emit<'_>, op: Op) -> Option<Value> {
    let ([x, count], ty) = (op.operand_array()?, op.ty());
    let shifted = e.apply(SHIFT_RIGHT, &[x, count], ty);
    let zero = e.number(ty, 0.0)?;
    let sign_bit = e.constant(scalar(ty.element(), -1 << (ty.element().bit_width()? - 1)));
    let one_less = e.apply(SUBTRACT, &[count, e.number(ty, 1.0)?], count.ty());
    let copies = e.apply(SHIFT_RIGHT, &[sign_bit, one_less], count.ty());
    let conditions = [compare(e, LESS, &[x, zero]), compare(e, NOT_EQUAL, &[count, zero])];
    let has_copies = e.apply(AND, &conditions, ty.with_element(Type::i1()));
    Some(e.apply(SELECT, &[has_copies, e.apply(XOR, &[shifted, copies], ty), shifted], ty))
}
