//! Merges the `tf.If` ops of a block that have the same operands, so that their branches can share
//! work. The new branches are inlined and simplified, which may bring more such ops together.
//!
//! `%a = "tf.If"(%p, %x)` and `%b = "tf.If"(%p, %x)` become `%ab:2 = "tf.If"(%p, %x)`.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Block, Editor, HashMap, Op, Result, Type, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

use super::{branches, sides};
use crate::build::{partitioned_call, private_function};

pub const PASS: Pass =
    Pass::on_module("tfrt-merge-tf-if-ops", "Merges `tf.If` ops with the same operands.", run);

/// Each round merges one level of nested branches.
const MAX_ROUNDS: usize = 10;

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let simplify = cx.parse_pipeline("builtin.module", "inline,cse")?;
    for round in 0..MAX_ROUNDS {
        let edits = cx.edit_count();
        for function in Function::all_in(module).collect::<Vec<_>>() {
            let groups: Vec<Vec<Op>> = function.region(0).blocks().flat_map(groups).collect();
            for (number, group) in groups.iter().enumerate() {
                let prefix = format!("{}_merged_if_{round}_{number}", function.name());
                merge(cx, function, group, &prefix);
            }
        }
        if cx.edit_count() == edits {
            break;
        }
        cx.run_pipeline(&simplify, &[module])?;
    }
    Ok(())
}

fn is_stateless(op: Op) -> bool {
    op.flag(sym!("is_stateless"))
}

/// A group runs where its first op did, so an op with effects joins only if it overtakes no other.
fn groups(block: Block) -> Vec<Vec<Op>> {
    let (mut groups, mut numbers) = (Vec::<Vec<Op>>::new(), HashMap::default());
    let mut last_effect: Option<Op> = None;
    for op in block.ops() {
        let has_effects = !is_stateless(op) && !op.has_no_effects();
        let mut place = op;
        if branches(op).is_some() {
            let key = (op.operands().to_vec(), op.attr(sym!("device")));
            let may_join = |&number: &usize| {
                !has_effects || last_effect.is_none_or(|last| !groups[number][0].is_before(last))
            };
            let number = numbers.get(&key).copied().filter(may_join).unwrap_or(groups.len());
            groups.resize_with(groups.len().max(number + 1), Vec::new);
            groups[number].push(op);
            numbers.insert(key, number);
            place = groups[number][0];
        }
        if has_effects {
            last_effect = Some(place);
        }
    }
    groups.retain(|group| group.len() > 1);
    groups
}

fn merge(ed: &mut Editor, caller: Function, group: &[Op], prefix: &str) {
    let (first, loc) = (group[0], group[0].loc());
    let inputs = first.operands().slice(1..).type_vec();
    let outputs: Vec<Type> = group.iter().flat_map(|op| op.results().types()).collect();
    let mut merged = (tf::If.at(loc).operands(first.operands()).results(outputs.iter().copied()))
        .attr(sym!("is_stateless"), group.iter().all(|&op| is_stateless(op)))
        .optional_attr(sym!("device"), first.attr(sym!("device")));
    for (attr, side) in sides() {
        let name = caller.unused_symbol_name(&format!("{prefix}_{side}"));
        let joint = private_function(ed.before(*caller), loc, name, &inputs, &outputs);
        let mut results: Vec<Value> = Vec::new();
        for (op, branch) in group.iter().filter_map(|&op| Some((op, Function::named_by(op, attr)?)))
        {
            let kind =
                if is_stateless(op) { tf::PartitionedCall } else { tf::StatefulPartitionedCall };
            let call = partitioned_call(kind, op.loc(), branch).operands(joint.arguments());
            results.extend(call.results(op.results().types()).create(ed).results());
        }
        func::Return.at(loc).operands(results).create(ed);
        merged.set_attr(attr, joint.symbol());
    }
    let mut results = merged.create(ed.before(first)).results();
    for &op in group {
        let own: Vec<Value> = results.by_ref().take(op.result_count()).collect();
        ed.replace_op(op, own);
    }
}
