//! Removes the values that a `tf.WhileRegion` carries for nothing.
//!
//! If a result is unused, the condition ignores it, and the body only updates it with one op
//! without effects, then that op goes, and so do the operand, the arguments and the result.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, Result, Value, sym};
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};

pub const PASS: Pass = Pass::on_functions(
    "tf-remove-unused-while-results",
    "Removes the unused values of loops.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    apply_greedily(
        cx,
        function,
        &RuleSet::new().with_canonical(|kind| kind == tf::WhileRegion),
        Greedy::BOTTOM_UP,
    );
    for op in function.walk_post_order().filter(|op| op.is(tf::WhileRegion)) {
        prune(cx, op);
    }
    Ok(())
}

fn prune(ed: &mut Editor, repeat: Op) -> Option<()> {
    let (cond, body) = (repeat.region(0).entry()?, repeat.region(1).entry()?);
    let (test, step) = (cond.last()?, body.last()?);
    let is_idle = |index: usize| {
        let (argument, next) = (body.argument(index), step.operand(index));
        let update = next.def().filter(|op| op.block() == Some(body));
        let is_only_yielded = update.is_none_or(|op| is_stateless(op) && op.users().count() == 1);
        repeat.result(index).is_unused()
            && cond
                .argument(index)
                .uses()
                .all(|operand| operand.user() == test && operand.index() == index + 1)
            && argument
                .uses()
                .all(|operand| Some(operand.user()) == update || operand == step.operand_use(index))
            && is_only_yielded
    };
    let keep: Vec<bool> = (0..repeat.result_count()).map(|index| !is_idle(index)).collect();
    keep.contains(&false).then_some(())?;

    let is_kept = |value: &Value| keep[value.index()];
    let dropped = step.operands().zip(&keep).filter(|(_, keep)| !**keep);
    let updates: Vec<Op> =
        dropped.filter_map(|(next, _)| next.def().filter(|op| op.block() == Some(body))).collect();
    ed.retain_operands(step, |index, _| keep[index]);
    ed.retain_operands(test, |index, _| index == 0 || keep[index - 1]);
    updates.into_iter().for_each(|op| ed.erase(op));
    [cond, body]
        .into_iter()
        .for_each(|block| ed.retain_arguments(block, |argument| is_kept(&argument)));

    let results: Vec<Value> = repeat.results().filter(is_kept).collect();
    let operands: Vec<Value> =
        results.iter().map(|result| repeat.operand(result.index())).collect();
    let fewer = ed.rebuild(
        repeat,
        &operands,
        &results.iter().map(|result| result.ty()).collect::<Vec<_>>(),
    );
    results.into_iter().zip(fewer.results()).for_each(|(old, new)| ed.replace_all_uses(old, new));
    ed.erase(repeat);
    Some(())
}

fn is_stateless(op: Op) -> bool {
    op.has_no_effects() || op.flag(sym!("is_stateless"))
}
