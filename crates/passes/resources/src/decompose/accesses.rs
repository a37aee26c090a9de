//! Gathers, scatters and updates in place.

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, Editor, NewOp, Op, OpKind, Rule, Type, Value, rule, sym};

use super::formula::step;
use crate::emit::Emitter;

pub static RULES: &[Rule] = &[
    rule(tf::AssignAddVariableOp, |ed, op| step(ed, op, |[v, x]| v.assign(v.read() + x))),
    rule(tf::AssignSubVariableOp, |ed, op| step(ed, op, |[v, x]| v.assign(v.read() - x))),
    rule(tf::CollectiveReduceV2, drop_ordering_tokens),
    rule(tf::ResourceGather, gather),
    rule(tf::ResourceGatherNd, gather_nd),
    rule(tf::ResourceScatterAdd, |ed, op| scatter(ed, op, tf::TensorScatterAdd)),
    rule(tf::ResourceScatterUpdate, |ed, op| scatter(ed, op, tf::TensorScatterUpdate)),
    rule(tf::VariableShape, variable_shape),
];

/// Reads the variable that is the op's first operand, just before the op.
fn read(ed: &mut Editor, op: Op, element: Type) -> Value {
    let variable = op.operand(0);
    let ty = types::only_subtype(variable.ty()).unwrap_or(Type::unranked(element));
    Emitter::before(ed, op).read(variable, ty)
}

/// A new op that runs on the host if `op` was to.
fn in_place_of(op: Op, kind: OpKind) -> NewOp {
    let name = sym!("_xla_outside_compilation");
    kind.at(op.loc()).optional_attr(name, op.attr(name))
}

fn gather(ed: &mut Editor, op: Op) -> Option<()> {
    let [_, indices] = op.operand_array()?;
    let batch_dims = op.int_attr(sym!("batch_dims")).unwrap_or(0);
    // The gathered axis is the first after the batch. A negative count is from the indices' end.
    let axis = if batch_dims < 0 { batch_dims + indices.ty().rank()? as i64 } else { batch_dims };
    let value = read(ed, op, op.ty().element());
    let axis = tf::constant(ed, op.loc(), axis.into());
    let gather = in_place_of(op, tf::GatherV2).operands([value, indices, axis]);
    gather.attr(sym!("batch_dims"), batch_dims).replace(ed, op);
    Some(())
}

fn gather_nd(ed: &mut Editor, op: Op) -> Option<()> {
    let [_, indices] = op.operand_array()?;
    let value = read(ed, op, op.ty().element());
    let policy = op.attr(sym!("bad_indices_policy"));
    let gather = in_place_of(op, tf::GatherNd).operands([value, indices]);
    gather.optional_attr(sym!("bad_indices_policy"), policy).replace(ed, op);
    Some(())
}

fn variable_shape(ed: &mut Editor, op: Op) -> Option<()> {
    let value = read(ed, op, types::only_subtype(op.operand(0).ty())?.element());
    tf::Shape.at(op.loc()).operand(value).replace(ed, op);
    Some(())
}

fn scatter(ed: &mut Editor, op: Op, kind: OpKind) -> Option<()> {
    let [variable, indices, updates] = op.operand_array()?;
    let old = read(ed, op, updates.ty().element());
    let mut emit = Emitter::before(ed, op);
    let element = indices.ty().element();
    let last_axis = emit.constant(Attr::dense_ints(element, &[], &[-1]));
    let shape = indices.ty().shape().map(|shape| [shape, &[1]].concat());
    let indices =
        emit.op(tf::ExpandDims, &[indices, last_axis], Type::shaped(shape.as_deref(), element));
    let new = kind.at(op.loc()).operands([old, indices, updates]).result(old.ty());
    let new = new.attr(sym!("bad_indices_policy"), "").value(emit.ed);
    emit.assign_any_shape(variable, new);
    ed.erase(op);
    Some(())
}

/// Without tokens, a reduction is ordered against all others.
fn drop_ordering_tokens(ed: &mut Editor, op: Op) -> Option<()> {
    op.values_named("ordering_token")?.next()?;
    let plain = op.kind().at(op.loc()).operands(op.operands().slice(..4));
    plain.attrs(super::inherent_attrs(op)).replace(ed, op);
    Some(())
}
