//! Lets a TPU program read and update the variables on its own core in place.
//!
//! `Assign(%v, TPUExecute(Read(%v), %key))` becomes `TPUExecuteAndUpdateVariables(%v, %key)`.

use std::iter::successors;

use tfmill_analysis::{ResourceAliases, ResourceId};

use super::{only_assignment, unambiguous};
use crate::prelude::*;
use crate::support::devices::device_of_value;
use crate::support::ops::end_of;

pub const PASS: Pass = Pass::on_module(
    "tf-tpu-merge-variables-with-execute",
    "Lets TPU programs update variables in place.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let aliases = cx.analysis::<ResourceAliases>(module);
    for execute in ops_of_kind(module, tf::TPUExecute) {
        if let Some(launch) = holders::launch_around(execute) {
            merge(cx, execute, launch, &aliases);
        }
    }
    Ok(())
}

/// The variables that the ops passed so far may touch.
#[derive(Default)]
struct Touched {
    handles: HashSet<Value>,
    resources: HashSet<ResourceId>,
    anything: bool,
}

impl Touched {
    fn add(&mut self, op: Op, aliases: &ResourceAliases) {
        for handle in used_values(op).filter(|value| types::is_resource(value.ty())) {
            self.handles.insert(handle);
            match aliases.resources(handle) {
                Some(resources) => self.resources.extend(resources),
                // An unknown handle that is merely read or assigned is taken for a variable of its own.
                None => {
                    self.anything |= !matches!(op.kind(), tf::ReadVariableOp | tf::AssignVariableOp)
                }
            }
        }
    }

    fn has(&self, handle: Value, aliases: &ResourceAliases) -> bool {
        self.anything
            || self.handles.contains(&handle)
            || aliases
                .resources(handle)
                .unwrap_or_default()
                .iter()
                .any(|id| self.resources.contains(id))
    }
}

/// Those of `candidates` that can be moved along `path` to its start, past ops that `disturb` them.
fn movable(
    path: impl Iterator<Item = Op>,
    mut candidates: HashSet<Op>,
    aliases: &ResourceAliases,
    disturbs: impl Fn(Op) -> bool,
) -> HashSet<Op> {
    let (mut touched, mut found) = (Touched::default(), HashSet::default());
    for op in path {
        if candidates.is_empty() {
            break;
        }
        if candidates.remove(&op) && !touched.has(op.operand(0), aliases) {
            found.insert(op);
        } else if disturbs(op) {
            touched.add(op, aliases);
        }
    }
    found
}

fn merge(ed: &mut Editor, execute: Op, launch: Op, aliases: &ResourceAliases) {
    let outer = holders::outer_op(launch);
    let is_replicated = outer.parent().is_some_and(|op| op.is(device::Replicate));
    let is_local = |variable| {
        if is_replicated {
            holders::replicate_of(variable).is_some()
        } else {
            device_of_value(variable).is_some_and(|name| Some(name) == device_of(launch))
        }
    };
    let read_of = |value: Value| {
        value
            .def_of(tf::ReadVariableOp)
            .filter(|read| read.block() == outer.block() && is_local(read.operand(0)))
    };
    let assigned =
        || launch.results().filter_map(only_assignment).map(|write| (write.operand(0), ()));
    let (once, all): (_, HashMap<Value, ()>) = (unambiguous(assigned()), assigned().collect());
    let is_simple =
        |read: &Op| once.contains_key(&read.operand(0)) || !all.contains_key(&read.operand(0));
    let reads = unambiguous(
        execute
            .operands()
            .filter_map(read_of)
            .filter(is_simple)
            .map(|read| (read.operand(0), read)),
    );
    let disturbs_reads = |op: Op| !op.is(tf::ReadVariableOp) && !op.has_no_effects();
    let reads = movable(
        successors(outer.prev(), |op| op.prev()),
        reads.into_values().collect(),
        aliases,
        disturbs_reads,
    );
    if reads.is_empty() {
        return;
    }
    let variables: HashSet<Value> = reads.iter().map(|read| read.operand(0)).collect();
    let write_of = |result| {
        only_assignment(result)
            .filter(|write| write.block() == outer.block() && variables.contains(&write.operand(0)))
    };
    let outputs = unambiguous(launch.results().filter_map(|result| {
        write_of(result).map(|write| (write.operand(0), (write, result.index())))
    }));
    let writes = movable(
        successors(outer.next(), |op| op.next()),
        outputs.values().map(|&(write, _)| write).collect(),
        aliases,
        |op| !op.has_no_effects(),
    );

    let (mut operands, mut read_indices, mut update_indices) =
        (execute.operands().to_vec(), Vec::new(), Vec::new());
    for (index, operand) in operands.iter_mut().enumerate() {
        let Some(read) = operand.def().filter(|read| reads.contains(read)) else { continue };
        *operand = read.operand(0);
        read_indices.push(index as i64);
        update_indices.push(
            outputs
                .get(operand)
                .filter(|(write, _)| writes.contains(write))
                .map_or(-1, |&(_, index)| index as i64),
        );
    }
    let updated: HashSet<usize> = update_indices.iter().map(|&index| index as usize).collect();
    let dropped: HashSet<Value> = writes.iter().map(|write| write.operand(1)).collect();
    writes.into_iter().for_each(|write| ed.erase(write));
    if outer != launch {
        holders::retain_results(ed, outer, |result| !dropped.contains(&result));
    }
    let launch = holders::retain_results(ed, launch, |result| !updated.contains(&result.index()));
    let merged = tf::TPUExecuteAndUpdateVariables
        .at(execute.loc())
        .operands(operands)
        .results(launch.results().types())
        .attr(sym!("device_var_reads_indices"), Attr::array(read_indices))
        .attr(sym!("device_var_updates_indices"), Attr::array(update_indices))
        .create(ed.before(execute));
    ed.set_operands(end_of(launch.body()), merged.results());
    ed.erase(execute);
    reads.into_iter().filter(|read| read.is_unused()).for_each(|read| ed.erase(read));
}
