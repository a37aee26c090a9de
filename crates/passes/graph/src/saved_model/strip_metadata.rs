//! Removes the `tf_saved_model` attributes, leaving an ordinary module. Upstream has two passes
//! for this, and so there are two names.
//!
//! `func.func @f() attributes {tf_saved_model.exported_names = ["f"]}` becomes `func.func @f()`.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::saved_model::is_own_attr;
use tfmill_ir::{Op, Result};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-strip-saved-module-metadata",
    "Removes the `tf_saved_model` attributes.",
    run,
);
pub const DROP_SEMANTICS: Pass =
    Pass::on_module("drop-savedmodel-semantics", "Removes the `tf_saved_model` attributes.", run);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    for op in module.body().ops().chain([module]) {
        cx.set_attrs(op, op.attrs().filtered(|name, _| !is_own_attr(name)));
    }
    Function::all_in(module)
        .for_each(|function| function.retain_signature_attrs(cx, |name, _| !is_own_attr(name)));
    Ok(())
}
