//! Arithmetic with a neutral or absorbing element.

use tfmill_ir::{Attr, Editor, Folded, Op, Value, sym};

use super::{Table, is_splat_of, keeps_shape, same_typed};
use crate::tf;

pub(super) static FOLDERS: Table = &[
    (tf::AddN, add_n),
    (tf::AddV2, |_, op| either_neutral(op, 0.0)),
    (tf::Div, |_, op| right_neutral(op, 1.0)),
    (tf::LeakyRelu, leaky_relu),
    (tf::LogicalAnd, logical_and),
    (tf::Mul, |_, op| either_neutral(op, 1.0)),
    (tf::Pow, pow),
    (tf::RealDiv, |_, op| right_neutral(op, 1.0)),
    (tf::Sub, |_, op| right_neutral(op, 0.0)),
];

fn without_neutral(op: Op, kept: Value, other: Value, neutral: f64) -> Option<Folded> {
    let is_neutral = is_splat_of(other, neutral) && keeps_shape(kept, other);
    same_typed(op, kept).filter(|_| is_neutral)
}

/// `x - 0`, `x / 1`
fn right_neutral(op: Op, neutral: f64) -> Option<Folded> {
    without_neutral(op, op.operand(0), op.operand(1), neutral)
}

/// `x + 0`, `1 * x`
fn either_neutral(op: Op, neutral: f64) -> Option<Folded> {
    right_neutral(op, neutral)
        .or_else(|| without_neutral(op, op.operand(1), op.operand(0), neutral))
}

/// A sum of at most one term that is not zero.
fn add_n(_: &mut Editor, op: Op) -> Option<Folded> {
    if let Some([only]) = op.operand_array() {
        return tf::canonical::accepts_type(op.result(0), only.ty()).then(|| only.into());
    }
    op.ty().static_shape()?;
    let mut terms =
        op.operands().filter(|&term| !is_splat_of(term, 0.0) && !is_splat_of(term, -0.0));
    match (terms.next(), terms.next()) {
        (None, _) => op.operands().find_map(|zero| same_typed(op, zero)),
        (Some(only), None) => same_typed(op, only),
        _ => None,
    }
}

/// `x ** 1`, `x ** 0`
fn pow(_: &mut Editor, op: Op) -> Option<Folded> {
    if !op.ty().element().is_float() {
        return None;
    }
    match is_splat_of(op.operand(1), 0.0) {
        true => Some(Attr::splat(op.ty(), 1.0)?.into()),
        false => right_neutral(op, 1.0),
    }
}

/// `x & false`
fn logical_and(_: &mut Editor, op: Op) -> Option<Folded> {
    op.ty().static_shape()?;
    let absorbing = op.operands().find(|&side| side.ty() == op.ty() && is_splat_of(side, 0.0))?;
    Some(absorbing.constant()?.into())
}

/// A slope of one on both sides.
fn leaky_relu(_: &mut Editor, op: Op) -> Option<Folded> {
    same_typed(op, op.operand(0)).filter(|_| op.float_attr(sym!("alpha")) == Some(1.0))
}
