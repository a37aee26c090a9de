//! Replaces each optional with the value that it holds.
//!
//! `OptionalGetValue(OptionalFromValue(%x))` becomes `%x`, and the calls and branches in between
//! pass `%x`'s type. An empty optional becomes a placeholder, which nothing valid ever reads.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Editor, Op, Result, Rule, Type, Value, builtin, rule};
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};

use tfmill_analysis::handle_flow::callees;

pub const PASS: Pass =
    Pass::on_module("tf-decompose-optionals", "Replaces optionals with their values.", run);

static RULES: &[Rule] = &[
    rule(tf::OptionalFromValue, from_value),
    rule(tf::OptionalNone, none),
    rule(tf::OptionalGetValue, get_value),
    Rule::for_any_op(retype_call),
];

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    // A type may have to cross one call per round.
    apply_greedily(
        cx,
        module,
        &RuleSet::new().with(RULES),
        Greedy { max_rounds: 1000, ..Greedy::BOTTOM_UP },
    );
    Function::all_in(module).for_each(|function| function.sync_signature(cx));
    Ok(())
}

fn from_value(ed: &mut Editor, op: Op) -> Option<()> {
    let [value] = op.operand_array()?;
    tf::Identity.at(op.loc()).operand(value).result(value.ty()).replace(ed, op);
    Some(())
}

fn none(ed: &mut Editor, op: Op) -> Option<()> {
    builtin::UnrealizedConversionCast
        .at(op.loc())
        .result(types::only_subtype(op.ty())?)
        .replace(ed, op);
    Some(())
}

fn get_value(ed: &mut Editor, op: Op) -> Option<()> {
    (op.result_count() == 1 && !types::is_variant(op.operand(0).ty()))
        .then(|| ed.replace_op(op, op.operands()))
}

/// Carries what became of optionals into a call's callees, and out to its results.
fn retype_call(ed: &mut Editor, op: Op) -> Option<()> {
    let (functions, own_operands) = callees(op).filter(|_| !op.is(tf::While))?;
    let edits = ed.edit_count();
    for function in functions {
        let returned = function.returns().flat_map(|end| op.results().zip(end.operands().types()));
        let pairs: Vec<(Value, Type)> = function
            .arguments()
            .zip(op.operands().types().skip(own_operands))
            .chain(returned)
            .collect();
        for (value, ty) in pairs
            .into_iter()
            .filter(|&(value, ty)| types::is_variant(value.ty()) && !types::is_variant(ty))
        {
            ed.set_type(value, ty);
        }
        function.sync_signature(ed);
    }
    (ed.edit_count() != edits).then_some(())
}
