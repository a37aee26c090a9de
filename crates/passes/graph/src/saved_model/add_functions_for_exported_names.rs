//! Gives each exported name a function of that name.
//!
//! `@f` exported as `["a", "b"]` becomes a private `@f_internal`, and public `@a` and `@b` that call it.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::saved_model::{attr, exported_names, is_own_attr};
use tfmill_ir::{Attr, Op, Point, Result, Visibility, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-saved-model-add-functions-for-exported-names",
    "Makes a function for each exported name.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let top = Point::start(module.body());
    for function in Function::all_in(module).collect::<Vec<_>>() {
        let (names, own_name): (Vec<&str>, _) =
            (exported_names(function.op()).collect(), function.name());
        if names.is_empty() || names == [own_name.as_str()] {
            continue;
        }
        let public_attrs = function.attrs();
        cx.set_attr(function.op(), sym!("sym_name"), format!("{own_name}_internal"));
        cx.remove_attr(function.op(), attr::exported_names());
        cx.set_visibility(function.op(), Visibility::Private);
        function.retain_signature_attrs(cx, |name, _| !is_own_attr(name));

        for name in names {
            let entry = Function::create(
                cx.at(top),
                function.loc(),
                name,
                function.inputs(),
                function.outputs(),
            );
            cx.set_attrs(
                entry.op(),
                public_attrs
                    .with(sym!("sym_name"), name)
                    .with(attr::exported_names(), Attr::array([name])),
            );
            let call =
                func::call(cx.at_end(entry.body()), function.loc(), function, entry.arguments());
            func::Return.at(function.loc()).operands(call.results()).create(cx);
        }
    }
    Ok(())
}
