//! Changes the types of values, with a cast back for each user that needs the old type.

use tfmill_dialect_standard::{Function, func, tensor};
use tfmill_dialect_tensorflow::tf::shapes::meet;
use tfmill_dialect_tensorflow::{device, tf, types};
use tfmill_ir::{Editor, Loc, Op, Point, Region, Type, Value, sym};

/// Whether the op stays valid when an operand's type becomes more precise.
pub fn accepts_refined_operands(user: Op) -> bool {
    matches!(user.dialect_name(), "tf" | "tf_executor") || user.is(device::Return)
}

/// Adds what `known` says to the type of `value`.
pub fn refine(ed: &mut Editor, value: Value, known: Type) {
    set_type(ed, value, meet(value.ty(), known));
}

pub fn set_type(ed: &mut Editor, value: Value, ty: Type) {
    set_type_and_cast(ed, value, ty, &accepts_refined_operands);
}

fn set_type_and_cast(ed: &mut Editor, value: Value, ty: Type, accepts: &dyn Fn(Op) -> bool) {
    let old = value.ty();
    if old == ty {
        return;
    }
    ed.set_type(value, ty);
    if !value.users().all(accepts) {
        let back = cast(ed, Point::after_value(value), value.loc(), value, old);
        ed.replace_uses_if(value, back, |operand| {
            !accepts(operand.user()) && Some(operand.user()) != back.def()
        });
    }
}

pub fn cast(ed: &mut Editor, point: Point, loc: Loc, value: Value, ty: Type) -> Value {
    let element = ty.element();
    let is_tf_element = element.is_int() || element.is_float() || types::definition(ty).is_some();
    ed.with_point(point, |ed| match is_tf_element || element != value.ty().element() {
        true => tf::cast(ed, loc, value, ty),
        false => tensor::Cast.at(loc).operand(value).result(ty).value(ed),
    })
}

/// Like [`set_type`], but for a type that may be *less* precise, which a cast would hide from the
/// function's signature.
pub fn overwrite(ed: &mut Editor, value: Value, ty: Type) {
    let is_only_return =
        |user: Op| user.is(func::Return) && Function::around(user).and_then(only_return).is_some();
    let accepts =
        |user: Op| accepts_refined_operands(user) || user.is(tensor::Cast) || is_only_return(user);
    set_type_and_cast(ed, value, ty, &accepts);
}

pub fn only_return(function: Function) -> Option<Op> {
    let mut returns = function.returns();
    returns.next().filter(|_| returns.next().is_none())
}

/// Sets the argument types of a region, and of its function if it is the body of one.
pub fn set_arguments(ed: &mut Editor, region: Region, types: &[Type]) {
    region.arguments().zip(types).for_each(|(argument, &ty)| overwrite(ed, argument, ty));
    if let Some(function) = region.parent().and_then(Function::new) {
        function.set_signature(ed, &function.arguments().type_vec(), function.outputs());
    }
}

/// Returns the most precise form of each result. Says whether the function's type changed.
pub fn refine_signature(ed: &mut Editor, function: Function) -> bool {
    let Some(exit) = only_return(function) else { return false };
    for operand in exit.operand_uses() {
        let result = operand.value();
        let Some(old_cast) = result.def_of(tf::Cast).or(result.def_of(tensor::Cast)) else {
            continue;
        };
        let (source, ty) = (old_cast.operand(0), meet(result.ty(), old_cast.operand(0).ty()));
        if ty == result.ty() {
            continue;
        }
        let precise = match ty == source.ty() {
            true => source,
            false => recast(ed, old_cast, exit, ty),
        };
        ed.set_use(operand, precise);
        if result.is_unused() {
            ed.erase(old_cast);
        }
    }
    let outputs = exit.operands().type_vec();
    let has_changed = outputs != function.outputs();
    if has_changed {
        function.set_signature(ed, function.inputs(), &outputs);
    }
    has_changed
}

/// A cast like `old_cast` but to `ty`, just before `exit`.
fn recast(ed: &mut Editor, old_cast: Op, exit: Op, ty: Type) -> Value {
    let value = cast(ed, Point::Before(exit), exit.loc(), old_cast.operand(0), ty);
    // Dropping this would change how floats are rounded.
    if let Some(new_cast) = value.def_of(tf::Cast).filter(|_| old_cast.flag(sym!("Truncate"))) {
        ed.set_attr(new_cast, sym!("Truncate"), true);
    }
    value
}
