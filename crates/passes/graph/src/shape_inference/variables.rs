//! Finds the shapes of variables, and of restored values, from how they are used.

use tfmill_dialect_tensorflow::tf::shapes::meet_shape;
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Editor, Op, Type};

use super::retype;

/// Refines a variable that is only read and assigned, always with one static shape.
pub fn refine_handle(ed: &mut Editor, op: Op) {
    if types::only_subtype(op.ty()).is_none_or(|held| held.static_shape().is_some()) {
        return;
    }
    let mut held: Option<Type> = None;
    for user in op.users() {
        let ty = match user.kind() {
            tf::AssignVariableOp => user.operand(1).ty(),
            tf::ReadVariableOp if user.ty().static_shape().is_some() => user.ty(),
            tf::ReadVariableOp => continue,
            _ => return,
        };
        if *held.get_or_insert(ty) != ty {
            return;
        }
    }
    if let Some(held) = held {
        retype::refine(ed, op.result(0), types::with_subtypes(op.ty(), &[held]));
    }
}

/// A restored value has the shape of the variable that it is assigned to.
pub fn refine_restored(ed: &mut Editor, op: Op) {
    if op.result_count() != 1 {
        return;
    }
    let mut users: Vec<Op> = op.users().collect();
    while let Some(user) = users.pop() {
        match user.kind() {
            tf::Cast | tf::Identity => users.extend(user.users()),
            tf::AssignVariableOp => {
                let shape = types::only_subtype(user.operand(0).ty()).and_then(Type::shape);
                retype::set_type(ed, op.result(0), meet_shape(op.ty(), shape));
            }
            _ => {}
        }
    }
}
