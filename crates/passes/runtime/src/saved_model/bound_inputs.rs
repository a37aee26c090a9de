//! Replaces the arguments that are bound to variables and assets with ops that look them up.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::{saved_model, tf, types};
use tfmill_ir::{Attr, Editor, Op, Tensor, Type, Value, sym};

/// Gives the function that assigns the variables their values, if there are any.
pub fn localize(ed: &mut Editor, module: Op) -> Option<Function> {
    for function in Function::all_in(module) {
        let targets: Vec<Option<Op>> = (0..function.inputs().len())
            .map(|index| saved_model::bound_input(function, index))
            .collect();
        for (argument, target) in function.arguments().zip(&targets) {
            if let Some(target) = *target {
                let value = look_up(ed.at_start(function.body()), target, argument.ty());
                ed.replace_all_uses(argument, value);
            }
        }
        function.retain_arguments(ed, |index| targets[index].is_none());
    }

    let valued =
        |global: Op| Some((global, global.attr(sym!("value"))?, saved_model::bound_type(global)?));
    let globals = module.body().ops().filter(|op| op.is(saved_model::GlobalTensor));
    let globals: Vec<(Op, Attr, Type)> = globals.filter_map(valued).collect();
    let loc = globals.first()?.0.loc();
    let name = module.unused_symbol_name("_tfrt_variable_init");
    let function = Function::create(ed.at_start(module.body()), loc, name, &[], &[]);
    ed.at_end(function.body());
    for (global, value, ty) in globals {
        let (handle, value) = (look_up(ed, global, ty), tf::constant(ed, global.loc(), value));
        tf::AssignVariableOp.at(global.loc()).operands([handle, value]).create(ed);
    }
    func::Return.at(loc).create(ed);
    Some(function)
}

fn look_up(ed: &mut Editor, target: Op, ty: Type) -> Value {
    match target.str_attr(sym!("filename")) {
        Some(path) => {
            let path = Tensor::from_strings(&[], vec![path.as_bytes().into()]).expect("one string");
            tf::constant(ed, target.loc(), Attr::dense(Type::tensor(&[], types::string()), path))
        }
        None => (tf::VarHandleOp.at(target.loc()).attr(sym!("container"), ""))
            .optional_attr(sym!("shared_name"), target.attr(sym!("sym_name")))
            .result(ty)
            .value(ed),
    }
}
