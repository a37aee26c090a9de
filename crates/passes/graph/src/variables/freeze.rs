//! Turns variables that only an initializer writes into constants.
//!
//! `"tf.ReadVariableOp"("tf.VarHandleOp"() {shared_name = "v"})` becomes a `tf.Const` of `v`, in
//! callees and loops too, and the initializer's assignment goes.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{saved_model, tf};
use tfmill_ir::{Attr, Editor, HashSet, Op, Result, Value, sym};
use tfmill_rewrite::Pass;

use super::{FakeStore, VariableStore, handles_in, shared_name};
use crate::saved_model::freeze_global_tensors::freeze;
use tfmill_analysis::handle_flow::HandleFlow;

pub const TEST_PASS: Pass = Pass::on_module(
    "tf-freeze-variables-test-pass",
    "Freezes read-only variables, from a fake store.",
    |cx, module| freeze_variables(cx, module, &FakeStore),
);

pub fn freeze_variables(ed: &mut Editor, module: Op, store: &dyn VariableStore) -> Result {
    Function::all_in(module).try_for_each(check_input_shapes)?;
    let flow = HandleFlow::new(module);
    let initializers: HashSet<Function> = saved_model::initializers(module).into_iter().collect();
    let initializes = |op: Op| {
        op.is(tf::AssignVariableOp)
            && Function::around(op).is_some_and(|function| initializers.contains(&function))
    };
    let users = |handle: Op| {
        flow.aliases(handle.result(0))
            .into_iter()
            .flat_map(|alias| flow.final_uses(alias))
            .map(|operand| operand.user())
    };
    let identity = |handle: Op| (handle.str_attr(sym!("container")), shared_name(handle));

    let is_written =
        |&handle: &Op| users(handle).any(|user| !user.is(tf::ReadVariableOp) && !initializes(user));
    let written: HashSet<_> = handles_in(module).filter(is_written).map(identity).collect();
    let frozen = handles_in(module).filter(|&handle| !written.contains(&identity(handle)));
    let frozen: Vec<(Value, Attr)> = frozen
        .filter_map(|handle| Some((handle.result(0), store.value(shared_name(handle))?)))
        .collect();

    let assignments = frozen
        .iter()
        .filter_map(|(handle, _)| handle.def())
        .flat_map(users)
        .filter(|&user| initializes(user));
    assignments.collect::<Vec<_>>().into_iter().for_each(|assignment| ed.erase(assignment));
    freeze(ed, module, &frozen)
}

/// The attribute loses an entry with each argument, so it must have one for each.
fn check_input_shapes(function: Function) -> Result {
    let Some(shapes) = function.attr(sym!("tf._input_shapes")).and_then(Attr::as_array) else {
        return Ok(());
    };
    let (arguments, shapes) = (function.inputs().len(), shapes.len());
    if arguments == shapes {
        return Ok(());
    }
    Err(function.bare_error(format_args!(
        "Number of arguments and 'tf._input_shapes' attribute size do not match. Num args: {arguments}, tf._input_shapes size: {shapes}"
    )))
}
