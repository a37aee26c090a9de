//! Moves assertions down, so that reads do not wait for them. They stop at an op that writes, which
//! must not run if they fail. A `tf.If` that does nothing but assert moves too.
//!
//! `read; assert; read; return` becomes `read; read; assert; return`.

use tfmill_analysis::callees_first;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{HashSet, Op, Result, Traits};
use tfmill_rewrite::{Pass, PassContext};

use super::branches;
use crate::effects::{is_stateless, only_reads};

pub const PASS: Pass =
    Pass::on_module("tfrt-reorder-tf-assert", "Moves assertions after the reads that follow.", run);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mut only_asserting: HashSet<Function> = HashSet::default();
    for function in callees_first(module) {
        let asserts = |op: Op| {
            op.is(tf::Assert)
                || branches(op).is_some_and(|both| both.iter().all(|f| only_asserting.contains(f)))
        };
        let is_passable = |op: Op| op.region_count() == 0 && (is_stateless(op) || only_reads(op));
        let mut delayed = Vec::new();
        for op in function.region(0).ops().collect::<Vec<_>>() {
            if asserts(op) && op.is_unused() {
                delayed.push(op);
            } else if op.has(Traits::TERMINATOR) || !(is_passable(op) || asserts(op)) {
                delayed.drain(..).for_each(|assertion| cx.move_before(assertion, op));
            }
        }
        let is_harmless = |op: Op| asserts(op) || is_stateless(op);
        if function.entry().is_some() && function.region(0).walk().all(is_harmless) {
            only_asserting.insert(function);
        }
    }
    Ok(())
}
