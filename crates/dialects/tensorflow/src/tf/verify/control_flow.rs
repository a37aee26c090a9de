//! Conditionals and loops, with functions or with regions.

use std::fmt::{self, Display};

use tfmill_ir::{Attr, Block, Name, Op, Result, SmallVec, Type, Values, ensure, sym};

use super::calls::signature;
use super::{Table, joined, may_have_rank};
use crate::{tf, types};

pub(super) static VERIFIERS: Table = &[(tf::Case, branch_index), (tf::CaseRegion, case_region)];
pub(super) static REGION_VERIFIERS: Table = &[
    (tf::CaseRegion, region_branches),
    (tf::IfRegion, region_branches),
    (tf::WhileRegion, while_region),
];
pub(super) static SYMBOL_VERIFIERS: Table =
    &[(tf::Case, case_functions), (tf::If, if_functions), (tf::While, while_functions)];

type Types = SmallVec<[Type; 16]>;

fn types_of(values: Values) -> Types {
    values.types().collect()
}

/// Some types, and what a message calls each of them.
type Described<'a> = (&'a [Type], &'a dyn Display);

fn compatible(op: Op, (a, a_name): Described, (b, b_name): Described) -> Result {
    ensure!(
        op,
        a.len() == b.len(),
        "{a_name}s (size = {}) should have the same number of values as {b_name}s (size = {})",
        a.len(),
        b.len()
    );
    for (index, (&a, &b)) in a.iter().zip(b).enumerate() {
        ensure!(
            op,
            types::cast_compatible(a, b),
            "{a_name} type {a} is incompatible with {b_name} type {b} at index {index}"
        );
    }
    Ok(())
}

/// How messages refer to a branch of a conditional.
#[derive(Clone, Copy)]
struct Branch(Op, usize);

impl Display for Branch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0.kind(), self.1) {
            (tf::If, 0) => f.write_str("'then_branch'"),
            (tf::If, _) => f.write_str("'else_branch'"),
            (tf::IfRegion, 0) => f.write_str("then"),
            (tf::IfRegion, _) => f.write_str("else"),
            (_, index) => write!(f, "branch #{index}"),
        }
    }
}

fn branch_index(op: Op) -> Result {
    let index = op.operand(0);
    let problem = "expects 'branch_index' to be a scalar";
    ensure!(op, may_have_rank(index, 0), "{problem}, but got '{}'", index.ty());
    Ok(())
}

fn case_region(op: Op) -> Result {
    ensure!(op, op.region_count() > 0, "expects to have at least 1 region");
    branch_index(op)
}

fn yielded(block: Block) -> Types {
    block.last().map(|last| types_of(last.operands())).unwrap_or_default()
}

fn region_branches(op: Op) -> Result {
    let results = types_of(op.results());
    for (index, block) in op.regions().filter_map(|region| region.entry()).enumerate() {
        let name = format_args!("{} result", Branch(op, index));
        compatible(op, (&yielded(block), &name), (&results, &"result"))?;
    }
    Ok(())
}

fn if_functions(op: Op) -> Result {
    let branches = [sym!("then_branch"), sym!("else_branch")].map(|name| op.attr(name));
    branch_functions(op, branches.into_iter().flatten())
}

fn case_functions(op: Op) -> Result {
    let branches = op.attr(sym!("branches")).and_then(Attr::as_array).unwrap_or_default();
    branch_functions(op, branches.iter().copied())
}

fn branch_functions(op: Op, branches: impl Iterator<Item = Attr>) -> Result {
    let (inputs, results) = (types_of(op.operands().slice(1..)), types_of(op.results()));
    let mut all_inputs: SmallVec<[&[Type]; 4]> = SmallVec::new();
    for (index, reference) in branches.enumerate() {
        let branch = Branch(op, index);
        let Some((taken, given)) = signature(op, reference) else {
            let problem = "to point to a defined function";
            return Err(op.error(format_args!("expects {branch} ({reference}) {problem}")));
        };
        compatible(op, (taken, &format_args!("{branch} input")), (&inputs, &"input"))?;
        compatible(op, (given, &format_args!("{branch} result")), (&results, &"result"))?;
        all_inputs.push(taken);
    }
    for index in 0..inputs.len() {
        let taken = all_inputs.iter().map(|inputs| inputs[index]);
        let mut rest = taken.clone().map(types::drop_ref);
        let Some(first) = rest.next() else { break };
        ensure!(
            op,
            rest.try_fold(first, |known, next| types::merge(known, next, false)).is_some(),
            "expects all branch input type(s) ({}) at index {index} to be cast compatible",
            joined(taken, ", ")
        );
    }
    Ok(())
}

fn while_functions(op: Op) -> Result {
    let function = |name: Name| {
        let reference = op.attr(name);
        reference.and_then(|reference| signature(op, reference)).ok_or_else(|| {
            let symbol = reference.and_then(Attr::as_symbol).map_or("", Name::as_str);
            op.error(format_args!("{name} refers to an undefined function : {symbol}"))
        })
    };
    let (condition, body) = (function(sym!("cond"))?, function(sym!("body"))?);
    ensure!(op, condition.1.len() == 1, "requires cond function to have exactly one result");
    loop_types(op, condition.0, body.0, body.1)
}

fn while_region(op: Op) -> Result {
    let (Some(condition), Some(body)) = (op.region(0).entry(), op.region(1).entry()) else {
        return Ok(());
    };
    let Some(given) = condition.last().map(Op::operands) else { return Ok(()) };
    let forwarded = given.slice(1..);
    ensure!(
        op,
        given.len() == 1 || given.len() == 1 + op.operand_count(),
        "condition should yield a tensor<i1> and forward the arguments"
    );
    ensure!(
        op,
        forwarded.is_empty() || forwarded.eq(condition.arguments()),
        "arguments on condition block aren't forwarded to yield"
    );
    ensure!(
        op,
        given.get(0).is_some_and(|test| test.ty() == Type::tensor(&[], Type::i1())),
        "condition should have a single tensor<i1> result"
    );
    loop_types(op, &types_of(condition.arguments()), &types_of(body.arguments()), &yielded(body))
}

fn loop_types(op: Op, tested: &[Type], taken: &[Type], given: &[Type]) -> Result {
    let (inputs, results) = (types_of(op.operands()), types_of(op.results()));
    let (inputs, results): (Described, Described) = ((&inputs, &"input"), (&results, &"result"));
    let carried: [Described; 3] =
        [(given, &"body result"), (tested, &"condition input"), (taken, &"body input")];
    // A shape-invariant loop may change the shapes that it was entered with.
    if !op.has_attr(sym!("shape_invariant")) {
        compatible(op, inputs, results)?;
    }
    carried[1..].iter().try_for_each(|&next| compatible(op, inputs, next))?;
    carried.iter().try_for_each(|&next| compatible(op, results, next))?;
    carried[1..].iter().try_for_each(|&next| compatible(op, carried[0], next))?;
    compatible(op, carried[1], carried[2])
}
