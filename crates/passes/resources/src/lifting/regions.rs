//! Lifts reads and writes out of clusters, and out of control flow that has regions.

use tfmill_dialect_tensorflow::{device, tf, types};
use tfmill_ir::{Block, Dict, HashSet, Op, Result, Type, Value, ensure, sym};

use super::Lifter;
use super::usage::{Accesses, Usage, value_type};
use crate::emit::Emitter;

/// A variable that the op now gives a new value for.
struct Written {
    handle: Value,
    ty: Type,
    /// One of the writes, whose attributes the lifted write takes.
    model: Op,
    /// What it holds as each region starts, where that matters.
    initials: Vec<Option<Value>>,
}

/// An access that leaves a cluster leaves the cluster's device too.
fn lifted_attrs(access: Op) -> Dict {
    access.attrs().without(sym!("device"))
}

impl Lifter<'_> {
    pub(super) fn lift_from_regions(&mut self, op: Op) -> Result {
        let blocks: Option<Vec<Block>> = op.regions().map(|region| region.only_block()).collect();
        let Some(blocks) = blocks else { return Ok(()) };
        let is_loop = op.is(tf::WhileRegion);
        // A loop must carry each handle unchanged, so its regions can capture it instead.
        for argument in blocks.iter().flat_map(|block| block.arguments()) {
            if is_loop && types::is_resource(argument.ty()) {
                self.ed.replace_all_uses(argument, op.operand(argument.index()));
            }
        }
        blocks.iter().try_for_each(|&block| self.prepare(block))?;
        let op = self.drop_handle_results(op, &blocks)?;
        self.hoist(op, &blocks)
    }

    /// Gives `op` without the results that are only a handle from outside it.
    fn drop_handle_results(&mut self, op: Op, blocks: &[Block]) -> Result<Op> {
        let is_loop = op.is(tf::WhileRegion);
        let givers = &blocks[usize::from(is_loop)..];
        let mut keep = vec![true; op.result_count()];
        for result in op.results().filter(|result| types::is_resource(result.ty())) {
            let index = result.index();
            let given = |block: &Block| block.last().and_then(|end| end.operands().get(index));
            let Some(handle) = givers.first().and_then(given) else { continue };
            ensure!(
                op,
                !is_loop || handle == op.operand(index),
                "Result #{index} is not tied to arg #{index} of the body"
            );
            if givers.iter().any(|block| given(block) != Some(handle)) {
                return Err(op.bare_error(format_args!(
                    "Result #{index} not tied to the same capture across all regions"
                )));
            }
            if op.regions().all(|region| !region.defines(handle)) {
                self.ed.replace_all_uses(result, handle);
                keep[index] = false;
            }
        }
        if !keep.contains(&false) {
            return Ok(op);
        }

        for (index, &block) in blocks.iter().enumerate() {
            // A loop's condition gives its verdict first, and may then forward its arguments.
            let skipped = usize::from(is_loop && index == 0);
            let is_kept = |position: usize, _| position < skipped || keep[position - skipped];
            block.last().into_iter().for_each(|end| self.ed.retain_operands(end, is_kept));
            self.ed.retain_arguments(block, |argument| keep[argument.index()]);
        }
        let operands = op.operands().enumerate().filter(|&(index, _)| !is_loop || keep[index]);
        let operands: Vec<Value> = operands.map(|(_, operand)| operand).collect();
        let kept: Vec<Value> = op.results().filter(|result| keep[result.index()]).collect();
        Ok(self.reshape(op, &operands, &kept, &[]))
    }

    /// Replaces `op` by one with the results `kept`, and then `added`. Others must be unused.
    fn reshape(&mut self, op: Op, operands: &[Value], kept: &[Value], added: &[Type]) -> Op {
        let types: Vec<Type> = kept.iter().map(|value| value.ty()).chain(added.to_vec()).collect();
        let new = self.ed.rebuild(op, operands, &types);
        kept.iter().zip(new.results()).for_each(|(&old, new)| self.ed.replace_all_uses(old, new));
        self.ed.erase(op);
        new
    }

    fn hoist(&mut self, op: Op, blocks: &[Block]) -> Result {
        let usages: Vec<Usage> = blocks.iter().map(|&block| Usage::of(block)).collect();
        let (is_loop, mut seen) = (op.is(tf::WhileRegion), HashSet::default());
        let (mut operands, mut written) = (op.operands().to_vec(), Vec::new());
        for &handle in usages.iter().flat_map(|usage| &usage.handles) {
            if !seen.insert(handle) || op.regions().any(|region| region.defines(handle)) {
                continue;
            }
            let each: Vec<Option<&Accesses>> = usages.iter().map(|u| u.get(handle)).collect();
            let all = || each.iter().flatten().copied();
            let is_stuck = all().any(|accesses| accesses.escapes || accesses.is_given);
            let Some(ty) = value_type(handle, all()).filter(|_| !is_stuck) else { continue };
            let writes =
                |accesses: &Option<&Accesses>| accesses.is_some_and(|a| !a.writes.is_empty());
            ensure!(op, !(is_loop && writes(&each[0])), "found resource write in loop condition.");

            let first_read = all().find_map(|accesses| accesses.reads.first());
            let model = all().find_map(|accesses| accesses.writes.first().copied());
            let initial = (first_read.is_some() || !each.iter().all(writes)).then(|| {
                let read = tf::ReadVariableOp.at(op.loc()).operand(handle).result(ty);
                let attrs = first_read.copied().map(lifted_attrs).unwrap_or_default();
                read.attrs(attrs).value(self.ed.before(op))
            });
            let is_carried = is_loop && model.is_some();
            operands.extend(initial.filter(|_| is_carried));
            let mut initials = Vec::new();
            for (&block, accesses) in blocks.iter().zip(&each) {
                let carried = is_carried.then(|| self.ed.add_argument(block, ty, op.loc()));
                let initial = carried.or(initial);
                if let Some((accesses, initial)) = accesses.zip(initial) {
                    accesses.replace_reads(self.ed, initial);
                }
                initials.push(initial);
            }
            written.extend(model.map(|model| Written { handle, ty, model, initials }));
        }
        for (index, (block, usage)) in blocks.iter().zip(&usages).enumerate() {
            let last_value = |written: &Written| {
                let assigned = usage.get(written.handle).and_then(|a| a.take_write(self.ed));
                assigned.or(written.initials[index])
            };
            let lasts: Vec<Value> = written.iter().filter_map(last_value).collect();
            let is_verdict_only = |end: &Op| is_loop && index == 0 && end.operand_count() == 1;
            if let Some(end) = block.last().filter(|end| !is_verdict_only(end)) {
                self.ed.append_operands(end, lasts);
            }
        }
        if !written.is_empty() {
            self.write_after(op, &operands, &written);
        }
        Ok(())
    }

    fn write_after(&mut self, op: Op, operands: &[Value], written: &[Written]) {
        let (kept, added) = (op.results().to_vec(), written.iter().map(|written| written.ty));
        let types = match op.kind() {
            device::Cluster => {
                op.body().last().map(|end| end.operands().slice(kept.len()..).type_vec())
            }
            _ => None,
        };
        let new = self.reshape(op, operands, &kept, &types.unwrap_or_else(|| added.collect()));
        let mut emit = Emitter { ed: self.ed.after(new), loc: new.loc() };
        for (written, value) in written.iter().zip(new.results().slice(kept.len()..)) {
            let write = emit.assign_any_shape(written.handle, value);
            emit.ed.set_attrs(write, write.attrs().with_all(lifted_attrs(written.model).iter()));
        }
    }
}
