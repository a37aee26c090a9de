//! Stops a `tfl.while` from carrying values that nothing depends on.
//!
//! A loop that counts `%i` and sums `%s`, of which only `%i` is used, becomes one that only counts.

use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, HashSet, Op, Result, Traits, Type, Value};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass =
    Pass::on_functions("tfl-reduce-while", "Drops the unneeded values of loops.", run);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let loops: Vec<Op> = function.walk_post_order().filter(|op| op.is(tfl::While)).collect();
    for op in loops {
        reduce(cx, op);
    }
    Ok(())
}

fn reduce(ed: &mut Editor, op: Op) -> Option<()> {
    let (cond, body) = (op.region(0).only_block()?, op.region(1).only_block()?);
    let end = body.last()?;
    let counts =
        [op.result_count(), cond.arguments().len(), body.arguments().len(), end.operand_count()];
    counts.iter().all(|&count| count == op.operand_count()).then_some(())?;

    // Follows what the condition, the effects and the used results need, around the loop.
    let is_wanted =
        |index: usize| !op.result(index).is_unused() || !cond.argument(index).is_unused();
    let mut kept: Vec<bool> = (0..op.operand_count()).map(is_wanted).collect();
    let mut live: HashSet<Op> = body
        .ops()
        .filter(|inner| !inner.has(Traits::TERMINATOR) && !inner.is_removable())
        .collect();
    let needs = |inner: Op| inner.walk().flat_map(Op::operands);
    let mut pending: Vec<Value> = live.iter().flat_map(|&inner| needs(inner)).collect();
    pending.extend(end.operands().zip(&kept).filter_map(|(value, &kept)| kept.then_some(value)));
    while let Some(value) = pending.pop() {
        match value.def() {
            _ if value.block() != Some(body) => {}
            Some(def) if live.insert(def) => pending.extend(needs(def)),
            None if !std::mem::replace(&mut kept[value.index()], true) => {
                pending.push(end.operand(value.index()))
            }
            _ => {}
        }
    }
    kept.contains(&false).then_some(())?;

    ed.retain_operands(end, |index, _| kept[index]);
    let dead: Vec<Op> = body.ops().filter(|inner| *inner != end && !live.contains(inner)).collect();
    dead.into_iter().rev().for_each(|inner| ed.erase(inner));
    for block in [cond, body] {
        let staying: HashSet<Value> =
            block.arguments().filter(|argument| kept[argument.index()]).collect();
        ed.retain_arguments(block, |argument| staying.contains(&argument));
    }
    let indices = || (0..kept.len()).filter(|&index| kept[index]);
    let operands: Vec<Value> = indices().map(|index| op.operand(index)).collect();
    let types: Vec<Type> = indices().map(|index| op.result(index).ty()).collect();
    let new = ed.before(op).rebuild(op, &operands, &types);
    indices()
        .zip(new.results())
        .for_each(|(index, result)| ed.replace_all_uses(op.result(index), result));
    ed.erase(op);
    Some(())
}
