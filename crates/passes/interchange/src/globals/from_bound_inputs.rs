//! Turns a SavedModel's global tensors into `ml_program` globals, and removes the arguments that
//! were bound to them.
//!
//! `"tf.ReadVariableOp"(%bound_to_v)` becomes `ml_program.global_load @global_ml_v`.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{saved_model, tf};
use tfmill_ir::{Editor, HashMap, HashSet, Op, Result, Value, ensure, sym};
use tfmill_rewrite::{Pass, PassContext, successor_operands};

use super::{Global, is_access};

pub const PASS: Pass = Pass::on_module(
    "tf-saved-model-lower-globals-to-mlprogram",
    "Turns global tensors into ml_program globals.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let tensors: Vec<Op> =
        module.body().ops().filter(|op| op.is(saved_model::GlobalTensor)).collect();
    let mut globals = HashMap::default();
    for &tensor in &tensors {
        let (Some(name), Some(ty)) = (tensor.symbol_name(), tensor.type_attr(sym!("type"))) else {
            continue;
        };
        let exported = saved_model::exported_names(tensor).next().map(str::to_owned);
        let name = exported.unwrap_or_else(|| format!("global_ml_{name}"));
        let global = Global { name: module.unused_symbol_name(&name), ty };
        let (is_mutable, value) = (tensor.has_attr(sym!("is_mutable")), tensor.attr(sym!("value")));
        global.declare(cx.before(tensor), tensor, "private", is_mutable, value);
        globals.insert(tensor, global);
    }
    for function in Function::all_in(module).filter(|&f| saved_model::is_exported(*f)) {
        lower(cx, function, &globals)?;
    }
    tensors.into_iter().for_each(|tensor| cx.erase(tensor));
    Ok(())
}

fn lower(ed: &mut Editor, function: Function, globals: &HashMap<Op, Global>) -> Result {
    let global_of = |index| globals.get(&saved_model::bound_input(function, index)?).copied();
    let bound: Vec<Option<Global>> = (0..function.inputs().len()).map(global_of).collect();
    for access in function.walk_post_order().filter(|&op| is_access(op)) {
        if let Some(global) = bound[source_argument(function, access.operand(0))?] {
            global.take_over(ed, access);
        }
    }
    for argument in function.arguments().filter(|argument| bound[argument.index()].is_some()) {
        // Branches may still pass the handle along, though nothing opens it any more.
        if let Some(user) = argument.users().find(|user| user.successors().len() == 0) {
            return Err(user.error("uses a global tensor other than by reading or assigning it"));
        }
        let dummy = tf::VarHandleOp.at(function.loc()).result(argument.ty());
        let dummy = dummy.attr(sym!("container"), "dummy").attr(sym!("shared_name"), "dummy");
        let dummy = dummy.value(ed.at_start(function.body()));
        ed.replace_all_uses(argument, dummy);
    }
    function.retain_arguments(ed, |index| bound[index].is_none());
    Ok(())
}

/// The position of the function's argument that every path passes as `handle`.
fn source_argument(function: Function, handle: Value) -> Result<usize> {
    let (mut pending, mut seen, mut source) = (vec![handle], HashSet::from_iter([handle]), None);
    while let Some(value) = pending.pop() {
        if let Some(op) = value.def() {
            return Err(op.error("Non constant predecessor"));
        }
        if value.argument_of() == function.entry() {
            ensure!(function, source.replace(value.index()).is_none(), "Incompatible code paths.");
            continue;
        }
        for branch in function.region(0).blocks().filter_map(|block| block.last()) {
            let edges =
                branch.successors().enumerate().filter(|&(_, to)| Some(to) == value.argument_of());
            let passed = edges.filter_map(|(edge, _)| {
                branch.operands().slice(successor_operands(branch, edge)?).get(value.index())
            });
            pending.extend(passed.filter(|&value| seen.insert(value)));
        }
    }
    source.ok_or_else(|| function.error("Block has no predecessor"))
}
