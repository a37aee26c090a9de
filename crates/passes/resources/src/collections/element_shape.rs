//! Finds the shape of a collection's elements from how the collection is used.

use tfmill_analysis::handle_flow::callees;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{HashSet, Op, Use, Value};

/// The first answer of `shape_in` for an op that gets `handle`, here or in a callee.
pub fn from_accesses<T>(handle: Value, shape_in: impl Fn(Op) -> Option<T>) -> Option<T> {
    users_through_calls(&[handle]).find_map(shape_in)
}

/// The ops that use `handles`, depth first, looking through identities and into callees.
pub fn users_through_calls(handles: &[Value]) -> impl Iterator<Item = Op> + use<> {
    let mut pending: Vec<_> = handles.iter().rev().map(|handle| handle.uses()).collect();
    let mut seen = HashSet::default();
    std::iter::from_fn(move || {
        loop {
            let Some(operand) = pending.last_mut()?.next() else {
                pending.pop();
                continue;
            };
            let fresh = receivers(operand).into_iter().rev().filter(|&value| seen.insert(value));
            pending.extend(fresh.map(Value::uses));
            return Some(operand.user());
        }
    })
}

fn receivers(operand: Use) -> Vec<Value> {
    let (op, index) = (operand.user(), operand.index());
    let (functions, own_operands) = callees(op).unwrap_or_default();
    let position = index.checked_sub(own_operands);
    let arguments = functions.iter().filter_map(|function| function.arguments().get(position?));
    let is_forwarded = matches!(op.kind(), tf::Identity | tf::IdentityN | tf::While);
    arguments.chain(op.results().get(index).filter(|_| is_forwarded)).collect()
}
