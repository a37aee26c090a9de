//! Passes between the forms of control flow: functions, regions and branches.

pub mod drop_while_shape_invariant;
pub mod functionalize;
pub mod guarantee_all_funcs_one_use;
pub mod hoist_loop_invariant;
pub mod remove_unused_arguments;
pub mod remove_unused_while_results;
pub mod to_cfg;
pub mod to_functional;
pub mod to_regions;

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Dict, Editor, Loc, Name, Op, Type, Value, sym};

/// The attributes that name the functions of a `GeneratorDataset`, in the order of its regions.
fn generator_functions() -> [Name; 3] {
    [sym!("init_func"), sym!("next_func"), sym!("finalize_func")]
}

/// The attributes that survive a change of form: the device, the private ones, and those named.
fn carried_attrs(op: Op, also: &[Name]) -> Dict {
    op.attrs()
        .filtered(|name, _| name.starts_with('_') || name == sym!("device") || also.contains(&name))
}

fn cast_all(
    ed: &mut Editor,
    loc: Loc,
    values: impl IntoIterator<Item = Value>,
    types: &[Type],
) -> Vec<Value> {
    let cast = |(value, &ty): (Value, &Type)| {
        if value.ty() == ty { value } else { tf::cast(ed, loc, value, ty) }
    };
    values.into_iter().zip(types).map(cast).collect()
}

fn call_with_casts(
    ed: &mut Editor,
    loc: Loc,
    callee: Function,
    arguments: impl IntoIterator<Item = Value>,
) -> Op {
    let arguments = cast_all(ed, loc, arguments, callee.inputs());
    func::call(ed, loc, callee, arguments)
}

fn scalar_bool() -> Type {
    Type::tensor(&[], Type::i1())
}

fn to_bool(ed: &mut Editor, loc: Loc, value: Value) -> Value {
    tf::ToBool.at(loc).operand(value).result(scalar_bool()).value(ed)
}
