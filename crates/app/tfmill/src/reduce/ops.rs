//! Takes ops out of a model, and mends the holes with new inputs and outputs.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{Interface, saved_model, types};
use tfmill_interpreter::storage_of;
use tfmill_ir::{Attr, Dict, Editor, HashSet, Op, Traits, Value, sym};

use crate::cut::set_names;
use crate::error::bail;
use crate::weights::is_constant;
use crate::{Model, Result};

/// The places of the ops that compute something.
pub fn removable(module: Op) -> Vec<usize> {
    let computes = |op: Op| {
        Function::around(op).is_some_and(|function| *function != op)
            && !op.has(Traits::TERMINATOR)
            && !is_constant(op)
    };
    module.walk().enumerate().filter(|&(_, op)| computes(op)).map(|(place, _)| place).collect()
}

pub fn remove(model: &Model, gone: &[Op]) -> Result {
    let ed = &mut Editor::new();
    let signatures =
        Vec::from_iter(model.signatures().filter(|x| x.region(0).only_block().is_some()));
    let is_gone: HashSet<Op> = gone.iter().copied().collect();
    signatures.iter().try_for_each(|&function| open_up(ed, function, &is_gone))?;
    // Elsewhere the ends are fixed, so an op gives way to one of its operands.
    for &op in gone.iter().rev().filter(|op| !op.is_erased()) {
        for result in op.results().filter(|result| !result.is_unused()) {
            let Some(stand_in) = op.operands().find(|operand| operand.ty() == result.ty()) else {
                bail!("nothing can stand in for a result");
            };
            ed.replace_all_uses(result, stand_in);
        }
        ed.erase(op);
    }
    for op in model.module.walk_post_order().filter(|&op| is_constant(op) && op.is_unused()) {
        ed.erase(op);
    }
    let idle = Vec::from_iter(signatures.iter().filter(|function| function.outputs().is_empty()));
    if idle.len() == signatures.len() && !idle.is_empty() {
        bail!("no output is left");
    }
    idle.into_iter().for_each(|function| ed.erase(**function));
    model.run(&["symbol-dce"])
}

/// What removed ops gave to the others becomes an input, and what they took becomes an output.
fn open_up(ed: &mut Editor, function: Function, is_gone: &HashSet<Op>) -> Result {
    let (block, mut interface) = (function.body(), Interface::of(function));
    let Some(end) = block.terminator() else { return Ok(()) };
    let is_array = |value: Value| value.ty().is_tensor() && storage_of(value.ty()).is_some();
    let is_removed = |value: Value| value.def().is_some_and(|op| is_gone.contains(&op));
    let port = |name: &str| match saved_model::is_exported(*function) {
        true => Dict::new([(saved_model::attr::index_path(), Attr::array([name]))]),
        false => Dict::empty(),
    };
    let unused_name = |taken: &[String], word: &str| {
        let mut names = (taken.len()..).map(|number| format!("{word}_{number}"));
        names.find(|name| !taken.contains(name)).unwrap_or_default()
    };

    let mut outputs = Vec::from_iter(end.operands().zip(std::mem::take(&mut interface.outputs)));
    outputs.retain(|&(value, _)| !is_removed(value));
    ed.set_operands(end, outputs.iter().map(|output| output.0));
    interface.outputs.extend(outputs.into_iter().map(|output| output.1));

    let mut arg_attrs = function.all_arg_attrs();
    for op in Vec::from_iter(block.ops_reversed().filter(|op| is_gone.contains(op))) {
        for result in op.results().filter(|result| !result.is_unused()) {
            if !is_array(result) {
                bail!("a result cannot be an input");
            }
            let (index, name) = (interface.inputs.len(), unused_name(&interface.inputs, "input"));
            let argument =
                ed.insert_argument(block, index, types::drop_ref(result.ty()), result.loc());
            ed.replace_all_uses(result, argument);
            arg_attrs.insert(index, port(&name));
            interface.inputs.push(name);
        }
        ed.erase(op);
    }
    for op in block.body_ops().filter(|&op| op.is_unused() && !is_constant(op)) {
        for result in op.results().filter(|&result| is_array(result)) {
            ed.append_operands(end, [result]);
            interface.outputs.push(unused_name(&interface.outputs, "output"));
        }
    }
    function.sync_signature(ed);
    function.set_all_arg_attrs(ed, &arg_attrs);
    function
        .set_all_result_attrs(ed, &Vec::from_iter(interface.outputs.iter().map(|name| port(name))));

    let is_used = Vec::from_iter(block.arguments().map(|argument| !argument.is_unused()));
    function.retain_arguments(ed, |index| is_used[index]);
    let mut is_used = is_used.into_iter();
    interface.inputs.retain(|_| is_used.next() == Some(true));
    set_names(ed, function, sym!("inputs"), &interface.inputs);
    set_names(ed, function, sym!("outputs"), &interface.outputs);
    ed.remove_attr(*function, sym!("tfl.signature_order"));
    Ok(())
}
