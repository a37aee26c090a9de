//! Conditionals whose choice, or some of whose results, are known.

use tfmill_ir::{Attr, Editor, Op, Point, Rule, Type, Value, rule, sym};

use super::{finish, standing_for, successor};
use crate::tf;
use crate::tf::verify::first_int;

pub(super) static RULES: &[Rule] = &[
    rule(tf::Case, constant_case),
    rule(tf::Case, drop_output_shapes),
    rule(tf::CaseRegion, common_results),
    rule(tf::If, constant_if),
    rule(tf::If, drop_output_shapes),
    rule(tf::IfRegion, constant_if_region),
    rule(tf::IfRegion, common_results),
];

/// The value of operand 0, if it is a scalar constant.
fn selector(op: Op) -> Option<i64> {
    let value = op.operand(0);
    first_int(value).filter(|_| value.constant().and_then(Attr::ty).and_then(Type::rank) == Some(0))
}

/// A `PartitionedCall` counts as pure, so a branch that may not be gets the stateful call.
fn call_branch(ed: &mut Editor, op: Op, branch: Attr) -> Option<()> {
    let is_stateless = op.flag(sym!("is_stateless"));
    let kind = if is_stateless { tf::PartitionedCall } else { tf::StatefulPartitionedCall };
    let mut call = successor(kind, op).operands(op.operands().slice(1..)).attr(sym!("f"), branch);
    for name in [sym!("config"), sym!("config_proto"), sym!("executor_type")] {
        call = call.attr(name, "");
    }
    finish(ed, op, call)
}

fn constant_if(ed: &mut Editor, op: Op) -> Option<()> {
    let branch = if selector(op)? != 0 { sym!("then_branch") } else { sym!("else_branch") };
    call_branch(ed, op, op.attr(branch)?)
}

/// An index out of range takes the last branch.
fn constant_case(ed: &mut Editor, op: Op) -> Option<()> {
    let branches = op.attr(sym!("branches"))?.as_array()?;
    let chosen = usize::try_from(selector(op)?).ok().and_then(|index| branches.get(index));
    call_branch(ed, op, *chosen.or(branches.last())?)
}

/// The result types say the same.
fn drop_output_shapes(ed: &mut Editor, op: Op) -> Option<()> {
    op.attr(sym!("output_shapes"))?;
    ed.remove_attr(op, sym!("output_shapes")).map(drop)
}

fn constant_if_region(ed: &mut Editor, op: Op) -> Option<()> {
    let block = op.region(usize::from(selector(op)? == 0)).entry()?;
    let end = block.last()?;
    let mut values = end.operands().to_vec();
    ed.before(end);
    for (value, ty) in values.iter_mut().zip(op.results().types()) {
        if value.ty() != ty {
            *value = tf::cast(ed, op.loc(), *value, ty);
        }
    }
    ed.erase(end);
    ed.move_ops(block, Point::Before(op));
    ed.replace_op(op, values);
    Some(())
}

/// A result for which every branch yields the same value, from the op's own region, is that value.
fn common_results(ed: &mut Editor, op: Op) -> Option<()> {
    let ends: Vec<Op> = op.regions().map(|region| region.entry()?.last()).collect::<Option<_>>()?;
    let common = |index: usize| {
        let value = ends.first()?.operand(index);
        let is_outer = value.region() == op.parent_region();
        (is_outer && ends.iter().all(|end| end.operand(index) == value)).then_some(value)
    };
    let known: Vec<Option<Value>> = (0..op.result_count()).map(common).collect();
    known.iter().find_map(|&value| value)?;

    for (result, value) in op.results().zip(&known) {
        if let Some(value) = *value {
            let value = standing_for(ed, result, value);
            ed.replace_all_uses(result, value);
        }
    }
    for &end in &ends {
        ed.retain_operands(end, |index, _| known[index].is_none());
    }
    keep_results(ed, op, &op.operands().to_vec(), |index| known[index].is_none());
    Some(())
}

/// Remakes `op` with `operands`, and without the unused results that `keep` turns down.
pub(super) fn keep_results(
    ed: &mut Editor,
    op: Op,
    operands: &[Value],
    keep: impl Fn(usize) -> bool,
) {
    let kept: Vec<Value> = op.results().filter(|result| keep(result.index())).collect();
    let types: Vec<Type> = kept.iter().map(|result| result.ty()).collect();
    let new = ed.rebuild(op, operands, &types);
    for (old, new) in kept.into_iter().zip(new.results()) {
        ed.replace_all_uses(old, new);
    }
    ed.erase(op);
}
