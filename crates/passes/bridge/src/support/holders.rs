//! Editing the ops that hold others: launches, clusters, replicates and parallel executes.

use super::ops::end_of;
use crate::prelude::*;

/// Puts `op` in a launch of its own, which has all its results.
pub fn launch(ed: &mut Editor, op: Op, device: &str) -> Op {
    let holder = device::Launch.at(op.loc()).attr(attrs::device(), device);
    enclose_returning(ed.before(op), holder, &[op], &op.results().to_vec())
}

/// The one op of a block that returns exactly that op's results.
pub fn only_op(block: Block) -> Option<Op> {
    let op = block.first()?;
    op.next().filter(|end| end.next().is_none() && end.operands().eq(op.results())).map(|_| op)
}

/// The launch that holds `op` and nothing else.
pub fn launch_around(op: Op) -> Option<Op> {
    op.parent().filter(|parent| parent.is(device::Launch) && only_op(parent.body()) == Some(op))
}

/// The parallel execute that `op` is directly in, or else `op`.
pub fn outer_op(op: Op) -> Op {
    op.parent().filter(|parent| parent.is(device::ParallelExecute)).unwrap_or(op)
}

pub fn blocks(holder: Op) -> impl Iterator<Item = Block> {
    holder.regions().filter_map(|region| region.entry())
}

/// What the regions return, one after another.
pub fn all_returned(holder: Op) -> Vec<Value> {
    blocks(holder).flat_map(returned).collect()
}

/// The result of the parallel execute that is all that `value` is used for, or else `value`.
pub fn outer_value(value: Value) -> Value {
    let Some(operand) = value.only_use().filter(|operand| operand.user().is(device::Return)) else {
        return value;
    };
    let Some(holder) = operand.user().parent().filter(|op| op.is(device::ParallelExecute)) else {
        return value;
    };
    let earlier = blocks(holder).map(end_of).take_while(|&end| end != operand.user());
    holder.result(earlier.map(Op::operand_count).sum::<usize>() + operand.index())
}

/// Drops the results that `keep` refuses, which must be unused. Gives the new holder.
pub fn retain_results(ed: &mut Editor, holder: Op, keep: impl Fn(Value) -> bool) -> Op {
    let kept: Vec<Value> = holder.results().filter(|&result| keep(result)).collect();
    if kept.len() == holder.result_count() {
        return holder;
    }
    let mut first = 0;
    for end in blocks(holder).map(end_of) {
        let count = end.operand_count();
        ed.retain_operands(end, |index, _| keep(holder.result(first + index)));
        first += count;
    }
    let types: Vec<Type> = kept.iter().map(|value| value.ty()).collect();
    rebuild(ed, holder, &kept, &types)
}

/// Makes a holder of one region return `values` too. Gives the new holder.
pub fn add_results(ed: &mut Editor, holder: Op, values: &[Value]) -> Op {
    let copies = if holder.is(device::Replicate) { replicas(holder) } else { 1 };
    let added = values.iter().flat_map(|value| std::iter::repeat_n(value.ty(), copies));
    let types: Vec<Type> = holder.results().types().chain(added).collect();
    ed.append_operands(end_of(holder.body()), values.iter().copied());
    rebuild(ed, holder, &holder.results().to_vec(), &types)
}

fn rebuild(ed: &mut Editor, holder: Op, kept: &[Value], types: &[Type]) -> Op {
    let new = ed.rebuild(holder, &holder.operands().to_vec(), types);
    kept.iter().zip(new.results()).for_each(|(&old, new)| ed.replace_all_uses(old, new));
    ed.erase(holder);
    new
}

/// Replaces each result that was defined outside the holder with that value.
pub fn bypass_results(ed: &mut Editor, holder: Op) -> Op {
    let inner = returned(holder.body());
    let is_own = |result: Value| {
        inner.get(result.index()).is_none_or(|&value| holder.region(0).defines(value))
    };
    let own: Vec<bool> = holder.results().map(is_own).collect();
    for result in holder.results().filter(|result| !own[result.index()]) {
        ed.replace_all_uses(result, inner[result.index()]);
    }
    retain_results(ed, holder, |result| own[result.index()])
}

/// A block that returns the results of `op`, which moves into it.
pub fn branch_of(ed: &mut Editor, op: Op) -> Block {
    let block = ed.new_block();
    ed.move_op(op, Point::End(block));
    ed.with_point(Point::End(block), |ed| {
        device::Return.at(op.loc()).operands(op.results()).create(ed)
    });
    block
}

/// A parallel execute at the insertion point, which takes `branches` for its regions.
pub fn parallel_execute(ed: &mut Editor, loc: Loc, branches: &[Block]) -> Op {
    let types = branches.iter().flat_map(|&block| returned(block)).map(Value::ty);
    let op =
        device::ParallelExecute.at(loc).results(types).empty_regions(branches.len()).create(ed);
    branches
        .iter()
        .zip(op.regions())
        .for_each(|(&block, region)| ed.move_block(block, region, None));
    op
}

pub fn replicas(replicate: Op) -> usize {
    replicate.int_attr(sym!("n")).unwrap_or(1).max(1) as usize
}

/// The replicate that `value` is an argument of.
pub fn replicate_of(value: Value) -> Option<Op> {
    value.argument_of()?.parent().filter(|op| op.is(device::Replicate))
}

/// The device of each replica that `alias` stands for.
pub fn aliased_devices(replicate: Op, alias: &str) -> Option<Vec<&'static str>> {
    let names = replicate.attr(sym!("devices"))?.as_dict()?.get(Name::new(alias))?;
    names.as_array()?.iter().map(|name| name.as_str()).collect()
}

/// Adds an input with a value for each replica, or a packed one if there is only one value.
pub fn add_input(ed: &mut Editor, replicate: Op, values: &[Value]) -> Value {
    let (mut replicated, mut packed) =
        (replicate.operand_group(0).to_vec(), replicate.operand_group(1).to_vec());
    let mut position = replicated.len() / replicas(replicate);
    if values.len() == 1 {
        position += packed.len();
        packed.extend(values);
    } else {
        replicated.extend(values);
    }
    if let Some(mirrored) = replicate.ints_attr(mirrored_indices()) {
        let shifted = mirrored.into_iter().map(|index| index + i64::from(index >= position as i64));
        ed.set_attr(replicate, mirrored_indices(), Attr::array(shifted));
    }
    ed.set_attr(
        replicate,
        sym!("operandSegmentSizes"),
        segment_sizes(&[replicated.len(), packed.len()]),
    );
    ed.set_operands(replicate, replicated.into_iter().chain(packed));
    ed.insert_argument(replicate.body(), position, values[0].ty(), replicate.loc())
}

/// Lists the arguments of a replicate that are variables with one value in all replicas.
pub fn mirrored_indices() -> Name {
    sym!("_mirrored_variable_indices")
}

pub fn segment_sizes(sizes: &[usize]) -> Attr {
    Attr::dense_array(Type::i32(), &sizes.iter().map(|&size| size as i64).collect::<Vec<_>>())
}
