//! Finds the functions that have a builtin of their own, spelled out in simpler ops.

use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Editor, Op, Rule, Type, Value, rule, sym};
use tfmill_semantics::{Prim, UnaryOp, evaluate};

use crate::build::Build;
use crate::matching::*;
use crate::weights::{floats, is_near};

pub static RULES: &[Rule] = &[
    rule(tfl::Add, prelu).benefit(5),
    rule(tfl::Div, l2_normalization).benefit(5),
    rule(tfl::Div, logistic).benefit(5),
    rule(tfl::Div, softmax).benefit(5),
    rule(tfl::Maximum, clamp).benefit(3),
    rule(tfl::Maximum, leaky_maximum).benefit(3),
    rule(tfl::Maximum, relu),
    rule(tfl::Minimum, clamp).benefit(3),
    rule(tfl::Mul, hard_swish).benefit(5),
    rule(tfl::Mul, l2_normalization).benefit(5),
    rule(tfl::Relu, clamp).benefit(3),
    rule(tfl::Select, elu),
    rule(tfl::Select, leaky_select),
    rule(tfl::SelectV2, elu),
    rule(tfl::SelectV2, leaky_select),
    rule(tfl::Sub, log_softmax).benefit(5),
];

fn is_float(op: Op) -> Option<()> {
    (op.ty().element() == Type::f32() && tfl::has_no_activation(op)).then_some(())
}

fn relu(ed: &mut Editor, op: Op) -> Option<()> {
    let is_narrow_float = op.ty().element().is_float() && op.ty().element() != Type::f64();
    become_op(ed, op, tfl::Relu, &[beside(op, 0.0).filter(|_| is_narrow_float)?])
}

/// The `x` and the limit of a maximum or minimum with a number.
fn bound(op: Op) -> Option<(Value, f64)> {
    match op.kind() {
        tfl::Relu => Some((op.operand(0), 0.0)),
        tfl::Maximum | tfl::Minimum => {
            both_orders(op).into_iter().find_map(|[x, limit]| Some((x, number(limit, x)?)))
        }
        _ => None,
    }
}

fn clamp(ed: &mut Editor, op: Op) -> Option<()> {
    let (inner, outer_limit) = is_float(op).and(bound(op))?;
    let (x, inner_limit) = bound(inner.def()?)?;
    let limits = match (op.is(tfl::Minimum), inner.def()?.is(tfl::Minimum)) {
        (true, false) => (inner_limit, outer_limit),
        (false, true) => (outer_limit, inner_limit),
        _ => return None,
    };
    let kind = match limits {
        (0.0, 1.0) => tfl::Relu0To1,
        (0.0, 6.0) => tfl::Relu6,
        (-1.0, 1.0) => tfl::Relu1,
        _ => return None,
    };
    become_op(ed, op, kind, &[x])
}

/// The `alpha` of `x * alpha`.
fn slope(scaled: Value, x: Value) -> Option<f64> {
    let pairs = both_orders(plain(scaled, tfl::Mul)?);
    pairs.into_iter().find_map(|[other, alpha]| number(alpha, x).filter(|_| other == x))
}

fn become_leaky(ed: &mut Editor, op: Op, x: Value, alpha: f64) -> Option<()> {
    tfl::LeakyRelu.at(op.loc()).operand(x).attr(sym!("alpha"), alpha as f32).replace(ed, op);
    Some(())
}

fn leaky_maximum(ed: &mut Editor, op: Op) -> Option<()> {
    is_float(op)?;
    let (x, alpha) =
        both_orders(op).into_iter().find_map(|[scaled, x]| Some((x, slope(scaled, x)?)))?;
    (alpha <= 1.0).then_some(())?;
    become_leaky(ed, op, x, alpha)
}

/// The `x` and `y` of `x > 0 ? x : y`.
fn where_positive(op: Op) -> Option<[Value; 2]> {
    let [condition, x, y] = is_float(op).and(op.operand_array())?;
    let test = condition.def_of(tfl::Greater).or(condition.def_of(tfl::GreaterEqual))?;
    (test.operand(0) == x && number(test.operand(1), x)? == 0.0).then_some([x, y])
}

fn leaky_select(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, scaled] = where_positive(op)?;
    become_leaky(ed, op, x, slope(scaled, x)?)
}

fn elu(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, negative] = where_positive(op)?;
    let [power, one] = plain(negative, tfl::Sub)?.operand_array()?;
    let exponent = inside(power, tfl::Exp).filter(|_| number(one, x) == Some(1.0))?;
    // The exponent may be masked, to keep it from overflowing where it is not used.
    let is_masked = exponent.def_of(op.kind()).is_some_and(|mask| {
        mask.operand(0) == op.operand(0) && mask.operand(2) == x && fits_into(mask.operand(1), x)
    });
    (exponent == x || is_masked).then_some(())?;
    become_op(ed, op, tfl::Elu, &[x])
}

/// `relu(x) + relu(-x) * c`
fn prelu(ed: &mut Editor, op: Op) -> Option<()> {
    is_float(op)?;
    let (x, factors) = both_orders(op).into_iter().find_map(|[positive, rest]| {
        let x = inside(positive, tfl::Relu)?;
        let [negative, factors] = plain(rest, tfl::Mul)?.operand_array()?;
        let is_match = inside(inside(negative, tfl::Relu)?, tfl::Neg)? == x
            && fits_into(factors, x)
            && Some(factors.ty().rank()? + 1) == x.ty().rank();
        Some((x, floats(factors).filter(|_| is_match)?))
    })?;
    let slopes = evaluate(&Prim::Unary(UnaryOp::Neg), &[factors]).ok()?.pop()?;
    let b = Build::plain(ed, op);
    b.replace_with(op, b.op(tfl::PRelu, &[x, b.tensor(slopes)]))
}

/// The `x` of `relu6(x + 3)`.
fn hard_gate(gate: Value) -> Option<Value> {
    let is_fused = |add: &Op| add.str_attr(attrs::activation()) == Some("RELU6");
    let add = gate.def_of(tfl::Add).filter(is_fused);
    beside(add.or_else(|| plain(inside(gate, tfl::Relu6)?, tfl::Add))?, 3.0)
}

/// `x * relu6(x + 3) / 6`, however the three factors are grouped.
fn hard_swish(ed: &mut Editor, op: Op) -> Option<()> {
    is_float(op)?;
    let x = both_orders(op).into_iter().find_map(|[inner, outer]| {
        let [first, second] = plain(inner, tfl::Mul)?.operand_array()?;
        let factors = [first, second, outer];
        let x = factors.into_iter().filter_map(hard_gate).find(|x| factors.contains(x))?;
        factors.into_iter().filter_map(|c| number(c, x)).any(|c| is_near(c, 1.0 / 6.0)).then_some(x)
    })?;
    become_op(ed, op, tfl::HardSwish, &[x])
}

fn logistic(ed: &mut Editor, op: Op) -> Option<()> {
    let [one, sum] = is_float(op).and(op.operand_array())?;
    let x = inside(inside(beside(plain(sum, tfl::Add)?, 1.0)?, tfl::Exp)?, tfl::Neg)?;
    (number(one, x)? == 1.0).then_some(())?;
    become_op(ed, op, tfl::Logistic, &[x])
}

/// What a reduction over the last axis reduces, if its result broadcasts back along that axis.
fn row_input(reduction: Op) -> Option<Value> {
    let x = reduction.operand(0);
    let lines_up = reduction.flag(sym!("keep_dims")) || x.ty().rank() == Some(1);
    (lines_up && is_on_last_axis(reduction)).then_some(x)
}

/// The `x` of `x - max(x)`, which a softmax cannot tell from it.
fn unshifted(value: Value) -> Value {
    let shifted = plain(value, tfl::Sub).filter(|sub| {
        sub.operand(1).def_of(tfl::ReduceMax).and_then(row_input) == Some(sub.operand(0))
    });
    shifted.map_or(value, |sub| sub.operand(0))
}

fn softmax(ed: &mut Editor, op: Op) -> Option<()> {
    let [powers, total] = is_float(op).and(op.operand_array())?;
    (row_input(total.def_of(tfl::Sum)?)? == powers).then_some(())?;
    let x = unshifted(inside(powers, tfl::Exp)?);
    tfl::Softmax.at(op.loc()).operand(x).attr(sym!("beta"), 1.0f32).replace(ed, op);
    Some(())
}

fn log_softmax(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, offset] = is_float(op).and(op.operand_array())?;
    let powers = row_input(inside(offset, tfl::Log)?.def_of(tfl::Sum)?)?;
    (inside(powers, tfl::Exp)? == x).then_some(())?;
    become_op(ed, op, tfl::LogSoftmax, &[unshifted(x)])
}

/// The kernel divides by `max(norm, 1e-6)`, so only that same guard, or none, may be replaced.
fn l2_normalization(ed: &mut Editor, op: Op) -> Option<()> {
    const GUARD: f64 = 1e-12;
    let [x, norm] = is_float(op).and(op.operand_array())?;
    let mut squares = inside(norm, if op.is(tfl::Mul) { tfl::Rsqrt } else { tfl::Sqrt })?;
    if let Some(guard) = squares.def_of(tfl::Maximum) {
        squares = bound(guard).filter(|&(_, limit)| is_near(limit, GUARD))?.0;
    }
    let is_match = inside(row_input(squares.def_of(tfl::Sum)?)?, tfl::Square)? == x;
    (is_match && x.ty().rank()? <= 4).then_some(())?;
    without_activation(tfl::L2Normalization.at(op.loc()).operand(x)).replace(ed, op);
    Some(())
}
