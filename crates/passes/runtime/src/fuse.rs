//! Joins MLRT ops, so that the interpreter dispatches fewer.
//!
//! `%a = tf_mlrt.await %f` and then `%b = tf_mlrt.await %g` become `%ab:2 = tf_mlrt.await_all %f, %g`.
//! Likewise for handles, control futures and resources, and for a promise before an empty return.

use tfmill_dialect_runtime::{mlrt, tf_mlrt};
use tfmill_dialect_standard::func;
use tfmill_ir::{Attr, Block, Editor, NewOp, Op, Result, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_functions("tf-mlrt-fuse", "Joins neighbouring MLRT ops.", run);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for block in function.regions().flat_map(|region| region.blocks()) {
        fuse_resources(cx, block);
        fuse_awaits(cx, block);
        fuse_return(cx, block);
    }
    Ok(())
}

/// Puts `fused` in the place of the first of `ops`, with the operands and results of all.
fn join(ed: &mut Editor, ops: &[Op], fused: NewOp) {
    let fused = fused.operands(ops.iter().flat_map(|op| op.operands()));
    let fused = fused.results(ops.iter().flat_map(|op| op.results().types()));
    let mut results = fused.create(ed.before(ops[0])).results();
    for &op in ops {
        let own: Vec<Value> = results.by_ref().take(op.result_count()).collect();
        ed.replace_op(op, own);
    }
}

fn fuse_awaits(ed: &mut Editor, block: Block) {
    let ops: Vec<Op> = block.ops().collect();
    let runs: Vec<&[Op]> = ops.chunk_by(|a, b| a.kind() == b.kind()).collect();
    for run in runs.into_iter().filter(|run| run.len() > 1) {
        let all = match run[0].kind() {
            tf_mlrt::Await => tf_mlrt::AwaitAll,
            mlrt::AwaitHandle => mlrt::AwaitAllHandle,
            mlrt::AwaitControl => mlrt::AwaitAllControl,
            _ => continue,
        };
        join(ed, run, all.at(run[0].loc()));
    }
}

fn fuse_resources(ed: &mut Editor, block: Block) {
    let is_access = |op: &Op| matches!(op.kind(), tf_mlrt::GetResource | tf_mlrt::SetResource);
    let accesses: Vec<Op> = block.ops().filter(is_access).collect();
    let runs: Vec<&[Op]> = accesses.split(|op| op.is(tf_mlrt::SetResource)).collect();
    for run in runs.into_iter().filter(|run| run.len() > 1) {
        let indices = run.iter().flat_map(|op| op.ints_attr(sym!("indices")).unwrap_or_default());
        let fused = tf_mlrt::GetResource.at(run[0].loc());
        join(ed, run, fused.attr(sym!("indices"), Attr::array(indices)));
    }
}

fn fuse_return(ed: &mut Editor, block: Block) -> Option<()> {
    let end = block.last().filter(|op| op.is(func::Return) && op.operand_count() == 0)?;
    let promise = end.prev().filter(|op| op.is(tf_mlrt::Promise))?;
    join(ed, &[promise, end], tf_mlrt::PromiseReturn.at(promise.loc()));
    Some(())
}
