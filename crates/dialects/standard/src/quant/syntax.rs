//! The text of the `!quant` types.

use tfmill_ir::text::Writer;
use tfmill_ir::{Attr, Result, Type};
use tfmill_syntax::{DialectSyntax, Parser};

use super::{ANY, Storage, Uniform, calibrated};

pub static SYNTAX: DialectSyntax = DialectSyntax {
    dialect: "quant",
    op: |_| Some(crate::tensor::CAST_SYNTAX),
    parse_type: |p, mnemonic| {
        let parse = match mnemonic {
            "uniform" => parse_uniform,
            "any" => parse_any,
            "calibrated" => parse_calibrated,
            _ => return Ok(None),
        };
        p.expect(b'<')?;
        let ty = parse(p)?;
        p.expect(b'>').map(|()| Some(ty))
    },
    ..DialectSyntax::DEFAULT
};

/// `i8`, `u8` or `i8<-127:127>`
fn parse_storage(p: &mut Parser<'_>) -> Result<Storage> {
    let (start, word) = (p.offset(), p.keyword()?);
    let digits = word.trim_start_matches(['s', 'u', 'i']);
    let width = digits.parse().ok().filter(|width| (1..=32).contains(width) && digits != word);
    let width =
        width.ok_or_else(|| p.error_at(start, format_args!("illegal storage type: {word}")))?;
    let whole = Storage::new(width, !word.starts_with('u'));
    if !p.eat(b'<') {
        return Ok(whole);
    }
    let min = p.integer()?;
    p.expect(b':')?;
    let max = p.integer()?;
    if min < whole.min || max > whole.max || min >= max {
        return Err(
            p.error_at(start, format_args!("illegal storage min and storage max: ({min}:{max})"))
        );
    }
    p.expect(b'>').map(|()| Storage { min, max, ..whole })
}

fn parse_expressed(p: &mut Parser<'_>) -> Result<Type> {
    let (start, ty) = (p.offset(), p.ty()?);
    if ty.is_float() { Ok(ty) } else { Err(p.error_at(start, "expecting float expressed type")) }
}

/// `i8:f32, 0.5:3` or `i8:f32:1, {0.5:3, 0.25}`
fn parse_uniform(p: &mut Parser<'_>) -> Result<Type> {
    let storage = parse_storage(p)?;
    p.expect(b':')?;
    let expressed = parse_expressed(p)?;
    let axis = if p.eat(b':') { Some(p.integer()?) } else { None };
    let axis = axis
        .map(usize::try_from)
        .transpose()
        .map_err(|_| p.error("illegal quantized dimension"))?;
    p.expect(b',')?;
    let pair = |p: &mut Parser<'_>| Ok((p.float()?, if p.eat(b':') { p.integer()? } else { 0 }));
    let pairs = if axis.is_some() { p.delimited(b"{}", pair)? } else { vec![pair(p)?] };
    if pairs.is_empty() || pairs.iter().any(|&(scale, _)| scale <= 0.0 || !scale.is_finite()) {
        return Err(p.error("scale out of expressed type range"));
    }
    let (scales, zero_points) = pairs.into_iter().unzip();
    Ok(Uniform { storage, expressed, axis, scales, zero_points }.to_type())
}

/// `i8` or `i8:f32`
fn parse_any(p: &mut Parser<'_>) -> Result<Type> {
    let mut params = vec![parse_storage(p)?.to_attr()];
    if p.eat(b':') {
        params.push(parse_expressed(p)?.into());
    }
    Ok(Type::dialect(&ANY, &params))
}

/// `f32<-1.0:1.0>`
fn parse_calibrated(p: &mut Parser<'_>) -> Result<Type> {
    let expressed = parse_expressed(p)?;
    p.expect(b'<')?;
    let min = p.float()?;
    p.expect(b':')?;
    let max = p.float()?;
    p.expect(b'>').map(|()| calibrated(expressed, min, max))
}

fn print_storage(w: &mut Writer<'_>, storage: Storage) {
    w.str(if storage.is_signed { "i" } else { "u" }).int(storage.width);
    if storage != Storage::new(storage.width, storage.is_signed) {
        w.str("<").int(storage.min).str(":").int(storage.max).str(">");
    }
}

pub(super) fn print_uniform(w: &mut Writer<'_>, params: &[Attr]) {
    let Some(uniform) = Uniform::from_params(params) else { return };
    print_storage(w.str("<"), uniform.storage);
    w.str(":").ty(uniform.expressed);
    match uniform.axis {
        Some(axis) => w.str(":").int(axis).str(", {"),
        None => w.str(", "),
    };
    for (index, (scale, &zero_point)) in uniform.scales.iter().zip(&uniform.zero_points).enumerate()
    {
        w.str(if index > 0 { "," } else { "" }).number(scale.to_bits(), Type::f64());
        if zero_point != 0 {
            w.str(":").int(zero_point);
        }
    }
    w.str(if uniform.axis.is_some() { "}>" } else { ">" });
}

pub(super) fn print_any(w: &mut Writer<'_>, params: &[Attr]) {
    Storage::from_attr(params[0])
        .into_iter()
        .for_each(|storage| print_storage(w.str("<"), storage));
    params[1..].iter().for_each(|&expressed| _ = w.str(":").attr(expressed));
    w.str(">");
}

pub(super) fn print_calibrated(w: &mut Writer<'_>, params: &[Attr]) {
    w.str("<")
        .attr(params[0])
        .str("<")
        .attr_without_type(params[1])
        .str(":")
        .attr_without_type(params[2])
        .str(">>");
}
