//! Replaces the list of initializers with one exported function that calls them in turn.
//!
//! `"tf_saved_model.session_initializer"() {initializers = [@a, @b]}` becomes
//! `func.func @session_initializer() { call @a(); call @b() }`.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::saved_model::{self, SessionInitializer, attr};
use tfmill_ir::{Attr, Op, Result, Visibility, ensure};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-saved-model-convert-session-initializer-to-function",
    "Makes one function of the initializers.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let Some(list) = module.body().ops().find(|op| op.is(SessionInitializer)) else {
        return Ok(());
    };
    let name = module.unused_symbol_name("session_initializer");
    let entry = Function::create(cx.before(list), list.loc(), name, &[], &[]);
    cx.set_attr(entry.op(), attr::exported_names(), Attr::array([name]));
    for initializer in saved_model::initializers(module) {
        ensure!(
            initializer,
            initializer.inputs().is_empty(),
            "takes arguments, so it cannot be called as an initializer"
        );
        cx.remove_attr(initializer.op(), attr::exported_names());
        cx.set_visibility(initializer.op(), Visibility::Private);
        func::call(cx.at_end(entry.body()), list.loc(), initializer, []);
    }
    func::Return.at(list.loc()).create(cx.at_end(entry.body()));
    cx.erase(list);
    Ok(())
}
