//! Sets `is_stateless` on branches and loops that need no order among other effects: their
//! functions have none, or read only what nothing but the initializers writes.
//!
//! `"tf.While"(%i, %table) {is_stateless = false}` gets `true` if its body only looks keys up.

use tfmill_analysis::handle_flow::callees;
use tfmill_analysis::{callees_first, reachable};
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{saved_model, tf};
use tfmill_ir::{HashSet, Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext};

use crate::effects::{handles, is_stateless, only_reads, written_handles};

pub const PASS: Pass = Pass::on_module(
    "tfrt-optimize-tf-control-flow-side-effect",
    "Marks branches and loops without effects as stateless.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let initializers = saved_model::initializers(module);
    let entries = Function::all_in(module).filter(|f| f.is_public() && !initializers.contains(f));
    let serving: HashSet<Function> = reachable(entries).into_iter().collect();
    // Within an initializer, reads must still follow the writes.
    let early: HashSet<Function> = reachable(initializers).into_iter().collect();
    let late = Function::all_in(module).filter(|f| serving.contains(f) || !early.contains(f));
    let written = written_handles(module, late.flat_map(|function| function.walk()));

    let mut stateless: HashSet<Function> = HashSet::default();
    for function in callees_first(module) {
        let reads_constants = |op: Op| {
            only_reads(op)
                && !early.contains(&function)
                && handles(op).next().is_some()
                && handles(op).all(|handle| !written.contains(&handle))
        };
        let mut is_free = function.entry().is_some();
        for op in function.region(0).walk() {
            let Some((functions, _)) = callees(op) else {
                is_free &= is_stateless(op) || reads_constants(op);
                continue;
            };
            let calls_stateless = functions.iter().all(|callee| stateless.contains(callee));
            if calls_stateless && matches!(op.kind(), tf::If | tf::Case | tf::While) {
                cx.set_attr(op, sym!("is_stateless"), true);
            }
            is_free &= calls_stateless;
        }
        if is_free {
            stateless.insert(function);
        }
    }
    Ok(())
}
