//! Passes over modules with SavedModel semantics.

pub mod add_functions_for_exported_names;
pub mod dedup_bound_inputs;
pub mod freeze_global_tensors;
pub mod initializer_to_function;
pub mod lift_variables;
pub mod localize_var_handles;
pub mod optimize_global_tensors;
pub mod remove_vars_in_initializer;
pub mod strip_metadata;

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::saved_model::{GlobalTensor, bound_input};
use tfmill_ir::{Op, Value};

/// Each argument that is bound to a variable, with that variable.
fn bound_variables(module: Op) -> impl Iterator<Item = (Value, Op)> {
    Function::all_in(module).flat_map(|function| {
        let variable = move |argument: Value| {
            bound_input(function, argument.index()).filter(|op| op.is(GlobalTensor))
        };
        function.arguments().filter_map(move |argument| Some((argument, variable(argument)?)))
    })
}
