//! `tf-promote-resources-to-args`: a function takes the values of the variables that it reads, and
//! returns the values of those that it writes.
//!
//! ```mlir
//! func.func @main(%v: tensor<!tf_type.resource<tensor<f32>>>) {
//!   %old = "tf.ReadVariableOp"(%v)
//!   %new = "tf.Neg"(%old)
//!   "tf.AssignVariableOp"(%v, %new)
//!   return
//! ```
//! becomes
//! ```mlir
//! func.func @main(%old: tensor<f32> {tf.aliasing_output = 0}) -> tensor<f32> {
//!   %new = "tf.Neg"(%old)
//!   return %new
//! ```

use std::collections::BTreeSet;

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Dict, Editor, Name, Op, Result, Value, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use super::var_handles_to_args::{promotable_handles, promote};
use crate::lifting::{Lifter, Usage};

pub const PASS: Pass = Pass::on_module(
    "tf-promote-resources-to-args",
    "Turns reads of variables into arguments, and writes into results.",
    run,
)
.options(&[PassOption::new("functions", "main", "The functions to change.")]);

const ALLOWED: &str = "'tf.ReadVariableOp' or 'tf.AssignVariableOp'";

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let names = cx.list_option("functions");
    let mut lifter = Lifter::new(cx, module);
    for name in names {
        let found = module.lookup_symbol(Name::new(&name)).and_then(Function::new);
        let Some(function) = found else { continue };
        let Some(end) = super::only_block(function)?.last().filter(|end| end.is(func::Return))
        else {
            let complaint = format_args!("expects function '{name}' to have a MLIR ReturnOp");
            return Err(function.bare_error(complaint));
        };
        lifter.lift_to_top_of(function)?;
        check(function)?;
        let own_arguments = function.inputs().len();
        promote(lifter.ed, function);
        pass_values(lifter.ed, function, end, own_arguments);
    }
    Ok(())
}

fn check(function: Function) -> Result {
    for argument in function.arguments().filter(|argument| types::is_resource(argument.ty())) {
        let (index, element) = (argument.index(), argument.ty().element());
        if types::only_subtype(element).is_none() {
            return Err(function.bare_error(format_args!(
                "expects resource type of argument {index} to have one subtype, got '{element}'"
            )));
        }
        if let Some(others) = other_users(argument) {
            return Err(function.bare_error(format_args!(
                "expects users of resource argument {index} to be {ALLOWED}, got [{others}]"
            )));
        }
    }
    for op in promotable_handles(function.body()) {
        if let Some(others) = other_users(op.result(0)) {
            return Err(op.error(format_args!("expects users to be {ALLOWED}, got [{others}]")));
        }
    }
    Ok(())
}

/// The names of the ops that are, or that hide, a use other than a plain read or write.
fn other_users(handle: Value) -> Option<String> {
    let users = handle.users().filter_map(|user| handle.block()?.ancestor_of(user));
    let others =
        users.filter(|user| !matches!(user.kind(), tf::ReadVariableOp | tf::AssignVariableOp));
    let names: BTreeSet<&str> = others.map(Op::name).collect();
    (!names.is_empty()).then(|| Vec::from_iter(names).join(", "))
}

fn pass_values(ed: &mut Editor, function: Function, end: Op, own_arguments: usize) {
    let usage = Usage::of(function.body());
    let (mut arg_attrs, mut result_attrs) = (function.all_arg_attrs(), function.all_result_attrs());
    let mut keep = vec![true; arg_attrs.len()];
    let mut variables = Vec::new();
    for argument in function.arguments().filter(|argument| types::is_resource(argument.ty())) {
        let Some(ty) = types::only_subtype(argument.ty()) else { continue };
        let (index, accesses) = (argument.index(), usage.get(argument));
        keep[index] = index < own_arguments || accesses.is_some_and(|a| !a.reads.is_empty());
        ed.set_type(argument, ty);
        if let Some(accesses) = accesses {
            accesses.replace_reads(ed, argument);
            variables.push((index, accesses));
        }
    }
    let mut written = Vec::new();
    for (index, accesses) in variables {
        let Some(last) = accesses.take_write(ed) else { continue };
        written.push(last);
        if keep[index] {
            let output = result_attrs.len() as i64;
            arg_attrs[index] = arg_attrs[index].with(sym!("tf.aliasing_output"), output);
            result_attrs.push(Dict::empty());
        } else {
            // With no argument to tie it to, the result carries the variable's name.
            result_attrs.push(arg_attrs[index]);
        }
    }
    ed.append_operands(end, written);
    function.sync_signature(ed);
    function.set_all_arg_attrs(ed, &arg_attrs);
    function.set_all_result_attrs(ed, &result_attrs);
    function.retain_arguments(ed, |index| keep[index]);
}
