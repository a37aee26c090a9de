//! Makes a model carry its variables' values, by assigning them in its restoring initializer.
//!
//! For each `"tf.VarHandleOp"() {shared_name = "v"}`, the initializer gains
//! `"tf.AssignVariableOp"(%v, %value)`. It is made if there is none.

use tfmill_dialect_standard::{Function, arith, func};
use tfmill_dialect_tensorflow::saved_model::{self, SessionInitializer, attr};
use tfmill_dialect_tensorflow::tf::{self, device_name::DeviceName};
use tfmill_ir::{Attr, Editor, HashSet, Mapping, Op, Result, sym};
use tfmill_rewrite::Pass;

use super::{FakeStore, VariableStore, handles_in, shared_name};

pub const TEST_PASS: Pass = Pass::on_module(
    "tf-saved-model-initialize-variables-in-session-init",
    "Assigns variables in the initializer, from a fake store.",
    |cx, module| initialize_variables(cx, module, Some(&FakeStore)),
);

pub const WITHOUT_STORE: Pass = Pass::on_module(
    "fail-to-fetch-local-device-manager",
    "Tries to assign variables in the initializer with no store, and fails.",
    |cx, module| initialize_variables(cx, module, None),
);

pub fn initialize_variables(
    ed: &mut Editor,
    module: Op,
    store: Option<&dyn VariableStore>,
) -> Result {
    let store = store.ok_or_else(|| {
        module.bare_error("failed to fetch device manager: No Local Device Manager")
    })?;
    let mut seen = HashSet::default();
    let has_device = |handle: &Op| {
        DeviceName::parse(handle.str_attr(sym!("device")).unwrap_or_default()).is_some()
    };
    let handles: Vec<Op> = handles_in(module)
        .filter(|handle| has_device(handle) && seen.insert(shared_name(*handle)))
        .collect();
    let value = |&handle: &Op| {
        let name = shared_name(handle);
        store
            .value(name)
            .ok_or_else(|| module.bare_error(format_args!("Can't find variable {name} in session")))
    };
    let values: Vec<Attr> = handles.iter().map(value).collect::<Result<_>>()?;

    let initializer = restorer(ed, module);
    ed.at_start(initializer.body());
    for (handle, value) in handles.into_iter().zip(values) {
        let variable = ed.clone_op(handle, &mut Mapping::new()).result(0);
        tf::AssignVariableOp
            .at(handle.loc())
            .operands([variable, arith::constant(ed, handle.loc(), value)])
            .create(ed);
    }
    Ok(())
}

fn restorer(ed: &mut Editor, module: Op) -> Function {
    let mut all = saved_model::initializers(module);
    if let Some(&found) = all
        .iter()
        .find(|function| function.str_attr(attr::initializer_type()) == Some("restore_op"))
    {
        return found;
    }
    let name = module.unused_symbol_name("SessionInitializerFunction");
    let function = Function::create(ed.at_start(module.body()), module.loc(), name, &[], &[]);
    ed.set_attr(function.op(), attr::exported_names(), Attr::array([name]));
    ed.set_attr(function.op(), attr::initializer_type(), "restore_op");
    func::Return.at(module.loc()).create(ed.at_end(function.body()));

    all.insert(0, function);
    let names = Attr::array(all.into_iter().map(Function::symbol));
    match module.body().ops().find(|op| op.is(SessionInitializer)) {
        Some(list) => ed.set_attr(list, sym!("initializers"), names),
        None => {
            _ = SessionInitializer
                .at(module.loc())
                .attr(sym!("initializers"), names)
                .create(ed.before(function.op()))
        }
    }
    function
}
