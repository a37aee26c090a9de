//! Finds GELU, however its factors are grouped and whichever of its three formulas is used.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, Op, OpKind, Rule, Type, Value, rule, sym};

use crate::build::Build;
use crate::weights::{is_near, scalar};

pub static RULES: &[Rule] = &[rule(tf::Mul, gelu), rule(tfl::Mul, gelu)];

/// The op that makes `value`, and the kind of `tf` op that it is or stands for.
fn source(value: Value) -> Option<(Op, OpKind)> {
    let op = value.def().filter(|&op| tfl::has_no_activation(op))?;
    let kind = match op.kind() {
        tfl::Add => tf::AddV2,
        tfl::Div => tf::RealDiv,
        tfl::Mul => tf::Mul,
        tfl::Neg => tf::Neg,
        tfl::Pow => tf::Pow,
        tfl::Square => tf::Square,
        tfl::Tanh => tf::Tanh,
        kind => kind,
    };
    Some((op, kind))
}

fn made_by(value: Value, kind: OpKind) -> Option<Op> {
    source(value).filter(|source| source.1 == kind).map(|source| source.0)
}

/// No formula nests its products deeper.
const MAX_DEPTH: usize = 4;

/// A number times some values.
struct Product {
    coefficient: f64,
    factors: Vec<Value>,
}

impl Product {
    /// It does not look inside `atom`.
    fn of(value: Value, atom: Option<Value>) -> Self {
        let mut product = Self { coefficient: 1.0, factors: Vec::new() };
        product.take(value, atom, MAX_DEPTH);
        product
    }

    fn take(&mut self, value: Value, atom: Option<Value>, depth: usize) {
        let op = source(value).filter(|_| Some(value) != atom && depth > 0);
        let second = op.and_then(|(op, _)| op.operands().get(1)).and_then(number);
        let (coefficient, parts) = match (op, second, number(value)) {
            (_, _, Some(number)) => (number, vec![]),
            (Some((op, tf::Mul)), ..) => (1.0, op.operands().to_vec()),
            (Some((op, tf::Neg)), ..) => (-1.0, vec![op.operand(0)]),
            (Some((op, tf::RealDiv)), Some(divisor), _) => (1.0 / divisor, vec![op.operand(0)]),
            (Some((op, tf::Square)), ..) => (1.0, vec![op.operand(0); 2]),
            (Some((op, tf::Pow)), Some(3.0), _) => (1.0, vec![op.operand(0); 3]),
            _ => return self.factors.push(value),
        };
        self.coefficient *= coefficient;
        parts.into_iter().for_each(|part| self.take(part, atom, depth - 1));
    }
}

fn number(value: Value) -> Option<f64> {
    scalar(value).filter(|_| value.ty().rank() == Some(0))
}

/// Whether `value` is `coefficient * x ^ power`.
fn is_term(value: Value, coefficient: f64, x: Value, power: usize) -> bool {
    let product = Product::of(value, Some(x));
    is_near(product.coefficient, coefficient) && product.factors == vec![x; power]
}

/// Both orders of the terms of a sum.
fn terms(sum: Value) -> impl Iterator<Item = [Value; 2]> {
    let pair = made_by(sum, tf::AddV2).and_then(Op::operand_array);
    pair.into_iter().flat_map(|[a, b]| [[a, b], [b, a]])
}

/// The `y` of `1 + kind(y)`.
fn one_plus(sum: Value, kind: OpKind) -> Option<Value> {
    terms(sum).find_map(|[one, rest]| {
        Some(made_by(rest, kind).filter(|_| number(one) == Some(1.0))?.operand(0))
    })
}

/// If `gate` is twice the normal distribution function of `x`, whether it is the approximate one.
fn gate_kind(gate: Value, x: Value) -> Option<bool> {
    if let Some(erfc) = made_by(gate, tf::Erfc) {
        return is_term(erfc.operand(0), -FRAC_1_SQRT_2, x, 1).then_some(false);
    }
    if let Some(argument) = one_plus(gate, tf::Erf) {
        return is_term(argument, FRAC_1_SQRT_2, x, 1).then_some(false);
    }
    let Product { coefficient, factors } = Product::of(one_plus(gate, tf::Tanh)?, Some(x));
    let [cubic] = factors[..] else { return None };
    let is_cubic = terms(cubic).any(|[first, third]| first == x && is_term(third, 0.044_715, x, 3));
    (is_cubic && is_near(coefficient, FRAC_2_SQRT_PI * FRAC_1_SQRT_2)).then_some(true)
}

/// Whether the steps from `x` to `value`, a known formula, have no other users.
fn is_private(value: Value, x: Value) -> bool {
    let has_one_user = || value.users().all(|user| Some(user) == value.users().next());
    let steps_are_private = |op: Op| op.operands().all(|operand| is_private(operand, x));
    value == x
        || value.constant().is_some()
        || (has_one_user() && value.def().is_some_and(steps_are_private))
}

/// `x` may be a product itself, so each value under the product is tried as `x`.
fn candidates(value: Value, depth: usize, found: &mut Vec<Value>) {
    for operand in made_by(value, tf::Mul).filter(|_| depth > 0).into_iter().flat_map(Op::operands)
    {
        found.push(operand);
        candidates(operand, depth - 1, found);
    }
}

fn gelu(ed: &mut Editor, op: Op) -> Option<()> {
    (op.ty().element() == Type::f32()).then_some(())?;
    let mut inputs = Vec::new();
    candidates(op.result(0), 2, &mut inputs);
    let (x, is_approximate) = inputs.into_iter().find_map(|x| {
        let Product { coefficient: 0.5, factors } = Product::of(op.result(0), Some(x)) else {
            return None;
        };
        match factors[..] {
            [a, gate] | [gate, a] if a == x => {
                let is_approximate = gate_kind(gate, x)?;
                is_private(gate, x).then_some((x, is_approximate))
            }
            _ => None,
        }
    })?;
    let b = Build::before(ed, op);
    b.replace_with(op, b.op(tfl::Gelu, &[x]).attr(sym!("approximate"), is_approximate))
}
