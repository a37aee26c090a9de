//! Loops that carry values they do not need to.

use tfmill_ir::{Editor, Op, Rule, Value, rule};

use super::conditionals::keep_results;
use crate::tf;

pub(super) static RULES: &[Rule] =
    &[rule(tf::WhileRegion, explicit_casts), rule(tf::WhileRegion, drop_invariants)];

/// Casts each operand to the type that both regions take, so that it can stand in for the argument.
fn explicit_casts(ed: &mut Editor, op: Op) -> Option<()> {
    let mut outcome = None;
    for (index, ty) in op.region(1).arguments().types().enumerate() {
        let is_agreed = op.region(0).arguments().get(index).map(Value::ty) == Some(ty);
        if is_agreed && op.operand(index).ty() != ty {
            let cast = tf::cast(ed, op.loc(), op.operand(index), ty);
            ed.set_operand(op, index, cast);
            outcome = Some(());
        }
    }
    outcome
}

fn without_identities(mut value: Value) -> Value {
    while let Some(op) = value.def().filter(|op| matches!(op.kind(), tf::Identity | tf::IdentityN))
    {
        value = op.operand(value.index());
    }
    value
}

/// A value that the body hands on unchanged is read from outside the loop, and one that nothing
/// reads is no longer carried.
fn drop_invariants(ed: &mut Editor, op: Op) -> Option<()> {
    let (condition, body) = (op.region(0).entry()?, op.region(1).entry()?);
    let (test, end) = (condition.last()?, body.last()?);
    // The condition may forward its arguments after its verdict, which does not count as reading.
    let is_read = |use_: tfmill_ir::Use| use_.user() != test || use_.index() == 0;
    let edits_before = ed.edit_count();

    let mut is_carried = Vec::with_capacity(op.operand_count());
    for (index, initial) in op.operands().enumerate() {
        let aliases = [body.argument(index), condition.argument(index), op.result(index)];
        let next = without_identities(end.operand(index));
        if next == aliases[0] || next == initial {
            for alias in aliases.into_iter().filter(|alias| alias.ty() == initial.ty()) {
                ed.replace_uses_if(alias, initial, is_read);
            }
        }
        is_carried.push(aliases.iter().any(|alias| alias.uses().any(is_read)));
    }
    if !is_carried.contains(&false) {
        return (ed.edit_count() != edits_before).then_some(());
    }

    ed.retain_operands(end, |index, _| is_carried[index]);
    ed.retain_operands(test, |index, _| index == 0 || is_carried[index - 1]);
    for block in [condition, body] {
        ed.retain_arguments(block, |argument| is_carried[argument.index()]);
    }
    let operands = op.operands().zip(&is_carried).filter(|pair| *pair.1).map(|pair| pair.0);
    keep_results(ed, op, &operands.collect::<Vec<_>>(), |index| is_carried[index]);
    Some(())
}
