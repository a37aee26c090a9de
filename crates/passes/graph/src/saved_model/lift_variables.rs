//! Lifts variables out of exported functions, into global tensors that hold their values. It is a
//! function and not a pass, because the values come from outside the module.
//!
//! ```mlir
//! func.func @f() {
//!   %v = "tf.VarHandleOp"() {shared_name = "v"}
//! ```
//! becomes
//! ```mlir
//! "tf_saved_model.global_tensor"() {is_mutable, sym_name = "v", value = dense<..>}
//! func.func @f(%v {tf_saved_model.bound_input = @v}) {
//! ```

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{executor, saved_model, tf, types};
use tfmill_ir::{Attr, Dict, Editor, HashMap, Loc, Name, Op, Point, Type, Value, sym};

/// `value_of` gives the value for a `shared_name`. A variable without one stays where it is.
pub fn lift_variables(ed: &mut Editor, module: Op, value_of: &dyn Fn(Name) -> Option<Attr>) {
    let mut globals: HashMap<Name, (Name, Type)> = HashMap::default();
    let top = Point::start(module.body());
    for function in Function::all_in(module).filter(|function| saved_model::is_exported(**function))
    {
        let mut arguments: HashMap<Name, Value> = HashMap::default();
        let mut attrs = function.all_arg_attrs();
        for handle in function.walk().filter(|op| op.is(tf::VarHandleOp)).collect::<Vec<_>>() {
            let name = Name::new(handle.str_attr(sym!("shared_name")).unwrap_or_default());
            let Some(value) = value_of(name) else { continue };
            let (symbol, ty) = *globals
                .entry(name)
                .or_insert_with(|| add_global(ed.at(top), module, handle, name, value));
            let argument = *arguments.entry(name).or_insert_with(|| {
                attrs.push(Dict::new([(saved_model::attr::bound_input(), Attr::symbol(symbol))]));
                ed.add_argument(function.body(), ty, handle.loc())
            });
            replace(ed, handle, argument);
        }
        function.sync_signature(ed);
        function.set_all_arg_attrs(ed, &attrs);
    }
}

/// Gives the global's symbol, and the type of a handle to it.
fn add_global(ed: &mut Editor, module: Op, handle: Op, name: Name, value: Attr) -> (Name, Type) {
    // A variable of open shape may later be given a value of another.
    let ty = types::only_subtype(handle.ty()).or(value.ty()).expect("a tensor has a type");
    let symbol = module.unused_symbol_name(&name);
    let global = saved_model::GlobalTensor.at(Loc::UNKNOWN).attr(sym!("sym_name"), symbol);
    let global = global.attr(sym!("type"), ty).attr(sym!("value"), value);
    global.attr(sym!("is_mutable"), Attr::unit()).create(ed);
    (symbol, Type::tensor(&[], types::resource(&[ty])))
}

/// An island that only made the handle goes too, unless control edges pass through it.
fn replace(ed: &mut Editor, handle: Op, argument: Value) {
    let island = handle.parent().filter(|parent| parent.is(executor::Island));
    ed.replace_op(handle, [argument]);
    let Some(island) = island.filter(|island| island.operand_count() == 0) else { return };
    let only_yields = island
        .body()
        .first()
        .is_some_and(|op| op.is(executor::Yield) && op.operands().eq([argument]));
    if only_yields && island.result(1).is_unused() {
        ed.replace_all_uses(island.result(0), argument);
        ed.erase(island);
    }
}
