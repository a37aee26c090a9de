//! The `ml_program` dialect: global tensors, and functions.

use tfmill_dialect_standard::func::{RETURN_SYNTAX, parse_function, print_function};
use tfmill_ir::schema::Inlining;
use tfmill_ir::{Attr, Dialect, NewOp, Op, Result, ensure, sym};
use tfmill_syntax::{DialectSyntax, OpSyntax, Parser, Printer};

tfmill_ir::ops! { slot 48;
    Global "global" "<sym_name: str, type: type, is_mutable?: unit, value?: any, sym_visibility?: str> symbol";
    GlobalLoad "global_load" "<global: symbol> -> (result: any) reads(Globals)";
    GlobalStore "global_store" "(value: any) <global: symbol> writes(Globals)";
    Func "func" "<sym_name: str, function_type: function_type, sym_visibility?: str,
        arg_attrs?: dicts, res_attrs?: dicts> {body} isolated symbol function";
    Return "return" "(operands*: any) pure terminator return_like parent(ml_program.func)";
}

pub(crate) static DIALECT: Dialect = Dialect {
    name: "ml_program",
    slot: SLOT,
    rows: ROWS,
    symbol_verifiers: &[&[(GlobalLoad, verify_access), (GlobalStore, verify_access)]],
    inlining: Some(Inlining::ALWAYS),
    ..Dialect::DEFAULT
};

pub(crate) static SYNTAX: DialectSyntax = DialectSyntax {
    dialect: "ml_program",
    op: |kind| match kind {
        Global => Some(OpSyntax { parse: parse_global, print: print_global }),
        GlobalLoad | GlobalStore => Some(OpSyntax { parse: parse_access, print: print_access }),
        Func => Some(OpSyntax { parse: parse_function, print: print_function }),
        Return => Some(RETURN_SYNTAX),
        _ => None,
    },
    result_name: Some(|op| Some(op.attr(sym!("global"))?.as_symbol()?.as_str().into())),
    ..DialectSyntax::DEFAULT
};

/// The value that is loaded or stored.
fn accessed(op: Op) -> tfmill_ir::Value {
    if op.is(GlobalStore) { op.operand(0) } else { op.result(0) }
}

fn verify_access(op: Op) -> Result {
    let name = op.attr(sym!("global")).unwrap_or_else(Attr::unit);
    let global = op.resolve(name).filter(|global| global.is(Global));
    let global = global.ok_or_else(|| op.error(format_args!("undefined global: {name}")))?;
    let is_allowed = op.is(GlobalLoad) || global.has_attr(sym!("is_mutable"));
    ensure!(op, is_allowed, "cannot store to an immutable global {name}");
    let ty = accessed(op).ty();
    ensure!(
        op,
        global.type_attr(sym!("type")) == Some(ty),
        "cannot access the global {name} as '{ty}'"
    );
    Ok(())
}

/// `private mutable @name(value) : type`
fn parse_global(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    let visibility = ["public", "private", "nested"].into_iter().find(|word| p.eat_keyword(word));
    let visibility =
        visibility.ok_or_else(|| p.error("expected 'public', 'private', or 'nested'"))?;
    op.set_attr(sym!("sym_visibility"), visibility.into());
    if p.eat_keyword("mutable") {
        op.set_attr(sym!("is_mutable"), Attr::unit());
    }
    op.set_attr(sym!("sym_name"), p.symbol_name()?.into());
    if p.eat(b'(') {
        op.set_attr(sym!("value"), p.attr()?);
        p.expect(b')')?;
    }
    p.expect(b':')?;
    op.set_attr(sym!("type"), p.ty()?.into());
    p.optional_attrs(op)
}

fn print_global(p: &mut Printer<'_>, op: Op) {
    p.str(" ").str(op.str_attr(sym!("sym_visibility")).unwrap_or("public"));
    p.str(if op.has_attr(sym!("is_mutable")) { " mutable " } else { " " });
    p.symbol(op.symbol_name().map_or("", |name| name.as_str()));
    if let Some(value) = op.attr(sym!("value")) {
        p.str("(").attr(value).str(")");
    }
    p.str(" : ").types(op.type_attr(sym!("type"))).dict_after(" ", op.discardable_attrs(), &[]);
}

/// `@name : type` and `@name = %value : type`
fn parse_access(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    op.set_attr(sym!("global"), Attr::symbol(p.symbol_name()?));
    if op.kind == GlobalStore {
        p.expect(b'=')?;
        p.typed_operands(op)?;
    } else {
        p.expect(b':')?;
        op.results.push(p.ty()?);
    }
    p.optional_attrs(op)
}

fn print_access(p: &mut Printer<'_>, op: Op) {
    p.str(" ").attr(op.attr(sym!("global")).unwrap_or_else(Attr::unit));
    if op.is(GlobalStore) {
        p.str(" = ").value(op.operand(0));
    }
    p.str(" : ").ty(accessed(op).ty()).attrs(op, &[sym!("global")]);
}
