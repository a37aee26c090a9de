//! Simplifies the shapes and constraints around a broadcast.

use tfmill_dialect_standard::tensor;
use tfmill_ir::{DYNAMIC, Editor, HashSet, Op, Point, Rule, Type, Value, rule, sym};

use super::fold::broadcast_all;
use super::{extents, sizes_attr, witness};
use crate::shape;

pub const RULES: &[Rule] = &[
    rule(shape::Assuming, inline_if_passing),
    rule(shape::AssumingAll, forward_only_operand),
    rule(shape::AssumingAll, merge_equalities),
    rule(shape::Broadcast, give_rank),
    rule(shape::Broadcast, merge_constants),
    rule(shape::Broadcast, forward_only_operand),
    rule(shape::Broadcast, drop_idle_shapes),
    rule(shape::CstrBroadcastable, drop_idle_shapes),
    rule(shape::CstrEq, same_shapes),
    rule(shape::ShapeOf, static_shape),
    rule(shape::ShapeOf, single_sizes),
];

/// `value` as the result of `op`, through a cast between tensors if need be.
fn replace(ed: &mut Editor, op: Op, value: Value) -> Option<()> {
    if value.ty() == op.ty() {
        ed.replace_op(op, [value]);
    } else {
        (value.ty().is_tensor() && op.ty().is_tensor()).then_some(())?;
        tensor::Cast.at(op.loc()).operand(value).replace(ed, op);
    }
    Some(())
}

fn constant(ed: &mut Editor, op: Op, sizes: &[i64], ty: Type) -> Value {
    shape::ConstShape.at(op.loc()).attr(sym!("shape"), sizes_attr(sizes)).result(ty).value(ed)
}

fn static_shape(ed: &mut Editor, op: Op) -> Option<()> {
    let sizes = op.operand(0).ty().static_shape()?;
    let ty = if op.ty().is_tensor() { extents(Some(sizes.len())) } else { op.ty() };
    let value = constant(ed, op, sizes, ty);
    replace(ed, op, value)
}

/// One element of a shape is the size of one axis.
fn single_sizes(ed: &mut Editor, op: Op) -> Option<()> {
    let readers: Vec<Op> = op.users().filter(|user| user.is(tensor::Extract)).collect();
    for &reader in &readers {
        tensor::Dim
            .at(reader.loc())
            .operands([op.operand(0), reader.operand(1)])
            .replace(ed, reader);
    }
    (!readers.is_empty()).then_some(())
}

fn inline_if_passing(ed: &mut Editor, op: Op) -> Option<()> {
    op.operand(0).constant()?.as_bool()?.then_some(())?;
    let end = op.body().last()?;
    let values = end.operands().to_vec();
    ed.erase(end);
    ed.move_ops(op.body(), Point::Before(op));
    ed.replace_op(op, values);
    Some(())
}

fn forward_only_operand(ed: &mut Editor, op: Op) -> Option<()> {
    let [only] = op.operand_array()?;
    replace(ed, op, only)
}

/// `a == b` and `b == c` are one constraint on all three.
fn merge_equalities(ed: &mut Editor, op: Op) -> Option<()> {
    let mut shapes: Vec<Value> = Vec::new();
    for witness in op.operands() {
        let equal = witness.def_of(shape::CstrEq)?.operands();
        (shapes.is_empty() || equal.clone().any(|shape| shapes.contains(&shape))).then_some(())?;
        shapes.extend(equal);
    }
    shape::CstrEq.at(op.loc()).operands(shapes).replace(ed, op);
    Some(())
}

fn same_shapes(ed: &mut Editor, op: Op) -> Option<()> {
    op.operands().is_sorted_by(|a, b| a == b).then_some(())?;
    shape::ConstWitness.at(op.loc()).attr(sym!("passing"), true).result(witness()).replace(ed, op);
    Some(())
}

fn rank_of(shape: Value) -> Option<usize> {
    usize::try_from(shape.ty().dim(0)?).ok()
}

fn give_rank(ed: &mut Editor, op: Op) -> Option<()> {
    (op.ty().shape()? == [DYNAMIC]).then_some(())?;
    let rank = op.operands().try_fold(0, |most, shape| Some(most.max(rank_of(shape)?)))?;
    let ranked = shape::Broadcast.at(op.loc()).operands(op.operands()).result(extents(Some(rank)));
    let ranked = ranked.value(ed);
    replace(ed, op, ranked)
}

fn merge_constants(ed: &mut Editor, op: Op) -> Option<()> {
    let constants: Vec<Vec<i64>> = op.operands().filter_map(Value::constant_ints).collect();
    let sizes = broadcast_all(&constants).filter(|_| constants.len() > 1)?;
    let merged = constant(ed, op, &sizes, extents(Some(sizes.len())));
    ed.retain_operands(op, |_, shape| shape.constant_ints().is_none());
    ed.append_operands(op, [merged]);
    Some(())
}

/// Neither the shape of a scalar nor a repeated one changes a broadcast.
fn drop_idle_shapes(ed: &mut Editor, op: Op) -> Option<()> {
    let mut seen = HashSet::default();
    let counts = |shape: &Value| rank_of(*shape) != Some(0) && seen.insert(*shape);
    let kept: Vec<Value> = op.operands().filter(counts).collect();
    (1..op.operand_count()).contains(&kept.len()).then(|| ed.set_operands(op, kept))
}
