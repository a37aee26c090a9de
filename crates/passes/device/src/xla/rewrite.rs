//! Turns outlined clusters into launches of XLA, which take resources last.
//!
//! `"tf_device.cluster_func"(%var, %x) {func = @f}` becomes `"tf.XlaLaunch"(%x, %var) {function = @f}`,
//! and the arguments of `@f` are reordered to match.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::device::attrs::inherited;
use tfmill_dialect_tensorflow::{device, tf, types};
use tfmill_ir::{Attr, Editor, Op, Result, Type, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass =
    Pass::on_module("tf-xla-rewrite", "Turns outlined clusters into `tf.XlaLaunch`.", run);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    for call in module.walk_post_order().filter(|op| op.is(device::ClusterFunc)) {
        if let Some(function) = call.callee().and_then(Function::new) {
            move_resources_last(cx, function);
        }
        let (resources, tensors): (Vec<Value>, Vec<Value>) =
            call.operands().partition(|value| types::is_resource(value.ty()));
        let sizes = [0, tensors.len() as i64, resources.len() as i64];
        (tf::XlaLaunch.at(call.loc()).operands(tensors).operands(resources))
            .attrs(inherited(call))
            .optional_attr(sym!("function"), call.attr(sym!("func")))
            .attr(sym!("operandSegmentSizes"), Attr::dense_array(Type::int(32), &sizes))
            .replace(cx, call);
    }
    Ok(())
}

fn move_resources_last(ed: &mut Editor, function: Function) {
    let is_resource = |value: &Value| types::is_resource(value.ty());
    let mut arguments = function.arguments().to_vec();
    if arguments.is_sorted_by_key(is_resource) {
        return;
    }
    arguments.sort_by_key(is_resource);
    let attrs: Vec<_> = arguments.iter().map(|old| function.arg_attrs(old.index())).collect();
    for &old in &arguments {
        let new = function.add_argument(ed, old.ty());
        ed.replace_all_uses(old, new);
    }
    function.retain_arguments(ed, |index| index >= arguments.len());
    function.set_all_arg_attrs(ed, &attrs);
}
