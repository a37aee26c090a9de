//! Moving ops into and out of the regions of `tf_device` ops.

use crate::device;
use tfmill_ir::{Block, Editor, HashSet, NewOp, Op, Point, Result, Use, Value, ensure};

/// Moves `ops`, which share a block, into a new `holder` at the insertion point. It returns the
/// values that other ops use.
pub fn enclose(ed: &mut Editor, holder: NewOp, ops: &[Op]) -> Op {
    let members: HashSet<Op> = ops.iter().copied().collect();
    let is_outside = |user: Op| !user.ancestors().any(|op| members.contains(&op));
    let results = ops.iter().flat_map(|op| op.results());
    let escaping: Vec<Value> = results.filter(|value| value.users().any(is_outside)).collect();
    enclose_returning(ed, holder, ops, &escaping)
}

/// Like [`enclose`], but the holder returns `values`, used or not.
pub fn enclose_returning(ed: &mut Editor, holder: NewOp, ops: &[Op], values: &[Value]) -> Op {
    let holder = holder.results(values.iter().map(|value| value.ty())).empty_regions(1).create(ed);
    let body = ed.add_block(holder.region(0), []);
    ops.iter().for_each(|&op| ed.move_op(op, Point::End(body)));
    for (&value, result) in values.iter().zip(holder.results()) {
        ed.replace_uses_if(value, result, |operand: Use| !holder.contains(operand.user()));
    }
    device::Return.at(holder.loc()).operands(values.iter().copied()).create(ed.at_end(body));
    holder
}

/// Replaces a launch or a cluster with the ops in it.
pub fn dissolve(ed: &mut Editor, holder: Op) -> Result {
    check_results(holder)?;
    let body = holder.body();
    body.body_ops().for_each(|op| ed.move_before(op, holder));
    ed.replace_op(holder, returned(body));
    Ok(())
}

/// TensorFlow's verifier lets a launch or a cluster have results that its block does not return.
pub fn check_results(holder: Op) -> Result {
    let (declared, found) = (holder.result_count(), returned(holder.body()).len());
    ensure!(holder, declared == found, "has {declared} results, but its block returns {found}");
    Ok(())
}

/// The operands of the block's terminator.
pub fn returned(block: Block) -> Vec<Value> {
    block.terminator().map(|end| end.operands().to_vec()).unwrap_or_default()
}

/// The values that `op` and the ops in it use.
pub fn used_values(op: Op) -> impl Iterator<Item = Value> {
    op.walk().flat_map(Op::operands)
}
