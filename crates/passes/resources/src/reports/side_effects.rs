//! `tf-test-side-effect-analysis`: numbers the ops of each function, and lists those that each
//! must directly follow and precede, as in `Predecessors: {0,2}`.

use tfmill_analysis::SideEffects;
use tfmill_dialect_standard::{Function, func};
use tfmill_ir::{HashMap, Op, Result};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-test-side-effect-analysis",
    "Remarks on the order that side effects impose.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let effects = cx.analysis::<SideEffects>(module);
    for function in Function::all_in(module) {
        let ids: HashMap<Op, usize> = function.walk_post_order().zip(0..).collect();
        let list = |ops: &[Op]| super::list(ops.iter().map(|op| ids[op]), ",");
        for op in function.walk_post_order() {
            cx.emit(op.remark(format_args!("ID: {}", ids[&op])));
            let (before, after) = (effects.predecessors(op), effects.successors(op));
            for (label, ops) in [("Predecessors", before), ("Successors", after)] {
                if !ops.is_empty() {
                    cx.emit(op.remark(format_args!("{label}: {{{}}}", list(ops))));
                }
            }
            if op.is(func::Return) {
                let sinks: Vec<Op> = effects.sinks(function.region(0)).collect();
                cx.emit(op.remark(format_args!("Sinks: {{{}}}", list(&sinks))));
            }
        }
    }
    Ok(())
}
