//! The `cf` dialect: branches between blocks.

use tfmill_ir::schema::Inlining;
use tfmill_ir::{
    Attr, Block, Dialect, Editor, Loc, NewOp, Op, Point, Result, Type, Value, ensure, rule, sym,
};
use tfmill_syntax::{DialectSyntax, OpSyntax, Parser, Printer};

tfmill_ir::ops! { slot 3;
    Branch "br" "(destOperands*: any) [dest] pure terminator";
    CondBranch "cond_br" "(condition: i1, trueDestOperands*: any, falseDestOperands*: any)
        <operandSegmentSizes: i32_array> [trueDest, falseDest] pure terminator";
}

pub static DIALECT: Dialect = Dialect {
    name: "cf",
    slot: SLOT,
    rows: ROWS,
    verifiers: &[&[(Branch, verify_branch), (CondBranch, verify_branch)]],
    canonical_rules: &[&[
        rule(Branch, merge_with_only_successor),
        rule(Branch, skip_empty_blocks),
        rule(CondBranch, decide_branch),
        rule(CondBranch, skip_empty_blocks),
    ]],
    inlining: Some(Inlining::ALWAYS),
    ..Dialect::DEFAULT
};

pub static SYNTAX: DialectSyntax = DialectSyntax {
    dialect: "cf",
    op: |kind| matches!(kind, Branch | CondBranch).then_some(OpSyntax { parse, print }),
    ..DialectSyntax::DEFAULT
};

/// A block, and the values for its arguments.
pub type Edge<'a> = (Block, &'a [Value]);

pub fn branch(ed: &mut Editor, loc: Loc, (block, values): Edge<'_>) -> Op {
    Branch.at(loc).successor(block).operands(values.iter().copied()).create(ed)
}

pub fn cond_branch(
    ed: &mut Editor,
    loc: Loc,
    condition: Value,
    if_true: Edge<'_>,
    if_false: Edge<'_>,
) -> Op {
    let sizes =
        Attr::dense_array(Type::i32(), &[1, if_true.1.len() as i64, if_false.1.len() as i64]);
    let op = CondBranch.at(loc).operand(condition).operands([if_true.1, if_false.1].concat());
    op.successor(if_true.0)
        .successor(if_false.0)
        .attr(sym!("operandSegmentSizes"), sizes)
        .create(ed)
}

fn edges(op: Op) -> impl Iterator<Item = (Block, tfmill_ir::Values)> {
    let first_group = usize::from(op.is(CondBranch));
    op.successors()
        .enumerate()
        .map(move |(index, block)| (block, op.operand_group(first_group + index)))
}

fn verify_branch(op: Op) -> Result {
    for (index, (block, values)) in edges(op).enumerate() {
        let (given, taken) = (values.len(), block.argument_count());
        ensure!(
            op,
            given == taken,
            "branch has {given} operands for successor #{index}, but target block has {taken}"
        );
        if let Some(wrong) = values.types().zip(block.arguments().types()).position(|(a, b)| a != b)
        {
            return Err(op.bare_error(format_args!(
                "type mismatch for bb argument #{wrong} of successor #{index}"
            )));
        }
    }
    Ok(())
}

/// A block that only this branch reaches joins the block before it.
fn merge_with_only_successor(ed: &mut Editor, op: Op) -> Option<()> {
    let (block, (target, values)) = (op.block()?, edges(op).next()?);
    let mut arrivals =
        block.region()?.blocks().flat_map(Block::successors).filter(|&other| other == target);
    let values = values.to_vec();
    let passes_own_argument = values.iter().any(|value| value.argument_of() == Some(target));
    (target != block && arrivals.nth(1).is_none() && !passes_own_argument).then_some(())?;
    ed.erase(op);
    ed.inline_block(target, Point::End(block), &values);
    Some(())
}

/// An edge to a block that only branches on goes straight to where that leads.
fn skip_empty_blocks(ed: &mut Editor, op: Op) -> Option<()> {
    let shortcut = |block: Block, values: &[Value]| {
        let onward = block.first().filter(|first| first.is(Branch) && first.next().is_none())?;
        let target = onward
            .successors()
            .next()
            .filter(|&target| target.first().is_some_and(|op| !op.is(Branch)))?;
        block.arguments().flat_map(Value::users).all(|user| user == onward).then_some(())?;
        let passed = |value: Value| {
            if value.argument_of() == Some(block) { values[value.index()] } else { value }
        };
        Some((target, onward.operands().map(passed).collect::<Vec<_>>()))
    };
    let old: Vec<_> = edges(op).map(|(block, values)| (block, values.to_vec())).collect();
    let new: Vec<_> =
        old.iter().map(|edge| shortcut(edge.0, &edge.1).unwrap_or_else(|| edge.clone())).collect();
    match &new[..] {
        _ if new == old => return None,
        [yes, no] => cond_branch(ed, op.loc(), op.operand(0), (yes.0, &yes.1), (no.0, &no.1)),
        _ => branch(ed, op.loc(), (new[0].0, &new[0].1)),
    };
    ed.erase(op);
    Some(())
}

/// A condition that is constant, or whose two edges are the same, needs no test.
fn decide_branch(ed: &mut Editor, op: Op) -> Option<()> {
    let edges: Vec<_> = edges(op).map(|(block, values)| (block, values.to_vec())).collect();
    let known = op
        .operand(0)
        .constant()
        .and_then(Attr::as_bool)
        .or((edges[0] == edges[1]).then_some(true))?;
    let (block, values) = &edges[usize::from(!known)];
    branch(ed, op.loc(), (*block, values));
    ed.erase(op);
    Some(())
}

/// `cf.br ^bb1(%a : i32)` and `cf.cond_br %c, ^bb1(%a : i32), ^bb2`
fn parse(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    if op.kind == Branch {
        parse_edge(p, op)?;
    } else {
        let condition = p.operand()?;
        p.add_operands(op, &[condition], &[Type::i1()])?;
        let mut sizes = vec![1];
        for _ in 0..2 {
            p.expect(b',')?;
            sizes.push(parse_edge(p, op)?);
        }
        op.set_attr(sym!("operandSegmentSizes"), Attr::dense_array(Type::i32(), &sizes));
    }
    p.optional_attrs(op)
}

/// Gives the number of values passed.
fn parse_edge(p: &mut Parser<'_>, op: &mut NewOp) -> Result<i64> {
    let before = op.operands.len();
    op.successors.push(p.successor()?);
    if p.eat(b'(') {
        p.typed_operands(op)?;
        p.expect(b')')?;
    }
    Ok((op.operands.len() - before) as i64)
}

fn print(p: &mut Printer<'_>, op: Op) {
    p.str(" ");
    if op.is(CondBranch) {
        p.value(op.operand(0)).str(", ");
    }
    p.list(edges(op), |p, (block, values)| {
        p.label(block);
        if !values.is_empty() {
            p.str("(").values(values.clone()).str(" : ").types(values.types()).str(")");
        }
    });
    p.attrs(op, &[sym!("operandSegmentSizes")]);
}
