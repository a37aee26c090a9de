//! The short forms of ops with regions, and of their terminators.

use tfmill_ir::{Dict, NewOp, Op, OpKind, Result, Traits, Type, sym};
use tfmill_syntax::{OpSyntax, Parser, Printer, RegionStyle};

use super::attrs::{integers, key};
use super::forms::{parse_types, print_types};
use crate::{Family, only_op, shape, stablehlo as hlo};

pub const REDUCE: OpSyntax = OpSyntax { parse: parse_reduce, print: print_reduce };
pub const WHILE: OpSyntax = OpSyntax { parse: parse_while, print: print_while };
pub const ASSUMING: OpSyntax = OpSyntax { parse: parse_assuming, print: print_assuming };

pub const RETURN: OpSyntax = OpSyntax {
    parse: |p, op| {
        let operands = p.operands()?;
        p.optional_attrs(op)?;
        let types = if p.eat(b':') { p.types()? } else { Vec::new() };
        p.add_operands(op, &operands, &types)
    },
    print: |p, op| match op.operand_count() {
        0 => _ = p.attrs(op, &[]),
        _ => {
            _ = p
                .str(" ")
                .values(op.operands())
                .attrs(op, &[])
                .str(" : ")
                .types(op.operands().types())
        }
    },
};

/// `(%x init: %zero) applies add across dimensions = [0] : types`, or with a `reducer` after it.
fn parse_reduce(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    let family = Family::of(op.kind).unwrap_or(Family::Stable);
    let pairs = p.separated(|p| {
        let input = p.expect(b'(').and_then(|()| p.operand())?;
        p.expect_keyword("init").and_then(|()| p.expect(b':'))?;
        let initial = p.operand()?;
        p.expect(b')').map(|()| (input, initial))
    })?;
    let (inputs, initials): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    let start = p.offset();
    let applied = p.eat_keyword("applies").then(|| p.keyword()).transpose()?;
    p.expect_keyword("across")?;
    key(p, "dimensions")?;
    op.set_attr(sym!("dimensions"), family.dims(&integers(p)?));
    parse_types(p, op, &[inputs, initials].concat(), "full")?;

    let Some(name) = applied else {
        p.expect_keyword("reducer")?;
        let (mut firsts, mut seconds) = (Vec::new(), Vec::new());
        while p.eat(b'(') {
            firsts.push(p.argument(false)?);
            seconds.push(p.expect(b',').and_then(|()| p.argument(false))?);
            p.expect(b')')?;
        }
        firsts.append(&mut seconds);
        op.regions.push(p.region(&firsts)?);
        return Ok(());
    };
    let kind = OpKind::listed(name).ok_or_else(|| p.op_error(start, "expected a binary op"))?;
    let scalar = Type::tensor(&[], op.operands[0].ty().element());
    let ed = p.editor();
    let body = ed.new_region();
    let block = ed.add_block(body, [scalar; 2]);
    let value = kind.at(op.loc).operands(block.arguments()).result(scalar).value(ed.at_end(block));
    family.kind(hlo::Return).at(op.loc).operand(value).create(ed);
    op.regions.push(body);
    Ok(())
}

fn print_reduce(p: &mut Printer<'_>, op: Op) {
    let count = op.result_count();
    p.list(0..count, |p, index| {
        p.str("(")
            .value(op.operand(index))
            .str(" init: ")
            .value(op.operand(count + index))
            .str(")");
    });
    let scalar = Type::tensor(&[], op.operand(0).ty().element());
    let is_plain = |inner: &Op| {
        inner.dialect_name() == op.dialect_name()
            && crate::family::is_commutative(*inner)
            && inner.attrs().is_empty()
            && inner.operands().eq(op.body().arguments())
            && inner.operands().types().all(|ty| ty == scalar)
    };
    let applied = only_op(op.region(0)).filter(is_plain);
    if let Some(inner) = applied {
        p.str(" applies ").str(inner.name());
    }
    p.str(&format!(
        " across dimensions = {:?}",
        op.ints_attr(sym!("dimensions")).unwrap_or_default()
    ));
    print_types(p, op, &[sym!("dimensions")], "full");
    if applied.is_none() {
        p.newline().str(" reducer");
        for index in 0..count {
            let [first, second] = [index, count + index].map(|index| op.body().argument(index));
            p.str("(")
                .argument(first, Dict::empty())
                .str(", ")
                .argument(second, Dict::empty())
                .str(") ");
        }
        p.str(" ").region(op.region(0), RegionStyle::WITHOUT_ARGUMENTS);
    }
}

/// `(%i = %start) : type cond { ... } do { ... }`
fn parse_while(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    let pairs = p.delimited(b"()", |p| {
        Ok((p.untyped_argument()?, p.expect(b'=').and_then(|()| p.operand())?))
    })?;
    let (mut arguments, operands): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    let types = if p.eat(b':') { p.types()? } else { Vec::new() };
    p.add_operands(op, &operands, &types)?;
    arguments.iter_mut().zip(&types).for_each(|(argument, &ty)| argument.ty = ty);
    op.results.extend(types);
    p.attrs_after_keyword(op)?;
    for keyword in ["cond", "do"] {
        p.expect_keyword(keyword)?;
        op.regions.push(p.region(&arguments)?);
    }
    Ok(())
}

fn print_while(p: &mut Printer<'_>, op: Op) {
    let pairs = op.region(1).arguments().zip(op.operands());
    p.str("(")
        .list(pairs, |p, (argument, start)| _ = p.value(argument).str(" = ").value(start))
        .str(")");
    if op.operand_count() > 0 {
        p.str(" : ").types(op.operands().types());
    }
    p.attrs_after_keyword(op, &[])
        .newline()
        .str("cond ")
        .region(op.region(0), RegionStyle::WITHOUT_ARGUMENTS);
    p.str(" do ").region(op.region(1), RegionStyle::WITHOUT_ARGUMENTS);
}

/// `%witness -> (types) { ... }`
fn parse_assuming(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    let witness = p.operand()?;
    p.add_operands(op, &[witness], &[shape::witness()])?;
    if p.eat_arrow() {
        op.results.extend(p.result_types()?);
    }
    let body = p.region(&[])?;
    let ed = p.editor();
    let block = body.last().unwrap_or_else(|| ed.add_block(body, []));
    if !block.last().is_some_and(|end| end.has(Traits::TERMINATOR)) {
        shape::AssumingYield.at(op.loc).create(ed.at_end(block));
    }
    op.regions.push(body);
    p.optional_attrs(op)
}

fn print_assuming(p: &mut Printer<'_>, op: Op) {
    p.str(" ").value(op.operand(0));
    if op.result_count() > 0 {
        p.str(" -> (").types(op.results().types()).str(")");
    }
    let style =
        RegionStyle { terminators: op.result_count() > 0, ..RegionStyle::WITHOUT_ARGUMENTS };
    p.str(" ").region(op.region(0), style).attrs(op, &[]);
}
