//! Marks variables that nothing can write as immutable, and removes those that nothing uses.
//!
//! A `"tf_saved_model.global_tensor"() {is_mutable}` that is not exported, and whose handle only
//! ever reaches `tf.ReadVariableOp`, loses `is_mutable`.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::saved_model::{self, GlobalTensor, attr, is_exported};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{HashMap, Op, Result, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

use tfmill_analysis::handle_flow::HandleFlow;

pub const PASS: Pass = Pass::on_module(
    "tf-saved-model-optimize-global-tensors",
    "Finds immutable and unused variables.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    if !saved_model::has_semantics(module) {
        return Ok(());
    }
    for function in Function::all_in(module).filter(|function| function.entry().is_some()) {
        let is_idle = |index| {
            function.arg_attr(index, attr::bound_input()).is_some()
                && function.body().argument(index).is_unused()
        };
        if (0..function.inputs().len()).any(is_idle) {
            function.retain_arguments(cx, |index| !is_idle(index));
        }
    }
    let mut bindings: HashMap<Op, Vec<Value>> = HashMap::default();
    super::bound_variables(module)
        .for_each(|(argument, variable)| bindings.entry(variable).or_default().push(argument));

    let flow = HandleFlow::new(module);
    for variable in module.body().ops().filter(|&op| op.is(GlobalTensor) && !is_exported(op)) {
        let Some(arguments) = bindings.get(&variable) else {
            cx.erase(variable);
            continue;
        };
        let mut uses = arguments
            .iter()
            .flat_map(|&argument| flow.aliases(argument))
            .flat_map(|alias| flow.final_uses(alias));
        let has_fixed_shape =
            variable.type_attr(sym!("type")).is_some_and(|ty| ty.static_shape().is_some());
        if has_fixed_shape && uses.all(|operand| is_plain_read(operand.user())) {
            cx.remove_attr(variable, sym!("is_mutable"));
        }
    }
    Ok(())
}

/// An op that is not understood may do anything with the handles that its regions capture.
fn is_plain_read(op: Op) -> bool {
    op.is(tf::ReadVariableOp) && op.ancestors().all(|op| op.info().is_registered())
}
