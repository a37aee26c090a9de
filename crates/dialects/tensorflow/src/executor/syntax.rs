//! The custom forms of the `tf_executor` ops.
//!
//! Most nodes write one type when all their data has it, and a function type otherwise.

use tfmill_ir::{Attr, Block, Loc, Name, NewOp, Op, OpKind, Region, Result, Type, sym};
use tfmill_syntax::{DialectSyntax, OpSyntax, Operand, Parser, Printer, RegionStyle};

use super::*;

pub(crate) static SYNTAX: DialectSyntax = DialectSyntax {
    dialect: "tf_executor",
    op: form,
    parse_type: |p, mnemonic| match mnemonic {
        "control" => Ok(Some(control_type())),
        "token" => Ok(Some(token_type())),
        _ => Err(p.missing(format_args!("unknown tf_executor type: {mnemonic}"))),
    },
    ..DialectSyntax::DEFAULT
};

fn form(kind: OpKind) -> Option<OpSyntax> {
    Some(match kind {
        Graph => OpSyntax { parse: parse_graph, print: print_graph },
        Island => OpSyntax { parse: parse_island, print: print_island },
        Fetch | Yield => OpSyntax {
            parse: |p, op| p.typed_operands(op).and_then(|()| p.optional_attrs(op)),
            print: |p, op| _ = p.typed_operands(op.operands()).attrs(op, &[]),
        },
        Switch | Merge | Exit | LoopCond => OpSyntax { parse: parse_node, print: print_node },
        Enter => OpSyntax { parse: parse_enter, print: print_enter },
        SwitchN => OpSyntax { parse: parse_switch_n, print: print_switch_n },
        NextIterationSource => OpSyntax { parse: parse_source, print: print_source },
        NextIterationSink => OpSyntax { parse: parse_sink, print: print_sink },
        ControlTrigger => OpSyntax { parse: parse_trigger, print: print_trigger },
        _ => return None,
    })
}

/// Gives the region a block and a terminator if it lacks them, and returns the terminator.
pub(crate) fn ensure_terminator(p: &mut Parser<'_>, region: Region, kind: OpKind, loc: Loc) -> Op {
    let ed = p.editor();
    let block: Block = region.last().unwrap_or_else(|| ed.add_block(region, []));
    let existing = block.last().filter(|op| op.has(tfmill_ir::Traits::TERMINATOR));
    existing.unwrap_or_else(|| kind.at(loc).create(ed.at_end(block)))
}

/// Adds `operands`: the first have `types`, and the rest are controls.
fn add_with_controls<'a>(
    p: &mut Parser<'a>,
    op: &mut NewOp,
    operands: &[Operand<'a>],
    types: &[Type],
) -> Result {
    let mut types = types.to_vec();
    types.resize(operands.len().max(types.len()), control_type());
    p.add_operands(op, operands, &types)
}

fn optional_controls(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    let controls = if p.at(b'(') { p.delimited(b"()", Parser::operand)? } else { return Ok(()) };
    add_with_controls(p, op, &controls, &[])
}

/// `tf_executor.graph { ... } {attrs}`
fn parse_graph(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    let (start, body) = (p.offset(), p.region(&[])?);
    if body.entry() != body.last() {
        return Err(p.op_error(start, "expects a single block region"));
    }
    let fetch = ensure_terminator(p, body, Fetch, op.loc);
    if !fetch.is(Fetch) {
        return Err(p.op_error(start, "expects a tf_executor.fetch terminator"));
    }
    op.results.extend(data_operands(fetch).types());
    op.regions.push(body);
    p.optional_attrs(op)
}

fn print_graph(p: &mut Printer<'_>, op: Op) {
    p.str(" ").region(op.region(0), RegionStyle::FULL).attrs(op, &[]);
}

/// `tf_executor.island(%control) { ... } {attrs}` or `tf_executor.island(%control) wraps "tf.Op"(...)`
fn parse_island(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    optional_controls(p, op)?;
    let body = if p.eat_keyword("wraps") {
        let body = p.editor().new_region();
        let block = p.editor().add_block(body, []);
        if !p.at(b'"') {
            return Err(p.missing("expected operation name in quotes"));
        }
        let wrapped = p.generic_op(block)?;
        p.share_location(wrapped, op);
        Yield.at(op.loc).operands(wrapped.results()).create(p.editor().at_end(block));
        body
    } else {
        p.region(&[])?
    };
    op.results.extend(ensure_terminator(p, body, Yield, op.loc).operands().types());
    op.results.push(control_type());
    op.regions.push(body);
    p.optional_attrs(op)
}

fn print_island(p: &mut Printer<'_>, op: Op) {
    if op.operand_count() > 0 {
        p.str("(").values(op.operands()).str(")");
    }
    // The short form has room for one location and no attributes.
    let is_lossless = |inner: &Op| {
        op.attrs().is_empty() && inner.loc() == op.loc() && terminator(op).loc() == op.loc()
    };
    match wrapped_op(op).filter(is_lossless) {
        Some(inner) => p.str(" wraps ").generic_op(inner),
        None => _ = p.str(" ").region(op.region(0), RegionStyle::FULL).attrs(op, &[]),
    }
}

/// The data operands and the results that one written type stands for.
fn implied_types(kind: OpKind, data: Type) -> (Vec<Type>, Vec<Type>) {
    let scalar = |element| Type::tensor(&[], element);
    match kind {
        Switch => (vec![data, scalar(Type::i1())], vec![data, data, control_type()]),
        Merge => (vec![data, data], vec![data, scalar(Type::i32()), control_type()]),
        _ => (vec![data], vec![data, control_type()]),
    }
}

/// `: type {attrs}`
fn parse_node_types<'a>(p: &mut Parser<'a>, op: &mut NewOp, operands: &[Operand<'a>]) -> Result {
    p.expect(b':')?;
    let start = p.offset();
    let &[written] = &p.types()?[..] else {
        return Err(p.op_error(start, " expects only a single data type"));
    };
    let explicit = written.signature().map(|(inputs, results)| (inputs.to_vec(), results.to_vec()));
    let (inputs, results) = explicit.unwrap_or_else(|| implied_types(op.kind, written));
    if op.kind == Switch && operands.len().min(inputs.len()) < 2 {
        return Err(p.op_error(start, " expects a single data type and a predicate"));
    }
    op.results.extend(results);
    add_with_controls(p, op, operands, &inputs)?;
    p.optional_attrs(op)
}

fn print_node_types(p: &mut Printer<'_>, op: Op, elided: &[Name]) {
    let (inputs, results) = implied_types(op.kind(), op.operand(0).ty());
    // Only the data of a merge decides its form, so an index of unknown rank is lost.
    let compared = if op.is(Merge) { 1 } else { results.len() };
    p.str(" : ");
    if op.is(Exit) {
        p.ty(op.ty());
    } else if data_operands(op).types().eq(inputs)
        && op.results().types().zip(results).take(compared).all(|(a, b)| a == b)
    {
        p.ty(op.operand(0).ty());
    } else {
        p.signature(op);
    }
    p.attrs(op, elided);
}

/// `tf_executor.Switch %data, %predicate, %control : tensor<f32>`
fn parse_node(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    let operands = p.operands()?;
    parse_node_types(p, op, &operands)
}

fn print_node(p: &mut Printer<'_>, op: Op) {
    print_node_types(p.str(" ").values(op.operands()), op, &[]);
}

const DEFAULT_PARALLEL_ITERATIONS: i64 = 10;

/// `tf_executor.Enter %data frame "name" parallel_iterations 4 constant : tensor<f32>`
fn parse_enter(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    let operands = p.separated(Parser::operand)?;
    p.expect_keyword("frame")?;
    op.set_attr(sym!("frame_name"), Attr::string(p.string()?));
    let iterations = if p.eat_keyword("parallel_iterations") {
        p.integer()?
    } else {
        DEFAULT_PARALLEL_ITERATIONS
    };
    op.set_attr(sym!("parallel_iterations"), iterations.into());
    op.set_attr(sym!("is_constant"), p.eat_keyword("constant").into());
    parse_node_types(p, op, &operands)
}

fn print_enter(p: &mut Printer<'_>, op: Op) {
    let [frame, iterations, is_constant] =
        [sym!("frame_name"), sym!("parallel_iterations"), sym!("is_constant")];
    p.str(" ")
        .values(op.operands())
        .str(" frame ")
        .attr(op.attr(frame).unwrap_or_else(|| "".into()));
    if let Some(count) =
        op.int_attr(iterations).filter(|&count| count != DEFAULT_PARALLEL_ITERATIONS)
    {
        p.str(" parallel_iterations ").int(count);
    }
    p.str(if op.flag(is_constant) { " constant " } else { "" });
    print_node_types(p, op, &[frame, iterations, is_constant]);
}

/// `tf_executor._SwitchN %data, %index of 3 (%control) : tensor<f32>`
fn parse_switch_n(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    const MOST_OUTPUTS: i64 = 1 << 20;
    let (start, mut operands) = (p.offset(), p.operands()?);
    if operands.len() != 2 {
        return Err(p.op_error(start, "expected 2 operands"));
    }
    p.expect_keyword("of")?;
    let count = p.integer()?;
    if !(0..=MOST_OUTPUTS).contains(&count) {
        return Err(p.op_error(start, format_args!("can have 0 to {MOST_OUTPUTS} results")));
    }
    if p.at(b'(') {
        operands.extend(p.delimited(b"()", Parser::operand)?);
    }
    p.expect(b':')?;
    let &[data] = &p.types()?[..] else {
        return Err(p.op_error(start, " expects only a single data type"));
    };
    op.set_attr(sym!("num_outs"), count.into());
    op.results.extend(std::iter::repeat_n(data, count as usize).chain([control_type()]));
    add_with_controls(p, op, &operands, &[data, Type::tensor(&[], Type::i32())])?;
    p.optional_attrs(op)
}

fn print_switch_n(p: &mut Printer<'_>, op: Op) {
    p.str(" ").values(op.operands().slice(..2)).str(" of ").int(data_results(op).len() as i64);
    if op.operand_count() > 2 {
        p.str(" (").values(op.operands().slice(2..)).str(")");
    }
    p.str(" : ").ty(op.ty()).attrs(op, &[sym!("num_outs")]);
}

/// `tf_executor.NextIteration.Source : tensor<f32>`
fn parse_source(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    p.expect(b':')?;
    op.results.extend([p.ty()?, token_type(), control_type()]);
    p.optional_attrs(op)
}

fn print_source(p: &mut Printer<'_>, op: Op) {
    p.str(" : ").ty(op.ty()).attrs(op, &[]);
}

/// `tf_executor.NextIteration.Sink[%token] %data, %control : tensor<f32>`
fn parse_sink(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    let mut operands = p.delimited(b"[]", Parser::operand)?;
    operands.extend(p.operands()?);
    p.expect(b':')?;
    let data = p.ty()?;
    add_with_controls(p, op, &operands, &[token_type(), data])?;
    p.optional_attrs(op)
}

fn print_sink(p: &mut Printer<'_>, op: Op) {
    p.str("[").value(op.operand(0)).str("] ").values(op.operands().slice(1..));
    p.str(" : ").ty(op.operand(1).ty()).attrs(op, &[]);
}

/// `tf_executor.ControlTrigger %a, %b`
fn parse_trigger(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    let controls = p.operands()?;
    add_with_controls(p, op, &controls, &[])?;
    op.results.push(control_type());
    p.optional_attrs(op)
}

fn print_trigger(p: &mut Printer<'_>, op: Op) {
    p.str(" ").values(op.operands()).attrs(op, &[]);
}
