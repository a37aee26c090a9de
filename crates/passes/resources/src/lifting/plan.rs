//! Decides what becomes of each handle that an op passes to its functions.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{HashMap, HashSet, Op, Result, Type, Value, ensure};

use super::usage::{Usage, value_type};

/// What becomes of one argument.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Fate {
    Kept,
    /// A handle that nothing uses.
    Dropped,
    /// A handle that gives way to its value.
    Read(Type),
    /// The same, and the function also returns the value that it leaves.
    Written(Type),
}

pub struct Plan {
    pub fates: Vec<Fate>,
    /// The indices of the arguments. Those that are written get results in this order.
    pub order: Vec<usize>,
}

/// The argument that every one of `givers` returns as result `index`.
pub fn tied_argument(op: Op, givers: &[Function], index: usize) -> Result<usize> {
    let mut agreed = None;
    for giver in givers {
        let given = giver.body().last().and_then(|end| end.operands().get(index));
        let Some(argument) = given.filter(|value| value.argument_of().is_some()) else {
            return Err(match op.kind() {
                tf::If | tf::Case | tf::While => op.error(format_args!(
                    "result #{index} not tied to function argument for branch @{}",
                    giver.name()
                )),
                _ => giver.error(
                    "unsupported function call: resource return value does not alias an input.",
                ),
            });
        };
        ensure!(
            op,
            !op.is(tf::While) || argument.index() == index,
            "Result #{index} is tied to argument #{}",
            argument.index()
        );
        if *agreed.get_or_insert(argument.index()) != argument.index() {
            return Err(op.bare_error(format_args!(
                "result #{index} is not tied to the same argument across all branches"
            )));
        }
    }
    agreed.ok_or_else(|| op.error("has no branches"))
}

/// A call returns values in the order in which it wrote them; control flow, in that of its operands.
pub fn result_order(op: Op, functions: &[Function], fates: &[Fate]) -> Vec<usize> {
    let all = 0..fates.len();
    if matches!(op.kind(), tf::If | tf::Case | tf::While) {
        return all.collect();
    }
    let is_written = |index: &usize| matches!(fates[*index], Fate::Written(_));
    let writes = functions[0].body().ops().filter(|op| op.is(tf::AssignVariableOp));
    let arguments = writes.map(|write| write.operand(0)).filter(|v| v.argument_of().is_some());
    let written = arguments.map(Value::index).filter(is_written);
    all.filter(|index| !is_written(index)).chain(written).collect()
}

pub fn fates(op: Op, functions: &[Function], passed: &[Value]) -> Result<Vec<Fate>> {
    let mut fates = vec![Fate::Kept; passed.len()];
    if !passed.iter().any(|value| types::is_resource(value.ty())) {
        return Ok(fates);
    }
    let usages: Vec<Usage> = functions.iter().map(|function| Usage::of(function.body())).collect();
    let mut positions: HashMap<Value, Vec<usize>> = HashMap::default();
    let mut contested = HashSet::default();
    for (index, &handle) in passed.iter().enumerate().filter(|(_, v)| types::is_resource(v.ty())) {
        let arguments = functions.iter().map(|function| function.body().argument(index));
        let each: Vec<_> = arguments.zip(&usages).map(|(value, usage)| usage.get(value)).collect();
        let all = || each.iter().flatten().copied();
        let is_written = all().any(|accesses| !accesses.writes.is_empty());
        let writes_in_condition =
            op.is(tf::While) && each[0].is_some_and(|accesses| !accesses.writes.is_empty());
        ensure!(op, !writes_in_condition, "found resource write in loop condition.");
        fates[index] = match value_type(handle, all()) {
            _ if all().any(|accesses| accesses.escapes) => Fate::Kept,
            Some(ty) if is_written => Fate::Written(ty),
            Some(ty) if all().any(|accesses| !accesses.reads.is_empty()) => Fate::Read(ty),
            _ => Fate::Dropped,
        };
        if fates[index] != Fate::Dropped {
            positions.entry(handle).or_default().push(index);
            contested.extend((!matches!(fates[index], Fate::Read(_))).then_some(handle));
        }
    }
    // A write through one argument would have to show through the other.
    for handle in contested {
        if let Some(indices @ [_, _, ..]) = positions.get(&handle).map(Vec::as_slice) {
            indices.iter().for_each(|&index| fates[index] = Fate::Kept);
        }
    }
    Ok(fates)
}
