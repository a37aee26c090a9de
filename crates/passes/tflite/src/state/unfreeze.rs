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

pub const MUTABLE_PASS: Pass = Pass::on_module(
    "unfreeze-mutable-global-tensors",
    "Turns mutable bound variables into handles that the first initializer assigns.",
    run_on_mutable,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let variables = unbind(cx, module, |_| true);
    if !variables.is_empty() {
        let initializer =
            add_initializer(cx, module, "assign_variables", "assign_variables", "restore_op");
        assign(cx, initializer, &variables)?;
    }
    Ok(())
}

fn run_on_mutable(cx: &mut PassContext<'_>, module: Op) -> Result {
    let variables = unbind(cx, module, |variable| variable.has_attr(sym!("is_mutable")));
    if !variables.is_empty() {
        let initializer = saved_model::initializers(module).first().copied().unwrap_or_else(|| {
            let exported = "__tf_saved_model_session_initializer_NoOp";
            let function = add_initializer(cx, module, "NoOp", exported, "init_op");
            module.body().first().into_iter().for_each(|session| cx.move_after(*function, session));
            function
        });
        assign(cx, initializer, &variables)?;
    }
    Ok(())
}

/// Replaces the bound arguments with handles. Gives the variables in use, and erases the others.
fn unbind(cx: &mut Editor, module: Op, is_wanted: fn(Op) -> bool) -> Vec<Op> {
    let is_wanted = |op: &Op| op.is(GlobalTensor) && is_wanted(*op);
    let mut used = HashSet::default();
    for function in Function::all_in(module).filter(|function| function.entry().is_some()) {
        let bound = |index| saved_model::bound_input(function, index).filter(is_wanted);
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
    let (used, unused): (Vec<Op>, Vec<Op>) =
        module.body().ops().filter(is_wanted).partition(|variable| used.contains(variable));
    unused.into_iter().for_each(|variable| cx.erase(variable));
    used
}

fn handle(ed: &mut Editor, variable: Op, ty: Type) -> Value {
    let new = tf::VarHandleOp.at(variable.loc()).attr(sym!("container"), Attr::string(""));
    new.optional_attr(sym!("shared_name"), variable.attr(sym!("sym_name"))).result(ty).value(ed)
}

/// Puts the assignments first in `initializer`, in place of the variables.
fn assign(ed: &mut Editor, initializer: Function, variables: &[Op]) -> Result {
    ed.at_start(initializer.body());
    for &variable in variables {
        let value = variable.attr(sym!("value")).zip(saved_model::bound_type(variable));
        let (value, ty) = value.ok_or_else(|| variable.bare_error("the variable has no value"))?;
        let operands = [handle(ed, variable, ty), tf::constant(ed, variable.loc(), value)];
        let assignment = tf::AssignVariableOp.at(variable.loc()).operands(operands);
        assignment.attr(sym!("validate_shape"), false).create(ed);
    }
    variables.iter().for_each(|&variable| ed.erase(variable));
    Ok(())
}

/// An empty one, which runs before the others.
fn add_initializer(
    ed: &mut Editor,
    module: Op,
    name: &str,
    exported: &str,
    kind: &str,
) -> Function {
    let name = module.unused_symbol_name(name);
    let function = Function::create(ed.at_end(module.body()), module.loc(), name, &[], &[]);
    ed.set_attr(*function, attr::exported_names(), Attr::array([Attr::string(exported)]));
    ed.set_attr(*function, attr::initializer_type(), Attr::string(kind));
    func::Return.at(module.loc()).create(ed.at_end(function.body()));

    let others = saved_model::initializers(module).into_iter().map(Function::symbol);
    let list = Attr::array([function.symbol()].into_iter().chain(others));
    module.body().ops().filter(|op| op.is(SessionInitializer)).for_each(|op| ed.erase(op));
    let session = SessionInitializer.at(module.loc()).attr(sym!("initializers"), list);
    session.create(ed.at_start(module.body()));
    function
}
