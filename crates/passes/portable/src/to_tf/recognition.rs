//! Puts back together what JAX takes apart, as far as the passes that follow do not.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, OpKind, Rule, Value, rule, sym};
use tfmill_passes_lowering::build::Build;

pub static RULES: &[Rule] = &[
    rule(tf::ExpandDims, kept_axis),
    rule(tf::GatherV2, only_component),
    rule(tf::Maximum, idle_maximum),
    rule(tf::Mul, square),
    rule(tf::RealDiv, mean),
    rule(tf::RealDiv, sigmoid),
    rule(tf::RealDiv, undone_scale),
    rule(tf::Sub, log_softmax),
];

fn number(value: Value) -> Option<f64> {
    value.constant_tensor().filter(|tensor| tensor.rank() == 0)?.splat_value()
}

/// The input of a reduction that keeps the last axis, and reduces only that.
fn over_last_axis(value: Value, kind: OpKind) -> Option<Value> {
    let op = value.def_of(kind).filter(|op| op.flag(sym!("keep_dims")))?;
    let x = op.operand(0);
    (op.operand(1).constant_ints()? == [x.ty().rank()? as i64 - 1]).then_some(x)
}

/// `sum(x, 1)[:, None]`
fn kept_axis(ed: &mut Editor, op: Op) -> Option<()> {
    let is_reduction =
        |source: &Op| matches!(source.kind(), tf::Max | tf::Mean | tf::Min | tf::Sum);
    let source = op
        .operand(0)
        .def()
        .filter(is_reduction)
        .filter(|source| !source.flag(sym!("keep_dims")))?;
    let [axis] = source.operand(1).constant_ints()?[..] else { return None };
    let position = op.operand(1).constant_tensor()?.single_int()?;
    (position == axis && op.operand(0).has_one_use()).then_some(())?;
    let b = Build::before(ed, op);
    b.replace(op, b.reduce(source.kind(), source.operand(0), axis, true))
}

/// `x[..., None][..., 0]`
fn only_component(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, index, axis] = op.operand_array()?;
    let expansion = x.def_of(tf::ExpandDims).filter(|_| number(index) == Some(0.0))?;
    (number(expansion.operand(1))? == number(axis)?).then_some(())?;
    ed.replace_op(op, [expansion.operand(0)]);
    Some(())
}

/// `max(-inf, x)`
fn idle_maximum(ed: &mut Editor, op: Op) -> Option<()> {
    let side = op.operands().position(|x| number(x) == Some(f64::NEG_INFINITY))?;
    ed.replace_op(op, [op.operand(1 - side)]);
    Some(())
}

/// `(x - y) * (x - y)`, unless the difference is needed anyway.
fn square(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, y] = op.operand_array().filter(|[x, y]| x == y && x.users().all(|user| user == op))?;
    let difference = x.def_of(tf::Sub).filter(|_| y.ty().element().is_float())?;
    tf::SquaredDifference.at(op.loc()).operands(difference.operands()).replace(ed, op);
    Some(())
}

/// `sum(x) / count`
fn mean(ed: &mut Editor, op: Op) -> Option<()> {
    let sum = op.operand(0).def_of(tf::Sum).filter(|_| op.operand(0).has_one_use())?;
    let size = |axis: i64| {
        sum.operand(0).ty().dim(axis as usize).filter(|&size| size > 0).map(|size| size as f64)
    };
    let count: f64 =
        sum.operand(1).constant_ints()?.into_iter().map(size).product::<Option<f64>>()?;
    (number(op.operand(1))? == count).then_some(())?;
    tf::Mean.at(op.loc()).operands(sum.operands()).attrs(sum.attrs()).replace(ed, op);
    Some(())
}

/// `(x * k) / k`, which is how a sum over a window becomes its mean again.
fn undone_scale(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, factor] = op.operand(0).def_of(tf::Mul)?.operand_array()?;
    let factor = number(factor).filter(|factor| factor.is_normal())?;
    (factor == number(op.operand(1))?).then_some(())?;
    ed.replace_op(op, [x]);
    Some(())
}

/// `1 / (1 + exp(-x))`
fn sigmoid(ed: &mut Editor, op: Op) -> Option<()> {
    let sum = op.operand(1).def_of(tf::AddV2).filter(|_| number(op.operand(0)) == Some(1.0))?;
    let side = sum.operands().position(|x| number(x) == Some(1.0))?;
    let x = sum.operand(1 - side).def_of(tf::Exp)?.operand(0).def_of(tf::Neg)?.operand(0);
    tf::Sigmoid.at(op.loc()).operand(x).replace(ed, op);
    Some(())
}

/// `y - log(sum(exp(y)))`, where `y` may be `x - max(x)`.
fn log_softmax(ed: &mut Editor, op: Op) -> Option<()> {
    let [y, logarithm] = op.operand_array()?;
    let powers = over_last_axis(logarithm.def_of(tf::Log)?.operand(0), tf::Sum)?;
    (powers.def_of(tf::Exp)?.operand(0) == y).then_some(())?;
    let unshifted = y
        .def_of(tf::Sub)
        .filter(|shift| over_last_axis(shift.operand(1), tf::Max) == Some(shift.operand(0)));
    tf::LogSoftmax
        .at(op.loc())
        .operand(unshifted.map_or(y, |shift| shift.operand(0)))
        .replace(ed, op);
    Some(())
}
