//! Turns the variables that a SavedModel binds to arguments into handles, and gives them their
//! values in an initializer that runs before the others.
//!
//! ```mlir
//! func.func @f(%v {tf_saved_model.bound_input = @v})
//! ```
//! becomes `func.func @f() { %v = "tf.VarHandleOp"() <{shared_name = "v"}> }`.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::saved_model::{self, GlobalTensor, SessionInitializer, attr};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, HashSet, Op, Result, Type, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "mill-unfreeze-variables",
    "Turns bound variables into handles that an initializer assigns.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mut used = HashSet::default();
    for function in Function::all_in(module).filter(|function| function.entry().is_some()) {
        let bound =
            |index| saved_model::bound_input(function, index).filter(|op| op.is(GlobalTensor));
        let variables: Vec<Option<Op>> = (0..function.inputs().len()).map(bound).collect();
        for (argument, variable) in function.arguments().zip(&variables) {
            if let Some(variable) = variable.filter(|_| !argument.is_unused()) {
                let handle = handle(cx.at_start(function.body()), variable, argument.ty());
                cx.replace_all_uses(argument, handle);
                used.insert(variable);
            }
        }
        function.retain_arguments(cx, |index| variables[index].is_none());
    }
    let variables: Vec<Op> = module.body().ops().filter(|op| op.is(GlobalTensor)).collect();
    let assigned: Vec<Op> = variables.iter().copied().filter(|op| used.contains(op)).collect();
    if !assigned.is_empty() {
        add_initializer(cx, module, &assigned)?;
    }
    variables.into_iter().for_each(|variable| cx.erase(variable));
    Ok(())
}

fn handle(ed: &mut Editor, variable: Op, ty: Type) -> Value {
    let new = tf::VarHandleOp.at(variable.loc()).attr(sym!("container"), Attr::string(""));
    new.optional_attr(sym!("shared_name"), variable.attr(sym!("sym_name"))).result(ty).value(ed)
}

fn add_initializer(ed: &mut Editor, module: Op, variables: &[Op]) -> Result {
    let name = module.unused_symbol_name("assign_variables");
    let function = Function::create(ed.at_end(module.body()), module.loc(), name, &[], &[]);
    ed.set_attr(*function, attr::exported_names(), Attr::array([Attr::string(name.as_str())]));
    ed.set_attr(*function, attr::initializer_type(), Attr::string("restore_op"));
    ed.at_end(function.body());
    for &variable in variables {
        let value = variable.attr(sym!("value")).zip(saved_model::bound_type(variable));
        let (value, ty) = value.ok_or_else(|| variable.bare_error("the variable has no value"))?;
        let operands = [handle(ed, variable, ty), tf::constant(ed, variable.loc(), value)];
        tf::AssignVariableOp.at(variable.loc()).operands(operands).create(ed);
    }
    func::Return.at(module.loc()).create(ed);

    let others = saved_model::initializers(module).into_iter().map(Function::symbol);
    let list = Attr::array([function.symbol()].into_iter().chain(others));
    module.body().ops().filter(|op| op.is(SessionInitializer)).for_each(|op| ed.erase(op));
    let session = SessionInitializer.at(module.loc()).attr(sym!("initializers"), list);
    session.create(ed.at_start(module.body()));
    Ok(())
}
