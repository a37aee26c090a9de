//! Binds arguments that name a variable to global tensors that hold its value.
//!
//! `%v {tf.resource_name = "w"}` becomes `%v {tf_saved_model.bound_input = @w}`, and the module
//! gains a `tf_saved_model.global_tensor` called `w`.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::saved_model::{GlobalTensor, attr, bound_type};
use tfmill_ir::{Attr, AttrKind, Editor, Name, Op, Point, Result, sym};
use tfmill_rewrite::{Pass, PassOption};

use super::{FakeStore, VariableStore};

pub const TEST_PASS: Pass = Pass::on_module(
    "tf-saved-model-lift-variables-test",
    "Binds named resources to global tensors, from a fake store.",
    |cx, module| {
        let by_reference = cx.option("import-variables-as-dense-resources")?;
        lift_arguments(cx, module, Some(&FakeStore), by_reference)
    },
)
.options(&[PassOption::new(
    "import-variables-as-dense-resources",
    "false",
    "Name each value rather than hold it.",
)]);

pub const WITHOUT_STORE: Pass = Pass::on_module(
    "tf-saved-model-lift-variables-invalid-session-test",
    "Tries to bind named resources with no store, and fails.",
    |cx, module| lift_arguments(cx, module, None, false),
);

pub fn lift_arguments(
    ed: &mut Editor,
    module: Op,
    store: Option<&dyn VariableStore>,
    by_reference: bool,
) -> Result {
    let top = Point::start(module.body());
    let suffixes = std::iter::once(String::new()).chain((1..).map(|number| format!("_{number}")));
    let mut labels = suffixes.map(|suffix| Name::new(&format!("dense_elements_f32{suffix}")));
    for function in Function::all_in(module) {
        let mut attrs = function.all_arg_attrs();
        for (argument, attrs) in function.arguments().zip(&mut attrs) {
            let Some(name) =
                attrs.get(sym!("tf.resource_name")).and_then(Attr::as_str).map(Name::new)
            else {
                continue;
            };
            let store = store.ok_or_else(|| module.error("no session provided"))?;
            let global = match module.lookup_symbol(name) {
                Some(global) => Some(global),
                None => store.value(&name).and_then(|value| {
                    let label = by_reference.then(|| labels.next()).flatten();
                    add_global(ed.at(top), module, name, value, label)
                }),
            };
            let ty = global.and_then(bound_type).ok_or_else(|| {
                module.error(format_args!("has no value for the variable '{name}'"))
            })?;
            ed.set_type(argument, ty);
            *attrs = attrs
                .without(sym!("tf.resource_name"))
                .with(attr::bound_input(), Attr::symbol(name));
        }
        function.sync_signature(ed);
        function.set_all_arg_attrs(ed, &attrs);
    }
    Ok(())
}

/// With a `label`, the global names its value rather than holds it.
fn add_global(
    ed: &mut Editor,
    module: Op,
    name: Name,
    value: Attr,
    label: Option<Name>,
) -> Option<Op> {
    let ty = value.ty()?;
    let value = label.map_or(value, |name| Attr::new(AttrKind::Resource { ty, name }));
    let global = GlobalTensor.at(module.loc()).attr(sym!("sym_name"), name).attr(sym!("type"), ty);
    Some(global.attr(sym!("value"), value).attr(sym!("is_mutable"), Attr::unit()).create(ed))
}
