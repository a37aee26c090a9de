//! Inlines the branch that a `tf.If` with a constant condition takes.
//!
//! `"tf.If"(true, %x) {then_branch = @f}` becomes the body of `@f`. An unused `tf.If` whose
//! branches have no effects is erased, even if it claims to be stateful.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, HashSet, Mapping, Op, Result, Traits, Type, rule, sym};
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};

pub const PASS: Pass = Pass::on_module(
    "tfl-optimize-functional-ops",
    "Inlines conditionals with a constant condition.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    apply_greedily(cx, module, &RuleSet::new().with(&[rule(tf::If, simplify)]), Greedy::BOTTOM_UP);
    Ok(())
}

fn simplify(ed: &mut Editor, op: Op) -> Option<()> {
    let caller = Function::around(op).filter(|caller| caller.region(0).only_block().is_some())?;
    let branches = [
        Function::named_by(op, sym!("else_branch"))?,
        Function::named_by(op, sym!("then_branch"))?,
    ];
    let has_no_effects = |branch: &Function| {
        branch.entry().is_some()
            && branch
                .region(0)
                .ops()
                .all(|inner| inner.has(Traits::TERMINATOR) || inner.has_no_effects())
    };
    if op.is_unused() && (op.flag(sym!("is_stateless")) || branches.iter().all(has_no_effects)) {
        ed.erase(op);
        return Some(());
    }

    let condition =
        op.operand(0).constant_tensor().filter(|tensor| tensor.rank() == 0)?.single_int()?;
    let branch = branches[usize::from(condition != 0)];
    let body = branch.region(0).only_block().filter(|_| !calls_itself(branch))?;
    let mut mapping = Mapping::new();
    mapping.insert_all(body.arguments(), op.operands().skip(1));
    for inner in body.ops().filter(|inner| !inner.is(func::Return)) {
        ed.clone_op(inner, &mut mapping);
    }
    ed.replace_op(op, body.last()?.operands().map(|value| mapping.lookup(value)));
    let outputs: Vec<Type> = caller
        .returns()
        .next()
        .map_or_else(|| caller.outputs().to_vec(), |end| end.operands().types().collect());
    caller.set_signature(ed, caller.inputs(), &outputs);
    Some(())
}

/// Whether inlining conditionals could go on for ever.
fn calls_itself(function: Function) -> bool {
    let (mut seen, mut pending) = (HashSet::default(), vec![function]);
    while let Some(next) = pending.pop() {
        let conditionals = next.walk().filter(|op| op.is(tf::If));
        let branches = conditionals.flat_map(|op| {
            [sym!("then_branch"), sym!("else_branch")].map(|name| Function::named_by(op, name))
        });
        pending.extend(branches.flatten().filter(|branch| seen.insert(branch.op())));
    }
    seen.contains(&function.op())
}
