//! Variables that a TPU program reads and writes.

pub mod aliases;
pub mod chains;
pub mod colocate;
pub mod merge;
pub mod read_for_write;
pub mod reformat;
pub mod sink_writes;

use crate::prelude::*;

/// The assignment to a variable that is all that `value` is used for, maybe outside its parallel execute.
pub fn only_assignment(value: Value) -> Option<Op> {
    let operand = holders::outer_value(value).only_use()?;
    Some(operand.user()).filter(|user| user.is(tf::AssignVariableOp) && operand.index() == 1)
}

/// Pairs each key that occurs once with its value.
fn unambiguous<T>(pairs: impl Iterator<Item = (Value, T)>) -> HashMap<Value, T> {
    let mut found = HashMap::default();
    for (key, value) in pairs {
        found.entry(key).and_modify(|known| *known = None).or_insert(Some(value));
    }
    found.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}
