//! Gives each replica of a replicate, or each region of a parallel execute, islands of its own.
//!
//! `island { replicate {n = 2} { A } }` becomes `island { A }; island { A }`. The copies are told
//! apart by `_parallel_execution_ids`, so that no control edges are drawn between them later.

use super::ordinals;
use crate::prelude::*;
use crate::support::ops::end_of;

const OPTIONS: &[PassOption] = &[PassOption::new(
    "legacy-graph-export",
    "true",
    "Keep each branch in one island, and fetch those that nothing uses.",
)];

pub const REPLICAS: Pass = Pass::on_functions(
    "tf-replicate-to-island",
    "Gives each replica its own islands.",
    |cx, function| run(cx, function, device::Replicate),
)
.options(OPTIONS);

pub const REGIONS: Pass = Pass::on_functions(
    "tf-parallel-execute-to-islands",
    "Gives each parallel region its own islands.",
    |cx, function| run(cx, function, device::ParallelExecute),
)
.options(OPTIONS);

fn ids() -> Name {
    sym!("_parallel_execution_ids")
}

fn run(cx: &mut PassContext<'_>, function: Op, kind: OpKind) -> Result {
    let is_legacy: bool = cx.option("legacy-graph-export")?;
    let holders = ops_of_kind(function, executor::Island).into_iter().filter_map(|island| {
        Some((island, executor::wrapped_op(island).filter(|op| op.is(kind))?))
    });
    // Holders are numbered within the branch that they are in.
    let mut counts: HashMap<Option<Attr>, usize> = HashMap::default();
    for (island, holder) in holders.collect::<Vec<_>>() {
        let count = counts.entry(holder.attr(ids())).or_default();
        let number = std::mem::replace(count, *count + 1);
        let branches = if kind == device::Replicate {
            of_replicas(cx, island, holder)?
        } else {
            of_regions(cx, island, holder)
        };
        let controls: Vec<Value> = if is_legacy {
            branches.iter().map(|&branch| executor::control_result(branch)).collect()
        } else {
            let outer = holder.str_attr(ids()).map_or(String::new(), |outer| format!("{outer},"));
            let letter = if kind == device::Replicate { 'r' } else { 'p' };
            branches
                .iter()
                .enumerate()
                .flat_map(|(index, &branch)| {
                    split(cx, branch, &format!("{outer}{letter}{number}:{index}"))
                })
                .collect()
        };
        let done = executor::control_result(island);
        if !done.is_unused() {
            let sink = executor::new_island(cx.before(island), island.loc(), controls, []);
            executor::Yield.at(island.loc()).create(cx.at_end(sink.body()));
            cx.replace_all_uses(done, executor::control_result(sink));
        }
        if is_legacy && let Some(graph) = island.block() {
            let unused = branches.into_iter().filter(|branch| branch.is_unused());
            cx.append_operands(
                end_of(graph),
                unused.map(executor::control_result).collect::<Vec<_>>(),
            );
        }
        cx.erase(island);
    }
    Ok(())
}

/// An island before `island`, with its control inputs and a copy of `block`.
fn copy_block(ed: &mut Editor, island: Op, block: Block, mut mapping: Mapping) -> Op {
    let end = end_of(block);
    let branch = executor::new_island(
        ed.before(island),
        island.loc(),
        island.operands(),
        end.operands().types(),
    );
    ed.at_end(branch.body());
    for op in block.body_ops() {
        ed.clone_op(op, &mut mapping);
    }
    executor::Yield
        .at(end.loc())
        .operands(end.operands().map(|value| mapping.lookup(value)))
        .create(ed);
    branch
}

fn of_regions(ed: &mut Editor, island: Op, parallel: Op) -> Vec<Op> {
    let branches: Vec<Op> = holders::blocks(parallel)
        .map(|block| copy_block(ed, island, block, Mapping::new()))
        .collect();
    let outputs = branches.iter().flat_map(|&branch| executor::data_results(branch));
    island.results().zip(outputs).for_each(|(old, new)| ed.replace_all_uses(old, new));
    branches
}

fn of_replicas(ed: &mut Editor, island: Op, replicate: Op) -> Result<Vec<Op>> {
    let count = holders::replicas(replicate);
    let copy = |replica: usize| {
        let mut mapping = Mapping::new();
        for argument in replicate.body().arguments() {
            let operands = device::replica_operands(replicate, argument.index());
            mapping.insert_all([argument], operands.get(replica % operands.len()));
        }
        let branch = copy_block(ed, island, replicate.body(), mapping);
        ordinals::specialize(ed, branch, replicate, replica)?;
        executor::data_results(branch)
            .for_each(|new| ed.replace_all_uses(island.result(new.index() * count + replica), new));
        Ok(branch)
    };
    (0..count).map(copy).collect()
}

/// Labels the ops of `branch`, and gives each its own island. Gives the controls of those.
fn split(ed: &mut Editor, branch: Op, label: &str) -> Vec<Value> {
    branch.body().ops().for_each(|op| ed.set_attr(op, ids(), label));
    if branch.body().body_ops().next().is_none() || executor::wrapped_op(branch).is_some() {
        return vec![executor::control_result(branch)];
    }
    let mut controls = Vec::new();
    for op in branch.body().body_ops() {
        let island = executor::wrap(ed.before(branch), op, branch.operands());
        for (old, new) in op.results().zip(island.results()) {
            ed.replace_uses_if(old, new, |operand| operand.user().parent() != Some(island));
        }
        controls.push(executor::control_result(island));
    }
    branch
        .results()
        .zip(returned(branch.body()))
        .for_each(|(old, new)| ed.replace_all_uses(old, new));
    ed.erase(branch);
    controls
}
