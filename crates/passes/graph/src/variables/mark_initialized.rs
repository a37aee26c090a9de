//! Records on each variable handle whether the variable has a value.
//!
//! `"tf.VarHandleOp"()` becomes `"tf.VarHandleOp"() {_is_initialized = true}`.

use tfmill_ir::{Editor, Op, Result, sym};
use tfmill_rewrite::Pass;

use super::{FakeStore, VariableStore, handles_in, shared_name};

pub const TEST_PASS: Pass = Pass::on_functions(
    "tf-saved-model-mark-initialized-variables-test",
    "Marks the variables that a fake store holds.",
    |cx, function| mark_initialized(cx, function, Some(&FakeStore)),
);

pub const WITHOUT_STORE: Pass = Pass::on_functions(
    "tf-saved-model-mark-initialized-variables-invalid-session-test",
    "Marks variables with no store, which marks none.",
    |cx, function| mark_initialized(cx, function, None),
);

pub fn mark_initialized(ed: &mut Editor, root: Op, store: Option<&dyn VariableStore>) -> Result {
    let Some(store) = store else { return Ok(()) };
    for handle in handles_in(root) {
        ed.set_attr(handle, sym!("_is_initialized"), store.value(shared_name(handle)).is_some());
    }
    Ok(())
}
