//! An order in which a function can be summarised from the summaries of its callees.

use tfmill_dialect_standard::Function;
use tfmill_ir::{HashSet, Op};

use crate::handle_flow::callees;

/// The functions in `module`, each after those that it calls, except where they call it back.
pub fn callees_first(module: Op) -> Vec<Function> {
    let mut roots = Vec::new();
    let mut walk = module.walk();
    while let Some(op) = walk.next() {
        if let Some(function) = Function::new(op) {
            roots.push(function);
            walk.skip_regions();
        }
    }

    let (mut order, mut seen) = (Vec::new(), HashSet::default());
    let mut pending: Vec<(Function, bool)> = roots.into_iter().rev().map(|f| (f, false)).collect();
    while let Some((function, are_callees_done)) = pending.pop() {
        if are_callees_done {
            order.push(function);
        } else if seen.insert(function) {
            pending.push((function, true));
            let called = function.walk().filter_map(callees).flat_map(|(functions, _)| functions);
            pending.extend(called.map(|callee| (callee, false)));
        }
    }
    order
}
