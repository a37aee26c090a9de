//! Ops that do nothing, or that a cheaper op can stand for.

use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, Op, Rule, Type, rule, sym};

use crate::matching::*;

pub static RULES: &[Rule] = &[
    rule(tfl::ArgMax, position_before_softmax),
    rule(tfl::ArgMin, position_before_softmax),
    rule(tfl::Cumsum, running_sum_of_one),
    rule(tfl::Mean, reduction_of_one),
    rule(tfl::Pow, simple_power),
    rule(tfl::ReduceAll, reduction_of_one),
    rule(tfl::ReduceAny, reduction_of_one),
    rule(tfl::ReduceMax, reduction_of_one),
    rule(tfl::ReduceMin, reduction_of_one),
    rule(tfl::ReduceProd, reduction_of_one),
    rule(tfl::Relu, relu_of_square),
    rule(tfl::Sum, reduction_of_one),
];

fn simple_power(ed: &mut Editor, op: Op) -> Option<()> {
    let (x, is_float) = (op.operand(0), op.ty().element() == Type::f32());
    match number(op.operand(1), x)? {
        1.0 => forward(ed, op, x),
        2.0 => {
            without_activation(tfl::Mul.at(op.loc()).operands([x, x])).replace(ed, op);
            Some(())
        }
        0.5 if is_float => become_op(ed, op, tfl::Sqrt, &[x]),
        -0.5 if is_float => become_op(ed, op, tfl::Rsqrt, &[x]),
        _ => None,
    }
}

fn relu_of_square(ed: &mut Editor, op: Op) -> Option<()> {
    forward(ed, op, op.operand(0).def_of(tfl::SquaredDifference)?.result(0))
}

fn has_only_short_axes(op: Op) -> Option<()> {
    let shape = op.operand(0).ty().shape()?;
    (shape.is_empty() || axes(op)?.into_iter().all(|axis| shape[axis] == 1)).then_some(())
}

fn reduction_of_one(ed: &mut Editor, op: Op) -> Option<()> {
    forward(ed, op, has_only_short_axes(op).map(|()| op.operand(0))?)
}

fn running_sum_of_one(ed: &mut Editor, op: Op) -> Option<()> {
    (!op.flag(sym!("exclusive"))).then_some(())?;
    reduction_of_one(ed, op)
}

/// A softmax keeps the order along its own axis.
fn position_before_softmax(ed: &mut Editor, op: Op) -> Option<()> {
    let softmax =
        op.operand(0).def().filter(|op| matches!(op.kind(), tfl::Softmax | tfl::LogSoftmax))?;
    let keeps_order = softmax.float_attr(sym!("beta")).is_none_or(|beta| beta > 0.0);
    (keeps_order && is_on_last_axis(op) && softmax.result(0).has_one_use()).then_some(())?;
    with_operands(ed, op, &[softmax.operand(0), op.operand(1)])
}
