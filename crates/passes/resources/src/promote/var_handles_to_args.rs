//! `tf-promote-var-handles-to-args`: a function takes the variables that it looked up by name.
//!
//! ```mlir
//! func.func @f() {
//!   %v = "tf.VarHandleOp"() {shared_name = "v"}
//! ```
//! becomes
//! ```mlir
//! func.func @f(%v {tf.resource_name = "v"}) {
//! ```

use tfmill_analysis::ResourceIdentity;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Block, Dict, Editor, HashMap, Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-promote-var-handles-to-args",
    "Turns the variables that a function looks up into arguments.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    for function in Function::all_in(module).filter(|function| function.entry().is_some()) {
        super::only_block(function)?;
        promote(cx, function);
    }
    Ok(())
}

/// A variable that has no value yet has none to pass in.
pub(super) fn promotable_handles(body: Block) -> Vec<Op> {
    let is_initialized = |op: &Op| op.bool_attr(sym!("_is_initialized")) != Some(false);
    body.ops().filter(|op| op.is(tf::VarHandleOp)).filter(is_initialized).collect()
}

pub(super) fn promote(ed: &mut Editor, function: Function) {
    let (body, mut attrs) = (function.body(), function.all_arg_attrs());
    let mut arguments = HashMap::default();
    for op in promotable_handles(body) {
        let mut add_argument = || {
            let name = op.str_attr(sym!("shared_name")).unwrap_or_default();
            attrs.push(Dict::empty().with(sym!("tf.resource_name"), name));
            ed.add_argument(body, op.ty(), op.loc())
        };
        let argument = match ResourceIdentity::of(op.result(0)) {
            Some(identity) => *arguments.entry(identity).or_insert_with(add_argument),
            None => add_argument(),
        };
        ed.replace_op(op, [argument]);
    }
    function.set_signature(ed, &body.arguments().type_vec(), function.outputs());
    function.set_all_arg_attrs(ed, &attrs);
}
