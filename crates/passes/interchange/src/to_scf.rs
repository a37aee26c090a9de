//! Turns `tf.IfRegion` and `tf.WhileRegion` into `scf.if` and `scf.while`. Those want equal types
//! where TensorFlow is content with compatible ones, so casts are added.
//!
//! `"tf.IfRegion"(%p)` becomes `scf.if (tensor.extract %p[])`.

use tfmill_dialect_interchange::scf;
use tfmill_dialect_standard::tensor;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Loc, NewOp, Op, Region, Result, Rule, Type, Value, rule};
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};

use crate::cast_all;

pub const PASS: Pass = Pass::on_functions(
    "convert-tf-control-flow-to-scf",
    "Turns branches and loops into scf ops.",
    run,
);

static RULES: &[Rule] = &[rule(tf::IfRegion, lower_if), rule(tf::WhileRegion, lower_while)];

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    apply_greedily(cx, function, &RuleSet::new().with(RULES), Greedy::BOTTOM_UP);
    Ok(())
}

fn flag(ed: &mut Editor, loc: Loc, tensor: Value) -> Value {
    let scalar = cast_all(ed, loc, [tensor], [Type::tensor(&[], Type::i1())]);
    tensor::Extract.at(loc).operands(scalar).result(Type::i1()).value(ed)
}

fn end_of(region: Region) -> Option<Op> {
    region.only_block()?.terminator()
}

fn yield_as(ed: &mut Editor, end: Op, types: Vec<Type>) {
    let values = cast_all(ed.before(end), end.loc(), end.operands(), types);
    scf::Yield.at(end.loc()).operands(values).replace(ed, end);
}

/// Creates `new` with the regions of `old`, and puts it in its place.
fn take_over(ed: &mut Editor, old: Op, new: NewOp) {
    let new = new.empty_regions(2).create(ed.before(old));
    old.regions().zip(new.regions()).for_each(|(from, to)| ed.move_blocks(from, to));
    let results = cast_all(ed, old.loc(), new.results(), old.results().types());
    ed.replace_op(old, results);
}

fn lower_if(ed: &mut Editor, op: Op) -> Option<()> {
    let ends = [end_of(op.region(0))?, end_of(op.region(1))?];
    let condition = flag(ed, op.loc(), op.operand(0));
    ends.into_iter().for_each(|end| yield_as(ed, end, op.results().type_vec()));
    take_over(ed, op, scf::If.at(op.loc()).operand(condition).results(op.results().types()));
    Some(())
}

fn lower_while(ed: &mut Editor, op: Op) -> Option<()> {
    let (test, step) = (end_of(op.region(0))?, end_of(op.region(1))?);
    let (before, after) = (op.region(0).arguments(), op.region(1).arguments());
    let initial = cast_all(ed, op.loc(), op.operands(), before.clone().types());

    let goes_on = flag(ed.before(test), test.loc(), test.operand(0));
    let forwarded =
        if test.operand_count() > 1 { test.operands().slice(1..) } else { before.clone() };
    let forwarded = cast_all(ed, test.loc(), forwarded, after.clone().types());
    scf::Condition.at(test.loc()).operand(goes_on).operands(forwarded).replace(ed, test);
    yield_as(ed, step, before.type_vec());
    take_over(ed, op, scf::While.at(op.loc()).operands(initial).results(after.types()));
    Some(())
}
