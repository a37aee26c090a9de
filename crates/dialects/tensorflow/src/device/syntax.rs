//! The custom forms of the `tf_device` ops.

use tfmill_ir::{Attr, Name, NewOp, Op, Result, Type, sym};
use tfmill_syntax::{Argument, DialectSyntax, OpSyntax, Operand, Parser, Printer, RegionStyle};

use super::{Receive, RemoteRun, Replicate, Return, Send, replica_operands};
use crate::executor::syntax::ensure_terminator;

pub(crate) static SYNTAX: DialectSyntax = DialectSyntax {
    dialect: "tf_device",
    op: |kind| match kind {
        Return => Some(OpSyntax {
            parse: |p, op| p.optional_attrs(op).and_then(|()| p.typed_operands(op)),
            print: |p, op| _ = p.attrs(op, &[]).typed_operands(op.operands()),
        }),
        Replicate => Some(OpSyntax { parse: parse_replicate, print: print_replicate }),
        RemoteRun => Some(OpSyntax { parse: parse_remote_run, print: print_remote_run }),
        Send | Receive => Some(OpSyntax { parse: parse_transfer, print: print_transfer }),
        _ => None,
    },
    ..DialectSyntax::DEFAULT
};

struct Input<'a> {
    operands: Vec<Operand<'a>>,
    is_packed: bool,
    argument: Argument<'a>,
}

/// `[%a, %b] as %x: tensor<f32>` or `%a as %x: tensor<f32>`
fn parse_input<'a>(p: &mut Parser<'a>) -> Result<Input<'a>> {
    let is_packed = !p.at(b'[');
    let operands =
        if is_packed { vec![p.operand()?] } else { p.delimited(b"[]", Parser::operand)? };
    p.expect_keyword("as")?;
    Ok(Input { operands, is_packed, argument: p.argument(false)? })
}

/// `tf_device.replicate(inputs) {n = 2 : i32} { ... }`
fn parse_replicate(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    const MOST_RESULTS: i64 = 1 << 24;
    let start = p.offset();
    let mut inputs = if p.at(b'(') { p.delimited(b"()", parse_input)? } else { Vec::new() };
    inputs.sort_by_key(|input| input.is_packed);
    p.optional_attrs(op)?;
    let fail = |p: &Parser<'_>, message: &dyn std::fmt::Display| Err(p.op_error(start, message));
    let Some(n) = op.dict().get(sym!("n")).and_then(Attr::as_int) else {
        return fail(p, &"expects 'n' attribute");
    };
    let mut sizes = [0, 0];
    for (index, input) in inputs.iter().enumerate() {
        let count = input.operands.len();
        if n < 2 {
            return fail(p, &format_args!("expects 'n' to be at least 2, got {n}"));
        }
        if !input.is_packed && count as i64 != n {
            return fail(
                p,
                &format_args!(
                    "expects number of operands for replicated input {index} to be 'n' ({n}), got {count}"
                ),
            );
        }
        p.add_operands(op, &input.operands, &vec![input.argument.ty; count])?;
        sizes[usize::from(input.is_packed)] += count as i64;
    }
    if !op.dict().contains(sym!("operandSegmentSizes")) {
        op.set_attr(sym!("operandSegmentSizes"), Attr::dense_array(Type::i32(), &sizes));
    }

    let body = p.region(&inputs.iter().map(|input| input.argument).collect::<Vec<_>>())?;
    if body.entry() != body.last() {
        return fail(p, &"expects a single block region");
    }
    let end = ensure_terminator(p, body, Return, op.loc);
    if !end.is(Return) {
        return fail(p, &"expects a tf_device.return terminator");
    }
    if n.saturating_mul(end.operand_count() as i64) > MOST_RESULTS {
        return fail(p, &format_args!("would have more than {MOST_RESULTS} results"));
    }
    op.results
        .extend(end.operands().types().flat_map(|ty| std::iter::repeat_n(ty, n.max(0) as usize)));
    op.regions.push(body);
    Ok(())
}

fn print_replicate(p: &mut Printer<'_>, op: Op) {
    if op.operand_count() > 0 {
        p.str("(").list(op.body().arguments(), |p, argument| {
            match replica_operands(op, argument.index()) {
                packed if packed.len() == 1 => p.values(packed),
                replicated => p.str("[").values(replicated).str("]"),
            };
            p.str(" as ").value(argument).str(": ").ty(argument.ty());
        });
        p.str(")");
    }
    p.attrs(op, &[sym!("operandSegmentSizes")])
        .str(" ")
        .region(op.region(0), RegionStyle::WITHOUT_ARGUMENTS);
}

/// `tf_device.remote_run "host" @f(%a) : (tensor<f32>) -> ()`
fn parse_remote_run(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    op.set_attr(sym!("host"), Attr::string(p.string()?));
    op.set_attr(sym!("callee"), Attr::symbol(p.symbol_name()?));
    let operands = p.delimited(b"()", Parser::operand)?;
    p.optional_attrs(op)?;
    p.expect(b':')?;
    let (start, ty) = (p.offset(), p.ty()?);
    let (inputs, results) =
        ty.signature().ok_or_else(|| p.op_error(start, "invalid kind of type specified"))?;
    op.results.extend_from_slice(results);
    p.add_operands(op, &operands, inputs)
}

fn print_remote_run(p: &mut Printer<'_>, op: Op) {
    let shown = [sym!("host"), sym!("callee")];
    print_bare(p, op, &shown)
        .str("(")
        .values(op.operands())
        .str(")")
        .attrs(op, &shown)
        .str(" : ")
        .signature(op);
}

fn print_bare<'p, 'a>(p: &'p mut Printer<'a>, op: Op, names: &[Name]) -> &'p mut Printer<'a> {
    names.iter().filter_map(|&name| op.attr(name)).fold(p, |p, attr| p.str(" ").attr(attr))
}

fn transfer_attrs(is_send: bool) -> [Name; 2] {
    [sym!("key"), if is_send { sym!("dst_host") } else { sym!("src_host") }]
}

/// `tf_device.send %a "key" "host" : tensor<f32>` and `tf_device.receive "key" "host" : tensor<f32>`
fn parse_transfer(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    let sent = if op.kind == Send { Some(p.operand()?) } else { None };
    for name in transfer_attrs(sent.is_some()) {
        op.set_attr(name, Attr::string(p.string()?));
    }
    p.optional_attrs(op)?;
    p.expect(b':')?;
    let ty = p.ty()?;
    match sent {
        Some(sent) => op.operands.push(p.resolve(sent, ty)?),
        None => op.results.push(ty),
    }
    Ok(())
}

fn print_transfer(p: &mut Printer<'_>, op: Op) {
    let shown = transfer_attrs(op.is(Send));
    op.operands().for_each(|sent| _ = p.str(" ").value(sent));
    print_bare(p, op, &shown)
        .attrs(op, &shown)
        .str(" : ")
        .types(op.operands().types().chain(op.results().types()));
}
