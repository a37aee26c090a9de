//! Turns reference variables into resource variables, which are all that the runtime has.
//!
//! ```mlir
//! %ref = "tf.VariableV2"() {shared_name = "v"}
//! "tf.Assign"(%ref, %x)
//! %y = "tf.Identity"(%ref)
//! ```
//! becomes a `tf.VarHandleOp`, a `tf.AssignVariableOp` and a `tf.ReadVariableOp`.

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Editor, Op, Result, Type, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_functions(
    "tfrt-convert-ref-variables",
    "Turns reference variables into resource variables.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for variable in function.walk_post_order().filter(|op| op.is(tf::VariableV2)) {
        let text = |name| variable.str_attr(name).unwrap_or_default();
        if text(sym!("shared_name")).is_empty() {
            cx.emit(
                variable.error("unable to convert reference variables with empty shared_names."),
            );
            continue;
        }
        let handle = (tf::VarHandleOp.at(variable.loc()))
            .attr(sym!("container"), text(sym!("container")))
            .attr(sym!("shared_name"), text(sym!("shared_name")))
            .optional_attr(sym!("device"), variable.attr(sym!("device")))
            .result(Type::tensor(&[], types::resource(&[types::drop_ref(variable.ty())])))
            .value(cx.before(variable));
        convert_uses(cx, variable.result(0), handle)?;
        cx.erase(variable);
    }
    Ok(())
}

fn convert_uses(ed: &mut Editor, reference: Value, handle: Value) -> Result {
    let held = types::drop_ref(reference.ty());
    while let Some(operand) = reference.uses().next() {
        let user = operand.user();
        let on_handle = |kind: tfmill_ir::OpKind| {
            let op = kind.at(user.loc()).operand(handle);
            op.optional_attr(sym!("device"), user.attr(sym!("device")))
        };
        let write = match user.name() {
            "tf.Assign" => Some(tf::AssignVariableOp),
            "tf.AssignAdd" => Some(tf::AssignAddVariableOp),
            "tf.AssignSub" => Some(tf::AssignSubVariableOp),
            _ => None,
        };
        match (write, user.operand_array()) {
            (Some(kind), Some([_, mut value])) if operand.index() == 0 => {
                if value.ty() != types::drop_ref(value.ty()) {
                    let copy = tf::Identity.at(user.loc()).operand(value);
                    value = copy.result(types::drop_ref(value.ty())).value(ed.before(user));
                }
                on_handle(kind).operand(value).create(ed.before(user));
                // What an assignment gives is the variable again.
                ed.replace_op(user, user.results().map(|_| reference));
            }
            _ if user.is(tf::Identity) => {
                on_handle(tf::ReadVariableOp).result(types::drop_ref(user.ty())).replace(ed, user);
            }
            _ if write.is_some() || (user.dialect_name() == "tf" && user.has_no_effects()) => {
                let read = on_handle(tf::ReadVariableOp).result(held).value(ed.before(user));
                ed.set_use(operand, read);
            }
            _ => {
                return Err(
                    user.error("uses a reference variable in a way that has no resource form")
                );
            }
        }
    }
    Ok(())
}
