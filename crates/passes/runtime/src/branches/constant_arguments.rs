//! Moves the constant operands of `tf.If` into its branches, where they can be folded.
//!
//! `"tf.If"(%p, %x, %constant) {then_branch = @a}` becomes
//! `"tf.If"(%p, %x) {then_branch = @a_removed_const_args_0}`, a function that calls `@a`.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Mapping, Op, Result, Type, Value};
use tfmill_rewrite::{Pass, PassContext};

use super::{branches, sides};
use crate::build::{partitioned_call, private_function};

pub const PASS: Pass = Pass::on_module(
    "tfrt-remove-tf-if-const-args",
    "Moves the constant operands of `tf.If` into its branches.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let takes_constant = |op: &Op| op.is(tf::If) && op.operands().skip(1).any(is_constant);
    for (number, op) in module.walk_post_order().filter(takes_constant).enumerate() {
        let (Some(functions), Some(caller)) = (branches(op), Function::around(op)) else {
            continue;
        };
        for (branch, (attr, _)) in functions.into_iter().zip(sides()) {
            let wrapper = wrap(cx.before(*caller), op, branch, number);
            cx.set_attr(op, attr, wrapper.symbol());
        }
        cx.retain_operands(op, |index, value| index == 0 || !is_constant(value));
    }
    Ok(())
}

fn is_constant(value: Value) -> bool {
    value.def_of(tf::Const).is_some()
}

fn wrap(ed: &mut Editor, op: Op, branch: Function, number: usize) -> Function {
    let name = branch.unused_symbol_name(&format!("{}_removed_const_args_{number}", branch.name()));
    let varying = op.operands().skip(1).filter(|&value| !is_constant(value));
    let inputs: Vec<Type> = varying.map(Value::ty).collect();
    let wrapper = private_function(ed, branch.loc(), name, &inputs, branch.outputs());
    let mut arguments = wrapper.arguments();
    let operands = op.operands().skip(1).filter_map(|value| match value.def_of(tf::Const) {
        Some(constant) => Some(ed.clone_op(constant, &mut Mapping::new()).result(0)),
        None => arguments.next(),
    });
    let call = partitioned_call(tf::StatefulPartitionedCall, op.loc(), branch).operands(operands);
    let call = call.results(branch.outputs().iter().copied()).create(ed);
    func::Return.at(op.loc()).operands(call.results()).create(ed);
    wrapper
}
