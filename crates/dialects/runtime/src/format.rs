//! The custom forms of these dialects' ops, each described as a list of pieces.

use tfmill_ir::{Attr, Name, NewOp, Op, OpKind, Result, Type, sym};
use tfmill_syntax::{OpSyntax, Parser, Printer};

use crate::{mlrt, tf_mlrt, tf_mlrt_tpu};

/// A type that the form need not spell.
pub type Implied = fn() -> Type;

#[derive(Clone, Copy)]
pub enum Piece {
    /// `%a`, or `, %a` after another.
    Operand(Implied),
    /// `(%device)`
    Device,
    /// `%a, %b`: all remaining operands.
    Operands(Implied),
    /// `@f`, kept in this attribute.
    Symbol(&'static str),
    /// `[@f, @g]`
    Symbols(&'static str),
    /// `{attributes}`
    Attrs,
    /// `(%a, %b) {attributes} : (types) -> types`: all remaining operands, and the results.
    Call,
    /// Nothing, for `operandSegmentSizes`: one operand, as many as this attribute says, and the rest.
    Segments(&'static str),
    /// `: types`
    ResultTypes,
    /// Nothing, for the one result.
    Result(Implied),
}

pub type Format = &'static [Piece];

fn format_of(kind: OpKind) -> Option<Format> {
    mlrt::format(kind).or_else(|| tf_mlrt::format(kind)).or_else(|| tf_mlrt_tpu::format(kind))
}

pub fn syntax(kind: OpKind) -> Option<OpSyntax> {
    format_of(kind).map(|_| OpSyntax { parse, print })
}

fn parse(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    let symbol = |p: &mut Parser<'_>| p.symbol_name().map(Attr::symbol);
    let mut counted_by = None;
    for &piece in format_of(op.kind).unwrap_or_default() {
        match piece {
            Piece::Segments(name) => counted_by = Some(name),
            Piece::Operand(ty) => {
                if !op.operands.is_empty() {
                    p.expect(b',')?;
                }
                let operand = p.operand()?;
                p.add_operands(op, &[operand], &[ty()])?;
            }
            Piece::Device => {
                let operands = p.delimited(b"()", Parser::operand)?;
                p.add_operands(op, &operands, &[tf_mlrt::device()])?;
            }
            Piece::Operands(ty) => {
                let operands = p.operands()?;
                p.add_operands(op, &operands, &vec![ty(); operands.len()])?;
            }
            Piece::Symbol(name) => op.set_attr(name.into(), symbol(p)?),
            Piece::Symbols(name) => {
                op.set_attr(name.into(), Attr::array(p.delimited(b"[]", symbol)?))
            }
            Piece::Attrs => p.optional_attrs(op)?,
            Piece::Call => {
                let operands = p.delimited(b"()", Parser::operand)?;
                p.optional_attrs(op)?;
                p.expect(b':')?;
                let (inputs, results) = p.signature()?.signature().unwrap_or_default();
                p.add_operands(op, &operands, inputs)?;
                op.results.extend_from_slice(results);
            }
            Piece::ResultTypes => {
                p.expect(b':')?;
                op.results.extend(p.types()?);
            }
            Piece::Result(ty) => op.results.push(ty()),
        }
    }
    if let Some(count) = counted_by.and_then(|name| op.dict().get(name.into())?.as_int()) {
        let sizes = [1, count, (op.operands.len() as i64 - 1).saturating_sub(count)];
        op.set_attr(sym!("operandSegmentSizes"), Attr::dense_array(Type::i32(), &sizes));
    }
    Ok(())
}

fn print(p: &mut Printer<'_>, op: Op) {
    let (mut printed, mut elided) = (0, Vec::<Name>::new());
    let mut gap = "";
    for &piece in format_of(op.kind()).unwrap_or_default() {
        let rest = op.operands().slice(printed..);
        match piece {
            Piece::Operand(_) => {
                p.str(if printed == 0 { " " } else { ", " }).value(op.operand(printed));
                printed += 1;
            }
            Piece::Device => {
                p.str("(").value(op.operand(printed)).str(")");
                (printed, gap) = (printed + 1, " ");
            }
            Piece::Operands(_) => _ = p.str(if rest.is_empty() { "" } else { " " }).values(rest),
            Piece::Symbol(name) | Piece::Symbols(name) => {
                elided.push(name.into());
                p.str(" ").attr(op.attr(name.into()).unwrap_or_else(Attr::unit));
            }
            Piece::Attrs => _ = p.attrs(op, &elided),
            Piece::Call => {
                p.str(gap).str("(").values(rest.clone()).str(")").attrs(op, &elided).str(" : ");
                p.ty(Type::function(&rest.type_vec(), &op.results().type_vec()));
            }
            Piece::ResultTypes => _ = p.str(" : ").types(op.results().types()),
            Piece::Segments(_) => elided.push(sym!("operandSegmentSizes")),
            Piece::Result(_) => {}
        }
    }
}
