//! `tf-device-decompose-resource-ops`: splits ops that compute on a variable into a read, plain
//! arithmetic and a write. Scatters and optimizer steps are not covered yet.
//!
//! ```mlir
//! %rows = "tf.ResourceGather"(%variable, %indices)
//! ```
//! becomes
//! ```mlir
//! %value = "tf.ReadVariableOp"(%variable)
//! %rows = "tf.GatherV2"(%value, %indices, %axis)
//! ```

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Editor, Op, OpKind, Result, Rule, Type, Value, rule, sym};
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};

pub const PASS: Pass = Pass::on_functions(
    "tf-device-decompose-resource-ops",
    "Splits ops on variables into reads, arithmetic and writes.",
    run,
);

static RULES: &[Rule] = &[
    rule(tf::ResourceGather, gather),
    rule(tf::ResourceGatherNd, gather_nd),
    rule(tf::VariableShape, variable_shape),
    rule(tf::AssignAddVariableOp, |ed, op| update(ed, op, tf::AddV2)),
    rule(tf::AssignSubVariableOp, |ed, op| update(ed, op, tf::Sub)),
];

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    apply_greedily(cx, function, &RuleSet::new().with(RULES), Greedy::BOTTOM_UP);
    Ok(())
}

fn gather(ed: &mut Editor, op: Op) -> Option<()> {
    let [_, indices] = op.operand_array()?;
    let batch_dims = op.int_attr(sym!("batch_dims")).unwrap_or(0);
    // The gathered axis is the first after the batch. A negative count is from the indices' end.
    let axis = if batch_dims < 0 { batch_dims + indices.ty().rank()? as i64 } else { batch_dims };
    let value = read(ed, op, op.ty().element());
    let axis = tf::constant(ed, op.loc(), axis.into());
    let gather =
        tf::GatherV2.at(op.loc()).operands([value, indices, axis]).attrs(tf::inherited_attrs(op));
    gather.attr(sym!("batch_dims"), batch_dims).replace(ed, op);
    Some(())
}

fn gather_nd(ed: &mut Editor, op: Op) -> Option<()> {
    let [_, indices] = op.operand_array()?;
    let value = read(ed, op, op.ty().element());
    let policy = op.attr(sym!("bad_indices_policy"));
    let gather =
        tf::GatherNd.at(op.loc()).operands([value, indices]).attrs(tf::inherited_attrs(op));
    gather.optional_attr(sym!("bad_indices_policy"), policy).replace(ed, op);
    Some(())
}

fn variable_shape(ed: &mut Editor, op: Op) -> Option<()> {
    let value = read(ed, op, types::only_subtype(op.operand(0).ty())?.element());
    tf::Shape.at(op.loc()).operand(value).attrs(tf::inherited_attrs(op)).replace(ed, op);
    Some(())
}

/// `variable = variable (combine) operand`
fn update(ed: &mut Editor, op: Op, combine: OpKind) -> Option<()> {
    let [variable, operand] = op.operand_array()?;
    let element = operand.ty().element();
    let old = read(ed, op, element);
    let ty =
        types::broadcast_type(old.ty(), operand.ty(), element).unwrap_or(Type::unranked(element));
    let new = combine.at(op.loc()).operands([old, operand]).result(ty).value(ed);
    let assign =
        tf::AssignVariableOp.at(op.loc()).operands([variable, new]).attrs(tf::inherited_attrs(op));
    assign.attr(sym!("validate_shape"), false).replace(ed, op);
    Some(())
}

/// Reads the variable that is the op's first operand, just before the op.
fn read(ed: &mut Editor, op: Op, element: Type) -> Value {
    let variable = op.operand(0);
    let ty = types::only_subtype(variable.ty()).unwrap_or(Type::unranked(element));
    tf::ReadVariableOp.at(op.loc()).operand(variable).result(ty).value(ed.before(op))
}
