//! The `scf` dialect: branches and loops with regions.

use tfmill_dialect_standard::func::RETURN_SYNTAX;
use tfmill_ir::schema::Inlining;
use tfmill_ir::{Dialect, NewOp, Op, Point, Region, Result, Traits, Type, Values, ensure};
use tfmill_syntax::{DialectSyntax, OpSyntax, Parser, Printer, RegionStyle};

tfmill_ir::ops! { slot 49;
    If "if" "(condition: i1) -> (results*: any) {thenRegion: single, elseRegion}
        single_block no_region_arguments recursive_effects ends_with(scf.yield)";
    While "while" "(inits*: any) -> (results*: any) {before: single, after: single} recursive_effects";
    /// Ends the first region of a loop. The values go to the second, or become the results.
    Condition "condition" "(condition: i1, args*: any) pure terminator parent(scf.while)";
    Yield "yield" "(results*: any) pure terminator parent(scf.if|scf.while)";
}

pub(crate) static DIALECT: Dialect = Dialect {
    name: "scf",
    slot: SLOT,
    rows: ROWS,
    region_verifiers: &[&[(If, verify_if), (While, verify_while)]],
    inlining: Some(Inlining::ALWAYS),
    ..Dialect::DEFAULT
};

pub(crate) static SYNTAX: DialectSyntax = DialectSyntax {
    dialect: "scf",
    op: |kind| match kind {
        If => Some(OpSyntax { parse: parse_if, print: print_if }),
        While => Some(OpSyntax { parse: parse_while, print: print_while }),
        Condition => Some(OpSyntax { parse: parse_condition, print: print_condition }),
        Yield => Some(RETURN_SYNTAX),
        _ => None,
    },
    ..DialectSyntax::DEFAULT
};

fn fit(a: Values, b: Values) -> bool {
    a.types().eq(b.types())
}

fn verify_if(op: Op) -> Result {
    let yields_results = |region: Region| match region.entry().and_then(|block| block.last()) {
        Some(end) => fit(end.operands(), op.results()),
        None => op.result_count() == 0,
    };
    ensure!(op, op.regions().all(yields_results), "must yield its result types in both regions");
    Ok(())
}

fn verify_while(op: Op) -> Result {
    let end = |index, kind| op.region(index).entry()?.last().filter(|end| end.is(kind));
    let (Some(test), Some(step)) = (end(0, Condition), end(1, Yield)) else {
        return Err(op.error("expects its regions to end with 'scf.condition' and 'scf.yield'"));
    };
    let (before, after) = (op.region(0).arguments(), op.region(1).arguments());
    let forwarded = test.operands().slice(1..);
    let goes_in = fit(op.operands(), before.clone()) && fit(step.operands(), before);
    let goes_out = fit(forwarded.clone(), after) && fit(forwarded, op.results());
    ensure!(op, goes_in && goes_out, "passes values of other types than its regions take");
    Ok(())
}

/// `%c -> (types) { .. } else { .. }`, where a yield of nothing is left out.
fn parse_if(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    let condition = p.operand()?;
    p.add_operands(op, &[condition], &[Type::i1()])?;
    if p.eat_arrow() {
        op.results.extend(p.result_types()?);
    }
    for is_first in [true, false] {
        let is_given = is_first || p.eat_keyword("else");
        let region = if is_given { p.region(&[])? } else { p.editor().new_region() };
        let block = region.last().or_else(|| is_given.then(|| p.editor().add_block(region, [])));
        if let Some(block) =
            block.filter(|block| !block.last().is_some_and(|end| end.has(Traits::TERMINATOR)))
        {
            p.editor().with_point(Point::End(block), |ed| Yield.at(op.loc).create(ed));
        }
        op.regions.push(region);
    }
    p.optional_attrs(op)
}

fn print_if(p: &mut Printer<'_>, op: Op) {
    let style =
        RegionStyle { terminators: op.result_count() > 0, ..RegionStyle::WITHOUT_ARGUMENTS };
    p.str(" ").value(op.operand(0));
    if op.result_count() > 0 {
        p.str(" -> (").types(op.results().types()).str(")");
    }
    for (word, region) in [" ", " else "].into_iter().zip(op.regions()) {
        if !region.is_empty() {
            p.str(word).region(region, RegionStyle { ..style });
        }
    }
    p.attrs(op, &[]);
}

/// `(%a = %x) : (types) -> types { .. } do { .. }`
fn parse_while(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    let pairs = match p.at(b'(') {
        true => p.delimited(b"()", |p| {
            Ok((p.untyped_argument()?, p.expect(b'=').and_then(|()| p.operand())?))
        })?,
        false => Vec::new(),
    };
    let (mut arguments, operands): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    p.expect(b':')?;
    let (inputs, outputs) = p.signature()?.signature().unwrap_or_default();
    p.add_operands(op, &operands, inputs)?;
    op.results.extend_from_slice(outputs);
    arguments.iter_mut().zip(inputs).for_each(|(argument, &ty)| argument.ty = ty);
    op.regions.push(p.region(&arguments)?);
    p.expect_keyword("do")?;
    op.regions.push(p.region(&[])?);
    p.attrs_after_keyword(op)
}

fn print_while(p: &mut Printer<'_>, op: Op) {
    if op.operand_count() > 0 {
        let pairs = op.region(0).arguments().zip(op.operands());
        p.str(" (")
            .list(pairs, |p, (inner, outer)| _ = p.value(inner).str(" = ").value(outer))
            .str(")");
    }
    p.str(" : ").signature(op).str(" ").region(op.region(0), RegionStyle::WITHOUT_ARGUMENTS);
    p.str(" do ").region(op.region(1), RegionStyle::FULL).attrs_after_keyword(op, &[]);
}

/// `(%c) %a, %b : types`
fn parse_condition(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    let condition = p.delimited(b"()", Parser::operand)?;
    p.add_operands(op, &condition, &[Type::i1()])?;
    (RETURN_SYNTAX.parse)(p, op)
}

fn print_condition(p: &mut Printer<'_>, op: Op) {
    p.str("(")
        .value(op.operand(0))
        .str(")")
        .attrs(op, &[])
        .typed_operands(op.operands().slice(1..));
}
