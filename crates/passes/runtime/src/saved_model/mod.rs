//! Makes a SavedModel a plain module whose functions have their exported names.
//!
//! Variables become handles that `@_tfrt_variable_init` fills. With `hoist-invariant-ops`, what is
//! the same in every call is computed once, in `@_tfrt_resource_init`:
//! ```mlir
//! %h = "tf.VarHandleOp"() {shared_name = "w"}
//! %w = "tf.ReadVariableOp"(%h)
//! ```
//! becomes `%w = "tf._TfrtGetResource"() {indices = [0]}` if only initializers write `w`.
//!
//! The module's `tfrt.initializers` lists what must run, in order, before `@_tfrt_resource_init`.

mod bound_inputs;
mod hoist;
mod invariants;

pub use invariants::identity;
use tfmill_dialect_runtime::interface::initializers_attr;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::saved_model;
use tfmill_ir::{Attr, Editor, HashMap, Name, Op, Result, Visibility, ensure, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

pub const PASS: Pass = Pass::on_module(
    "tfrt-lower-tf-savedmodel",
    "Lowers a SavedModel for the serving runtime.",
    run,
)
.options(&[
    PassOption::new("hoist-invariant-ops", "false", "Compute at load time what can be."),
    PassOption::new("fuse-get-resource-ops", "true", "Fetch hoisted values with one op."),
]);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    if !saved_model::has_semantics(module) {
        return Ok(());
    }
    let own = saved_model::initializers(module);
    let initializers: Vec<Function> =
        bound_inputs::localize(cx, module).into_iter().chain(own).collect();
    if cx.option("hoist-invariant-ops")? {
        let fuse = cx.option("fuse-get-resource-ops")?;
        hoist::hoist(cx, module, &initializers, fuse);
    }
    for op in module.body().ops().filter(|op| op.dialect_name() == "tf_saved_model") {
        cx.erase(op);
    }
    use_exported_names(cx, module)?;
    let mut attrs = module.attrs().filtered(|name, _| !saved_model::is_own_attr(name));
    if !initializers.is_empty() {
        attrs = attrs.with(initializers_attr(), Attr::array(initializers.iter().map(|f| f.name())));
    }
    cx.set_attrs(module, attrs);
    Ok(())
}

fn use_exported_names(ed: &mut Editor, module: Op) -> Result {
    let mut renamed = HashMap::default();
    for function in Function::all_in(module).collect::<Vec<_>>() {
        let names: Vec<&str> = saved_model::exported_names(*function).collect();
        ed.set_attrs(
            *function,
            function.attrs().filtered(|name, _| !saved_model::is_own_attr(name)),
        );
        function.retain_signature_attrs(ed, |name, _| !saved_model::is_own_attr(name));
        for (index, name) in names.into_iter().map(Name::new).enumerate() {
            let is_free = module.lookup_symbol(name).is_none_or(|holder| holder == *function);
            ensure!(function, is_free, "is exported as '{name}', which names another symbol");
            if index == 0 {
                renamed.insert(function.name(), name);
                ed.set_attr(*function, sym!("sym_name"), name);
            } else {
                let copy = function.duplicate(ed, &name);
                ed.set_visibility(*copy, Visibility::Public);
            }
        }
    }
    for op in module.walk().skip(1) {
        ed.rename_symbol_refs(op, &|name| renamed.get(&name).copied());
    }
    Ok(())
}
