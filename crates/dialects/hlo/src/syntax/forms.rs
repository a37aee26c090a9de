//! The short syntax that a row describes: `%a, %b, key = value {attributes} : types`.
//!
//! | Style | Types |
//! |---|---|
//! | `full` | `(a, b) -> c` |
//! | `same` | `c` if all are equal, and otherwise in full |
//! | `select`, `complex` | Likewise, as `predicate, c` and as the complex `c` |
//! | `result`, `tuple` | `c` |
//! | `pairs` | Those of the operands, which are also the results' |
//! | `arrow` | `a, b -> c` |
//! | `witness` | Those of the operands |

use tfmill_ir::{Attr, Name, NewOp, Op, OpKind, Result, Type, TypeKind};
use tfmill_syntax::{OpSyntax, Operand, Parser, Printer};

use super::attrs::{case, integers};
use crate::{Family, attrs, shape};

pub const SYNTAX: OpSyntax = OpSyntax { parse, print };

pub struct Form {
    style: &'static str,
    /// The key in the text, and the attribute's name.
    keys: Vec<(&'static str, Name)>,
}

pub fn of(kind: OpKind) -> Option<Form> {
    let info = kind.info();
    let text = info
        .tag("form")
        .or(info.tag("stable_form").filter(|_| info.dialect_name == "stablehlo"))?;
    let mut parts = text.split(", ");
    let style = parts.next()?;
    let keys =
        parts.filter_map(|part| part.split_once(": ")).map(|(key, name)| (key, Name::new(name)));
    Some(Form { style, keys: keys.collect() })
}

/// Any operands, each with the comma after it.
pub fn leading_operands<'a>(p: &mut Parser<'a>) -> Result<Vec<Operand<'a>>> {
    let mut operands = Vec::new();
    while p.at(b'%') {
        operands.push(p.operand()?);
        if !p.eat(b',') {
            break;
        }
    }
    Ok(operands)
}

fn parse(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    let form = of(op.kind).ok_or_else(|| p.error("this op has no short form"))?;
    if form.style == "pairs" {
        p.optional_attrs(op)?;
    }
    let operands = leading_operands(p)?;
    for (key, name) in form.keys {
        if p.eat_keyword(key) {
            p.expect(b'=')?;
            op.set_attr(name, parse_value(p, name)?);
            p.eat(b',');
        }
    }
    parse_types(p, op, &operands, form.style)
}

pub fn parse_value(p: &mut Parser<'_>, name: Name) -> Result<Attr> {
    Ok(match name.as_str() {
        "precision_config" => {
            Attr::array(p.delimited(b"[]", |p| case(p, "stablehlo", "precision"))?)
        }
        name if attrs::cases_of(name).is_some() => case(p, "stablehlo", name)?,
        _ if p.at(b'[') => Family::Stable.dims(&integers(p)?),
        _ if p.at_number() => p.integer()?.into(),
        _ if p.at(b'"') => Attr::string(p.string()?),
        _ => p.attr()?,
    })
}

/// `{attributes} : types`
pub fn parse_types<'a>(
    p: &mut Parser<'a>,
    op: &mut NewOp,
    operands: &[Operand<'a>],
    style: &str,
) -> Result {
    p.optional_attrs(op)?;
    if style == "pairs" && p.eat(b'(') {
        return p.expect(b')');
    }
    p.expect(b':')?;
    let start = p.offset();
    let types = p.types()?;
    let (inputs, results): (Vec<Type>, Vec<Type>) = match (style, &types[..], types[0].signature())
    {
        (_, [_], Some((inputs, results))) => (inputs.to_vec(), results.to_vec()),
        ("same" | "result", &[ty], _) => (vec![ty; operands.len()], types),
        ("select", &[predicate, ty], _) => (vec![predicate, ty, ty], vec![ty]),
        ("complex", &[ty], _) if ty.element().is_complex() => (vec![part_of(ty); 2], types),
        ("tuple", &[ty], _) if let TypeKind::Tuple(parts) = ty.kind() => (parts.to_vec(), types),
        ("pairs", ..) => (types.clone(), types),
        ("witness", ..) => (types, vec![shape::witness()]),
        ("arrow", ..) => (types, p.expect_arrow().and_then(|()| p.result_types())?),
        _ => return Err(p.op_error(start, "expected a function type")),
    };
    op.results.extend(results);
    p.add_operands(op, operands, &inputs)
}

fn part_of(ty: Type) -> Type {
    match *ty.element().kind() {
        TypeKind::Complex(part) => ty.with_element(part),
        _ => ty,
    }
}

fn print(p: &mut Printer<'_>, op: Op) {
    let Some(form) = of(op.kind()) else { return };
    if op.operand_count() > 0 {
        p.str(" ").values(op.operands());
    }
    for (index, (key, name)) in form.keys.iter().enumerate() {
        if let Some(value) = op.attr(*name) {
            p.str(if index + op.operand_count() > 0 { ", " } else { " " }).str(key).str(" = ");
            print_value(p, value);
        }
    }
    print_types(p, op, &form.keys.iter().map(|key| key.1).collect::<Vec<_>>(), form.style);
}

pub fn print_value(p: &mut Printer<'_>, value: Attr) {
    if let Some(cases) = value.as_array() {
        p.str("[")
            .list(cases, |p, &case| _ = p.str(attrs::as_case(case).unwrap_or_default()))
            .str("]");
    } else if let Some(case) = attrs::as_case(value) {
        p.str(" ").str(case);
    } else if let Some(numbers) = value.as_ints() {
        p.str(&format!("{numbers:?}"));
    } else if let Some(number) = value.as_int().filter(|_| value.as_bool().is_none()) {
        p.int(number);
    } else {
        p.attr(value);
    }
}

pub fn print_types(p: &mut Printer<'_>, op: Op, shown: &[Name], style: &str) {
    // An attribute that has its default is left out.
    let is_default = |&(name, value): &(Name, Attr)| {
        op.info().attr_spec(name).is_some_and(|spec| spec.default == Some(value))
    };
    let elided: Vec<Name> = op.attrs().iter().filter(is_default).map(|entry| entry.0).collect();
    p.attrs(op, &[shown, &elided].concat());
    if style == "pairs" && op.operand_count() == 0 {
        p.str("()");
        return;
    }
    p.str(" : ");
    let all_are =
        |skipped: usize, ty: Type| op.operands().types().skip(skipped).all(|other| other == ty);
    match style {
        "result" | "tuple" => p.ty(op.ty()),
        "same" if all_are(0, op.ty()) => p.ty(op.ty()),
        "complex" if all_are(0, part_of(op.ty())) => p.ty(op.ty()),
        "select" if all_are(1, op.ty()) => p.types([op.operand(0).ty(), op.ty()]),
        "pairs" | "witness" => p.types(op.operands().types()),
        "arrow" => p.types(op.operands().types()).str(" -> ").result_types(op.results().types()),
        _ => p.signature(op),
    };
}
