//! Moves the values of variables from the `restore_op` initializer to a checkpoint, in three steps:
//! a function that saves them, ops that restore them, and removal of the constants.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{
    Attr, Editor, Loc, Mapping, Op, Point, Result, Tensor, Type, Value, Visibility, ensure, sym,
};
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};

use crate::entry::{SAVE_FUNCTION, add_file_prefix, named_loc, restore_function, scalar_string};

/// Adds `@tf_quant__save`, which reads the variables and writes them with `tf.SaveV2`.
pub const INSERT_SAVE: Pass = Pass::on_module(
    "quant-insert-save-op",
    "Adds a function that saves the variables.",
    insert_save,
);

/// The initializer gets the checkpoint's path, and ends by assigning what `tf.RestoreV2` reads.
pub const INSERT_RESTORE: Pass = Pass::on_module(
    "quant-insert-restore-op",
    "Makes the initializer restore the variables from a checkpoint.",
    insert_restore,
);

/// Removes each `"tf.AssignVariableOp"(%handle, %constant)` from the initializer.
pub const REMOVE_CONSTANT_INITS: Pass = Pass::on_module(
    "quant-remove-var-init-by-const",
    "Removes the initializer's assignments of constants to variables.",
    remove_constant_inits,
);

fn insert_save(cx: &mut PassContext<'_>, module: Op) -> Result {
    let Some(restore) = restore_function(module) else { return Ok(()) };
    let handles: Vec<Op> = restore.region(0).ops().filter(|op| op.is(tf::VarHandleOp)).collect();
    if handles.is_empty() {
        return Ok(());
    }
    ensure!(
        module,
        module.lookup_symbol(SAVE_FUNCTION.into()).is_none(),
        "already has @{SAVE_FUNCTION}"
    );
    let loc = named_loc(SAVE_FUNCTION);
    let save =
        Function::create(cx.at_end(module.body()), loc, SAVE_FUNCTION, &[scalar_string()], &[]);
    cx.set_visibility(*save, Visibility::Private);
    let prefix = save.body().argument(0);
    cx.set_argument_loc(prefix, loc);
    cx.at_end(save.body());
    let copies: Vec<Op> =
        handles.iter().map(|&handle| cx.clone_op(handle, &mut Mapping::new())).collect();
    let mut values = Vec::new();
    for &handle in &copies {
        let read = tf::ReadVariableOp.at(handle.loc()).operand(handle.result(0));
        values.push(read.result(held_type(handle)?).value(cx));
    }
    let keys = keys(cx, &handles);
    tf::SaveV2
        .at(named_loc("tf_quant__save_save_v2"))
        .operand(prefix)
        .operands(keys)
        .operands(values)
        .create(cx);
    func::Return.at(named_loc("tf_quant__save_return")).create(cx);
    Ok(())
}

fn insert_restore(cx: &mut PassContext<'_>, module: Op) -> Result {
    let Some(function) = restore_function(module) else { return Ok(()) };
    let handles: Vec<Op> = function.region(0).ops().filter_map(handle_given_constant).collect();
    if handles.is_empty() {
        return Ok(());
    }
    let types: Vec<Type> = handles.iter().copied().map(held_type).collect::<Result<_>>()?;
    let prefix = add_file_prefix(cx, function);
    cx.at(function.body().terminator().map_or(Point::End(function.body()), Point::Before));
    let keys = keys(cx, &handles);
    let restore =
        tf::RestoreV2.at(function.loc()).operand(prefix).operands(keys).results(types).create(cx);
    for (handle, value) in handles.into_iter().zip(restore.results()) {
        // The node's name must be the checkpoint's key.
        cx.set_loc(handle, named_loc(shared_name(handle)));
        assign(cx, function.loc(), handle.result(0), value);
    }
    Ok(())
}

fn remove_constant_inits(cx: &mut PassContext<'_>, module: Op) -> Result {
    let Some(function) = restore_function(module) else { return Ok(()) };
    for op in function.walk_post_order().filter(|&op| handle_given_constant(op).is_some()) {
        cx.erase(op);
    }
    apply_greedily(cx, *function, &RuleSet::new(), Greedy::BOTTOM_UP);
    Ok(())
}

pub fn assign(ed: &mut Editor, loc: Loc, handle: Value, value: Value) {
    tf::AssignVariableOp
        .at(loc)
        .operands([handle, value])
        .attr(sym!("validate_shape"), false)
        .create(ed);
}

fn handle_given_constant(op: Op) -> Option<Op> {
    let [handle, value] = op.operand_array().filter(|_| op.is(tf::AssignVariableOp))?;
    value.def_of(tf::Const).and(handle.def_of(tf::VarHandleOp))
}

fn shared_name(handle: Op) -> &'static str {
    handle.str_attr(sym!("shared_name")).unwrap_or_default()
}

fn held_type(handle: Op) -> Result<Type> {
    types::only_subtype(handle.ty())
        .ok_or_else(|| handle.error("does not say what its variable holds"))
}

/// The names of the variables, and for each an empty slice, which means all of it.
fn keys(ed: &mut Editor, handles: &[Op]) -> [Value; 2] {
    let shape = [handles.len() as i64];
    let mut strings = |name: &str, text: fn(Op) -> &'static str| {
        let texts = handles.iter().map(|&handle| text(handle).as_bytes().into()).collect();
        let tensor = Tensor::from_strings(&shape, texts).expect("one string for each handle");
        tf::constant(
            ed,
            named_loc(name),
            Attr::dense(Type::tensor(&shape, types::string()), tensor),
        )
    };
    [strings("tensor_names", shared_name), strings("shape_and_slices", |_| "")]
}
