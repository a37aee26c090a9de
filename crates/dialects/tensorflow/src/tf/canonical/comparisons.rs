//! Comparisons and truth values.

use tfmill_ir::{Attr, Editor, Op, Rule, Tensor, Type, rule, sym};

use super::{finish, fusion, replace_loosely, successor, with_attrs_of};
use crate::{tf, types};

pub(super) static RULES: &[Rule] = &[
    rule(tf::Assert, assert_true),
    rule(tf::Equal, require_broadcast),
    rule(tf::LogicalNot, negated_comparison).benefit(2),
    rule(tf::NotEqual, require_broadcast),
    rule(tf::ToBool, to_bool),
];

fn assert_true(ed: &mut Editor, op: Op) -> Option<()> {
    (op.operand(0).constant_tensor()?.single_int()? != 0).then(|| ed.erase(op))
}

/// `!(a == b)  =>  a != b`, and so on. No order holds with a NaN, so floats keep their negation.
fn negated_comparison(ed: &mut Editor, op: Op) -> Option<()> {
    let inner = op.operand(0).def()?;
    let is_total = || !types::drop_ref(inner.operand(0).ty()).element().is_float();
    let opposite = match inner.kind() {
        tf::Equal => tf::NotEqual,
        tf::NotEqual => tf::Equal,
        tf::Greater if is_total() => tf::LessEqual,
        tf::GreaterEqual if is_total() => tf::Less,
        tf::Less if is_total() => tf::GreaterEqual,
        tf::LessEqual if is_total() => tf::Greater,
        _ => return None,
    };
    finish(ed, op, with_attrs_of(fusion(opposite, op, inner), inner).operands(inner.operands()))
}

/// A lenient comparison gives one scalar for shapes that do not broadcast. Where the types rule
/// that out, it is the same as a strict one.
fn require_broadcast(ed: &mut Editor, op: Op) -> Option<()> {
    let strict = sym!("incompatible_shape_error");
    let (a, b) = (op.operand(0).ty(), op.operand(1).ty());
    if op.flag(strict) || (op.ty().rank()? == 0 && (a.rank(), b.rank()) != (Some(0), Some(0))) {
        return None;
    }
    let ty = types::broadcast_type(a, b, Type::i1())?;
    let new =
        successor(op.kind(), op).operands(op.operands()).attr(strict, true).result(ty).value(ed);
    replace_loosely(ed, op, &[new])
}

/// A scalar is true unless it is zero or the empty string; any other tensor, unless it is empty.
fn to_bool(ed: &mut Editor, op: Op) -> Option<()> {
    let input = op.operand(0);
    let (shape, element) = (input.ty().shape()?, input.ty().element());
    if !shape.is_empty() {
        let is_empty = shape.contains(&0);
        input.ty().static_shape().or(is_empty.then_some(shape))?;
        let answer = Attr::dense_ints(Type::i1(), &[], &[i64::from(!is_empty)]);
        return finish(ed, op, tf::Const.at(op.loc()).attr(sym!("value"), answer));
    }
    if element == Type::i1() {
        return replace_loosely(ed, op, &[input]);
    }
    let zero = if types::is_string(element) {
        Attr::dense(input.ty(), Tensor::from_strings(&[], vec![Default::default()]).ok()?)
    } else {
        Attr::splat(input.ty(), 0.0).filter(|_| element.is_int() || element.is_float())?
    };
    let zero = tf::constant(ed, op.loc(), zero);
    let test = successor(tf::NotEqual, op).attr(sym!("incompatible_shape_error"), false);
    finish(ed, op, test.operands([input, zero]))
}
