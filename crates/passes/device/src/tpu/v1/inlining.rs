//! Undoes `tf-executor-tpu-v1-island-outlining`: inlines the calls into the nested module, brings
//! its other functions back, and removes it.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::device::regions::returned;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{AttrKind, HashSet, Mapping, Op, Point, Result, ensure, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-executor-tpu-v1-island-inlining",
    "Brings TPU islands back from the nested module.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let nested = module.lookup_symbol(super::nested_module_name());
    let Some(nested) = nested.filter(|op| op.is(module.kind())) else { return Ok(()) };
    let is_nested_call = |op: &Op| {
        let path = op.attr(sym!("f")).map(|symbol| symbol.kind());
        op.is(tf::PartitionedCall)
            && matches!(path, Some(AttrKind::Symbol([root, _])) if *root == super::nested_module_name())
    };
    let mut inlined = HashSet::default();
    for call in module.walk_post_order().filter(is_nested_call) {
        let body = call.callee().and_then(|callee| callee.regions().next()?.only_block());
        let Some(body) = body else { return Err(call.error("Failed to inline")) };
        let results = returned(body);
        ensure!(call, results.len() == call.result_count(), "Failed to inline");
        let mut mapping = Mapping::new();
        mapping.insert_all(body.arguments(), call.operands());
        body.body_ops().for_each(|op| _ = cx.before(call).clone_op(op, &mut mapping));
        cx.replace_op(call, results.into_iter().map(|value| mapping.lookup(value)));
        inlined.extend(body.parent());
    }
    for function in Function::all_in(nested) {
        if !inlined.contains(&*function) && module.lookup_symbol(function.name()).is_none() {
            cx.move_op(*function, Point::End(module.body()));
        }
    }
    cx.erase(nested);
    Ok(())
}
