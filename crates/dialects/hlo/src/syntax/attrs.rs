//! Parses enumerations and records.

use tfmill_ir::{Attr, DYNAMIC, Result};
use tfmill_syntax::Parser;

use crate::Family;
use crate::attrs::{self, cases_of, fields_of, is_list_field};
use crate::dimensions::ConvDims;

pub fn parse(p: &mut Parser<'_>, dialect: &str, mnemonic: &str) -> Result<Option<Attr>> {
    let is_known = cases_of(mnemonic).or(fields_of(mnemonic)).is_some();
    if !is_known && !matches!(mnemonic, "bounds" | "type_extensions") {
        return Ok(None);
    }
    if cases_of(mnemonic).is_some() && !p.at(b'<') {
        return case(p, dialect, mnemonic).map(Some);
    }
    p.expect(b'<')?;
    let family = if dialect == "mhlo" { Family::Mhlo } else { Family::Stable };
    let bound = |p: &mut Parser<'_>| if p.eat(b'?') { Ok(DYNAMIC) } else { p.integer() };
    let attr = match mnemonic {
        "bounds" => attrs::bounds(family, &p.separated(bound)?),
        "type_extensions" => {
            key(p, "bounds")?;
            attrs::bounds(family, &p.delimited(b"[]", bound)?)
        }
        "conv" if !p.eat_keyword("raw") => conv_dims(p)?.to_attr(family),
        _ if cases_of(mnemonic).is_some() => case(p, dialect, mnemonic)?,
        _ => record(p, dialect, mnemonic)?,
    };
    p.expect(b'>').map(|()| Some(attr))
}

/// `name =`
pub fn key(p: &mut Parser<'_>, name: &str) -> Result {
    p.expect_keyword(name)?;
    p.expect(b'=')
}

pub fn integers(p: &mut Parser<'_>) -> Result<Vec<i64>> {
    p.delimited(b"[]", Parser::integer)
}

pub fn case(p: &mut Parser<'_>, dialect: &str, mnemonic: &str) -> Result<Attr> {
    let (start, name) = (p.offset(), p.keyword()?);
    let cases = cases_of(mnemonic).unwrap_or_default();
    if !cases.contains(&name) {
        return Err(p.error_at(
            start,
            format_args!("expected {mnemonic} to be one of: {}", cases.join(", ")),
        ));
    }
    Ok(attrs::case(dialect, mnemonic, name))
}

fn record(p: &mut Parser<'_>, dialect: &str, mnemonic: &str) -> Result<Attr> {
    let names = fields_of(mnemonic).unwrap_or_default();
    let mut fields: Vec<Vec<i64>> =
        names.iter().map(|name| vec![0; usize::from(!is_list_field(name))]).collect();
    while !p.at(b'>') {
        let (start, name) = (p.offset(), p.keyword()?);
        let index = names.iter().position(|&known| known == name);
        let index = index.ok_or_else(|| {
            p.error_at(start, format_args!("expected one of: {}", names.join(", ")))
        })?;
        p.expect(b'=')?;
        fields[index] = if is_list_field(name) { integers(p)? } else { vec![p.integer()?] };
        if !p.eat(b',') {
            break;
        }
    }
    Ok(attrs::record(dialect, mnemonic, &fields.iter().map(Vec::as_slice).collect::<Vec<_>>()))
}

/// `[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]`
pub fn conv_dims(p: &mut Parser<'_>) -> Result<ConvDims> {
    let input = axis_order(p, ["b", "f"])?;
    p.expect_keyword("x")?;
    let kernel = axis_order(p, ["i", "o"])?;
    p.expect_arrow()?;
    Ok(ConvDims::from_orders([&input, &kernel, &axis_order(p, ["b", "f"])?]))
}

fn axis_order(p: &mut Parser<'_>, ends: [&str; 2]) -> Result<Vec<i64>> {
    let start = p.offset();
    let labels = p.delimited(b"[]", |p| {
        if p.at_number() { Ok(p.integer()?.to_string()) } else { Ok(p.keyword()?.to_owned()) }
    })?;
    let spatial = (0..labels.len().saturating_sub(2)).map(|axis| axis.to_string());
    let wanted = [ends[0].to_owned()].into_iter().chain(spatial).chain([ends[1].to_owned()]);
    let place = |label: String| match labels.iter().position(|other| *other == label) {
        Some(axis) => Ok(axis as i64),
        None => Err(p.error_at(start, format_args!("expected dimension {label}"))),
    };
    wanted.map(place).collect()
}
