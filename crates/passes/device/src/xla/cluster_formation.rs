//! Wraps each outermost partitioned call that has `_xla_compile_device_type` in a
//! `tf_device.cluster`. The partitioned calls that lead there are marked not to be inlined.

use tfmill_analysis::referenced;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::device;
use tfmill_dialect_tensorflow::device::attrs::{compile_device_type, inherited};
use tfmill_dialect_tensorflow::device::regions::enclose_returning;
use tfmill_dialect_tensorflow::tf::calls::is_partitioned_call;
use tfmill_ir::{Editor, HashSet, Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-xla-cluster-formation",
    "Wraps calls that must be compiled in clusters.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mut pending: Vec<Function> = super::entry_functions(module).collect();
    let mut seen: HashSet<Function> = pending.iter().copied().collect();
    while let Some(function) = pending.pop() {
        for op in function.walk_post_order() {
            if is_partitioned_call(op) && op.has_attr(compile_device_type()) {
                wrap(cx, op);
                continue;
            }
            for callee in referenced(op) {
                if is_partitioned_call(op) {
                    cx.set_attr(*callee, sym!("tf._noinline"), true);
                }
                pending.extend(seen.insert(callee).then_some(callee));
            }
        }
    }
    Ok(())
}

fn wrap(ed: &mut Editor, call: Op) {
    let name = call.callee().and_then(Op::symbol_name);
    let cluster = (device::Cluster.at(call.loc()).attrs(inherited(call)))
        .optional_attr(sym!("_cluster_outlined_function_name"), name.map(Into::into))
        .attr(sym!("allow_soft_placement"), true);
    enclose_returning(ed.before(call), cluster, &[call], &call.results().to_vec());
}
