//! Ops whose operands change, or that become several ops.

use tfmill_dialect_standard::arith;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, Op, Rule, Type, Value, rule, sym};

use crate::build::Build;
use crate::fake_quant::{FakeQuant, round_trip};
use crate::matching::without_activation;

pub static RULES: &[Rule] = &[
    rule(tf::ConcatV2, concat),
    rule(tf::ApproxTopK, approximate_top),
    rule(tf::Const, constant),
    rule(tf::FakeQuantWithMinMaxArgs, fake_quant),
    rule(tf::FakeQuantWithMinMaxVars, fake_quant),
    rule(tf::Gather, gather),
    rule(tf::GatherV2, gather),
    rule(tf::MatrixDiagV2, matrix_diag),
    rule(tf::MatrixDiagV3, matrix_diag),
    rule(tf::MatrixSetDiagV3, set_diag),
    rule(tf::Reciprocal, reciprocal),
    rule(tf::Relu, integer_relu),
    rule(tf::SigmoidGrad, sigmoid_gradient),
    rule(tf::Softsign, softsign),
    rule(tf::SelectV2, select),
    rule(tf::Softplus, softplus),
];

pub const DROP_ASSERT: Rule = rule(tf::Assert, |ed, op| {
    ed.erase(op);
    Some(())
});

fn only_int(value: Value) -> Option<i32> {
    value.constant_tensor()?.single_int()?.try_into().ok()
}

fn concat(ed: &mut Editor, op: Op) -> Option<()> {
    let mut parts = op.operands();
    let axis = only_int(parts.next_back()?)?;
    let new = tfl::Concatenation.at(op.loc()).operands(parts).attr(sym!("axis"), axis);
    without_activation(new).replace(ed, op);
    Some(())
}

fn fake_quant(ed: &mut Editor, op: Op) -> Option<()> {
    let (uniform, b) = (FakeQuant::of(op)?.widened(false), Build::plain(ed, op));
    b.replace_all(op, [round_trip(&b, op.operand(0), &uniform)])
}

fn gather(ed: &mut Editor, op: Op) -> Option<()> {
    let axis = op.operands().get(2).map_or(Some(0), only_int)?;
    let batch_dims = i32::try_from(op.int_attr(sym!("batch_dims")).unwrap_or(0)).ok()?;
    let new = tfl::Gather.at(op.loc()).operands(op.operands().take(2));
    new.attr(sym!("axis"), axis).attr(sym!("batch_dims"), batch_dims).replace(ed, op);
    Some(())
}

/// Only the main diagonal of a square matrix that is zero elsewhere.
fn matrix_diag(ed: &mut Editor, op: Op) -> Option<()> {
    let [diagonal, offset, rows, columns, padding] = op.operand_array()?;
    let is_plain = [offset, rows, columns].map(only_int) == [Some(0), Some(-1), Some(-1)];
    (is_plain && padding.constant_tensor()?.splat_value()? == 0.0).then_some(())?;
    tfl::MatrixDiag.at(op.loc()).operand(diagonal).replace(ed, op);
    Some(())
}

fn set_diag(ed: &mut Editor, op: Op) -> Option<()> {
    (only_int(op.operand(2))? == 0).then_some(())?;
    tfl::MatrixSetDiag.at(op.loc()).operands(op.operands().take(2)).replace(ed, op);
    Some(())
}

fn select(ed: &mut Editor, op: Op) -> Option<()> {
    let shape = op.operand(0).ty().static_shape();
    let is_uniform = shape.is_some() && op.operands().types().all(|ty| ty.shape() == shape);
    let kind = if is_uniform { tfl::Select } else { tfl::SelectV2 };
    kind.at(op.loc()).operands(op.operands()).replace(ed, op);
    Some(())
}

fn reciprocal(ed: &mut Editor, op: Op) -> Option<()> {
    let x = op.operand(0);
    (x.ty().element().is_float() || x.ty().element().is_int()).then_some(())?;
    let b = Build::plain(ed, op);
    b.replace_with(op, without_activation(b.op(tfl::Div, &[b.like(x, 1.0), x])))
}

/// This overflows for large arguments, so `convert` lowers the op before it gets here.
fn softplus(ed: &mut Editor, op: Op) -> Option<()> {
    let x = op.operand(0);
    let b = Build::plain(ed, op);
    let power = b.typed(b.op(tfl::Exp, &[x]), x.ty());
    let sum = without_activation(b.op(tfl::Add, &[power, b.splat(&[], Type::f32(), 1.0)]));
    b.replace_with(op, b.op(tfl::Log, &[b.typed(sum, x.ty())]))
}

fn constant(ed: &mut Editor, op: Op) -> Option<()> {
    let value = op.attr(sym!("value"))?;
    let kind = if arith::can_hold(value, op.ty()) && value.as_tensor().is_some() {
        arith::Constant
    } else {
        tfl::Const
    };
    kind.at(op.loc()).attr(sym!("value"), value).replace(ed, op);
    Some(())
}

fn integer_relu(ed: &mut Editor, op: Op) -> Option<()> {
    let x = Some(op.operand(0)).filter(|x| x.ty().element().is_int())?;
    let b = Build::plain(ed, op);
    b.replace_with(op, b.op(tfl::Maximum, &[x, b.like(x, 0.0)]))
}

fn softsign(ed: &mut Editor, op: Op) -> Option<()> {
    let (x, b) = (op.operand(0), Build::plain(ed, op));
    let size = b.typed(b.op(tfl::Abs, &[x]), x.ty());
    let sum = b.typed(without_activation(b.op(tfl::Add, &[size, b.like(x, 1.0)])), x.ty());
    b.replace_with(op, without_activation(b.op(tfl::Div, &[x, sum])))
}

fn sigmoid_gradient(ed: &mut Editor, op: Op) -> Option<()> {
    let [y, gradient] = op.operand_array().filter(|_| op.ty().element() == Type::f32())?;
    let b = Build::plain(ed, op);
    let binary = |kind, operands: [Value; 2]| without_activation(b.op(kind, &operands));
    let rest = b.typed(binary(tfl::Sub, [b.like(y, 1.0), y]), y.ty());
    let slope = b.typed(binary(tfl::Mul, [y, rest]), y.ty());
    b.replace_with(op, binary(tfl::Mul, [gradient, slope]))
}

/// The exact answer is a fine approximation.
fn approximate_top(ed: &mut Editor, op: Op) -> Option<()> {
    let (x, axis) = (op.operand(0), op.int_attr(sym!("reduction_dimension"))?);
    let is_last = axis == -1 || axis + 1 == x.ty().rank()? as i64;
    (is_last && op.flag(sym!("is_max_k")) && op.flag(sym!("aggregate_to_topk"))).then_some(())?;
    let (count, b) = (op.int_attr(sym!("k"))?, Build::plain(ed, op));
    b.replace_with(op, b.op(tfl::TopKV2, &[x, b.int(count)]))
}
