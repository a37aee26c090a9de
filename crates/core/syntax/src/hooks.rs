//! How dialects plug their own syntax into the parser and printer.

use std::sync::OnceLock;

use tfmill_ir::{Attr, NewOp, Op, OpKind, Result, Type};

use crate::{Parser, Printer};

/// The custom form of an op: everything between its name and its location.
#[derive(Clone, Copy)]
pub struct OpSyntax {
    pub parse: fn(&mut Parser<'_>, &mut NewOp) -> Result,
    /// Sees only ops that have passed the verifier.
    pub print: fn(&mut Printer<'_>, Op),
}

/// Parses what follows a mnemonic, or gives `None` if the dialect has no such mnemonic.
pub type ItemParser<T> = fn(&mut Parser<'_>, mnemonic: &str) -> Result<Option<T>>;

pub type ResultNamer = fn(Op) -> Option<std::borrow::Cow<'static, str>>;

pub struct DialectSyntax {
    pub dialect: &'static str,
    /// Ops without an entry have only the generic form.
    pub op: fn(OpKind) -> Option<OpSyntax>,
    /// A name such as `cst` for an op's only result, in place of a number.
    pub result_name: Option<ResultNamer>,
    pub parse_type: ItemParser<Type>,
    /// For a typed attribute, leave out the type: the parser reads it and puts it first.
    pub parse_attr: ItemParser<Attr>,
}

impl DialectSyntax {
    pub const DEFAULT: Self = Self {
        dialect: "",
        op: |_| None,
        result_name: None,
        parse_type: |_, _| Ok(None),
        parse_attr: |_, _| Ok(None),
    };
}

static REGISTERED: [OnceLock<&'static DialectSyntax>; 64] = [const { OnceLock::new() }; 64];

/// Makes a dialect's syntax known. Doing it again is harmless.
pub fn register(syntax: &'static DialectSyntax) {
    let is_stored =
        |slot: &OnceLock<&DialectSyntax>| slot.get_or_init(|| syntax).dialect == syntax.dialect;
    assert!(REGISTERED.iter().any(is_stored), "too many dialects");
}

pub(crate) fn of_dialect(name: &str) -> Option<&'static DialectSyntax> {
    let registered = REGISTERED.iter().map_while(OnceLock::get).copied();
    registered.chain([&crate::builtin::SYNTAX]).find(|syntax| syntax.dialect == name)
}

pub(crate) fn of_op(kind: OpKind) -> Option<OpSyntax> {
    (of_dialect(kind.info().dialect_name)?.op)(kind)
}

/// An op without a row, if its dialect has a custom form even for those.
pub(crate) fn unlisted_op(dialect: &str, name: &str) -> Option<OpKind> {
    tfmill_ir::schema::dialect_named(dialect).filter(|own| own.allows_unknown_ops)?;
    let kind = OpKind::named(&format!("{dialect}.{name}"));
    of_op(kind).map(|_| kind)
}

/// The dialect whose ops need no prefix directly inside an op of this kind.
pub(crate) fn default_dialect(kind: OpKind) -> &'static str {
    if kind == tfmill_ir::builtin::Module {
        "builtin"
    } else {
        kind.info().tag("default_dialect").unwrap_or("")
    }
}
