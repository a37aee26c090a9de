//! Moves the functions of each `tf.XlaCallModule` out of its bytes and into the module.
//!
//! `XlaCallModule {module = "ML..."}` becomes `XlaCallModule {module = "", _entry_function = @main_0}`.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_vhlo::Loaded;
use tfmill_ir::{Attr, Editor, HashMap, Name, Op, Point, Result, Visibility, sym, verify};
use tfmill_rewrite::Pass;

pub const PASS: Pass = Pass::on_module(
    "tf-xla-call-module-deserialization",
    "Opens the StableHLO modules of XlaCallModule ops.",
    |cx, module| {
        let is_closed = |op: &Op| op.is(tf::XlaCallModule) && !op.has_attr(super::entry_function());
        let calls: Vec<Op> = module.walk().filter(is_closed).collect();
        calls.into_iter().try_for_each(|call| open(cx, module, call))
    },
);

fn open(ed: &mut Editor, module: Op, call: Op) -> Result {
    let bytes = call.attr(sym!("module")).and_then(Attr::as_bytes).unwrap_or_default();
    let loaded = tfmill_dialect_vhlo::read(&bytes::Bytes::from_static(bytes));
    let Loaded { module: inner, version } = loaded.map_err(|problem| call.bare_error(problem))?;
    if let Some(problem) = verify(inner).first() {
        return Err(call.bare_error(format_args!("its module is invalid: {}", problem.message)));
    }
    let callees = call.attr(sym!("function_list")).and_then(Attr::as_array).unwrap_or_default();
    super::edit_callbacks(ed, inner, |config| {
        let callee =
            callees.get(usize::try_from(config.get(sym!("called_index"))?.as_int()?).ok()?)?;
        Some(config.without(sym!("called_index")).with(sym!("called_func"), *callee))
    });

    let functions: Vec<Function> = Function::all_in(inner).collect();
    let mut names: HashMap<Name, Name> = HashMap::default();
    for function in &functions {
        let name = module.unused_symbol_name(&function.name());
        names.insert(function.name(), name);
        ed.set_attr(function.op(), sym!("sym_name"), Attr::string(name.as_str()));
        ed.set_attr(function.op(), super::origin_mark(), Attr::unit());
        ed.set_visibility(function.op(), Visibility::Private);
        ed.move_op(function.op(), Point::End(module.body()));
    }
    for op in functions
        .iter()
        .flat_map(|function| function.walk())
        .filter(|op| !op.has_attr(sym!("tf.backend_config")))
    {
        ed.rename_symbol_refs(op, &|old| names.get(&old).copied());
    }
    let main =
        names.get(&sym!("main")).ok_or_else(|| call.bare_error("its module has no `main`"))?;
    ed.set_attr(call, super::entry_function(), Attr::symbol(*main));
    ed.set_attr(call, super::module_attrs(), inner.attrs().as_attr());
    if let Some(version) = version {
        ed.set_attr(call, super::version(), Attr::string(version.to_string()));
    }
    ed.set_attr(call, sym!("module"), Attr::string(""));
    ed.remove_attr(call, sym!("function_list"));
    Ok(())
}
