//! The custom forms of the `builtin` ops.

use tfmill_ir::{NewOp, Op, Result, builtin, sym};

use crate::{DialectSyntax, OpSyntax, Parser, Printer, RegionStyle};

pub static SYNTAX: DialectSyntax = DialectSyntax {
    dialect: "builtin",
    op: |kind| match kind {
        builtin::Module => Some(OpSyntax { parse: parse_module, print: print_module }),
        builtin::UnrealizedConversionCast => {
            Some(OpSyntax { parse: parse_cast, print: print_cast })
        }
        _ => None,
    },
    ..DialectSyntax::DEFAULT
};

/// `module @name attributes {...} { ... }`
fn parse_module(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    if p.at(b'@') {
        op.set_attr(sym!("sym_name"), p.symbol_name()?.into());
    }
    p.attrs_after_keyword(op)?;
    let body = p.region(&[])?;
    if body.is_empty() {
        p.editor().add_block(body, []);
    }
    op.regions.push(body);
    Ok(())
}

fn print_module(p: &mut Printer<'_>, op: Op) {
    if let Some(name) = op.symbol_name() {
        p.str(" ").symbol(&name);
    }
    p.attrs_after_keyword(op, &[sym!("sym_name")]);
    p.str(" ").region(op.region(0), RegionStyle::FULL);
}

/// `unrealized_conversion_cast %a : i32 to f32`
fn parse_cast(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    p.typed_operands(op)?;
    p.expect_keyword("to")?;
    op.results.extend(p.types()?);
    p.optional_attrs(op)
}

fn print_cast(p: &mut Printer<'_>, op: Op) {
    p.typed_operands(op.operands());
    p.str(" to ").types(op.results().types()).attrs(op, &[]);
}
