//! Parsing `!tf_type` and `#tf_type`.

use tfmill_ir::{Attr, Dialect, Name, Result, Type};
use tfmill_syntax::{DialectSyntax, Parser};

use super::*;

pub static DIALECT: Dialect = Dialect { name: DIALECT_NAME, slot: 12, ..Dialect::DEFAULT };
pub static SYNTAX: DialectSyntax =
    DialectSyntax { dialect: DIALECT_NAME, parse_type, parse_attr, ..DialectSyntax::DEFAULT };

fn parse_type(p: &mut Parser<'_>, mnemonic: &str) -> Result<Option<Type>> {
    // TensorFlow reads any name that starts like one of these, such as `resource_handle`.
    let by_prefix =
        || [&RESOURCE, &VARIANT].into_iter().find(|def| mnemonic.starts_with(def.mnemonic));
    let Some(def) = type_named(mnemonic).or_else(by_prefix) else { return Ok(None) };
    let has_subtypes = (def == &RESOURCE || def == &VARIANT) && p.at(b'<');
    let subtype = |p: &mut Parser<'_>| {
        let (start, ty) = (p.offset(), p.ty()?);
        match ty.is_tensor() && is_valid_element(ty.element()) {
            true => Ok(Attr::from(ty)),
            false => Err(p.error_at(start, format_args!("invalid subtype: '{ty}'"))),
        }
    };
    let subtypes = if has_subtypes { p.delimited(b"<>", subtype)? } else { Vec::new() };
    Ok(Some(Type::dialect(def, &subtypes)))
}

fn parse_attr(p: &mut Parser<'_>, mnemonic: &str) -> Result<Option<Attr>> {
    let parse = match mnemonic {
        "shape" => parse_shape,
        "func" => parse_func,
        "version" => parse_version,
        "placeholder" => {
            |p: &mut Parser<'_>| Ok(placeholder_attr(&String::from_utf8_lossy(&p.string()?)))
        }
        "gpu_device_metadata" => parse_gpu_metadata,
        "tensor_proto" => return parse_tensor_proto(p).map(Some),
        "full_type" => {
            return Ok(Some(Attr::dialect(&FULL_TYPE, &[Attr::string(p.bracketed_text()?)])));
        }
        _ => return Ok(None),
    };
    p.expect(b'<')?;
    let attr = parse(p)?;
    p.expect(b'>').map(|()| Some(attr))
}

/// `*`, `2x?` or nothing.
fn parse_shape(p: &mut Parser<'_>) -> Result<Attr> {
    if p.eat(b'*') {
        return Ok(shape_attr(None));
    }
    let mut shape = Vec::new();
    while if shape.is_empty() { !p.at(b'>') } else { p.eat(b'x') } {
        let size = if p.at(b'-') {
            Some(p.integer()?.max(tfmill_ir::DYNAMIC))
        } else {
            p.optional_dimension()?
        };
        shape.push(size.ok_or_else(|| {
            p.error("expected an integer or `?` when parsing a tf.shape attribute")
        })?);
    }
    Ok(shape_attr(Some(&shape)))
}

/// `@name, {attrs}` or `"", {attrs}`
fn parse_func(p: &mut Parser<'_>) -> Result<Attr> {
    let start = p.offset();
    let wrong = |p: &Parser<'_>, what| {
        p.error_at(start, format_args!("expected {what} while parsing tf.func attribute"))
    };
    let name = p.attr().map_err(|error| error.followed_by(wrong(p, "symbol")))?;
    let name = match (name.as_symbol(), name.as_bytes()) {
        (Some(symbol), _) => symbol,
        (_, Some([])) => Name::new(""),
        (_, Some(_)) => return Err(wrong(p, "empty string or symbol")),
        _ => return Err(wrong(p, "symbol")),
    };
    p.expect(b',')?;
    let attrs = p.attr()?.as_dict().ok_or_else(|| wrong(p, "Dictionary attribute"))?;
    Ok(func_attr(name, attrs))
}

fn named_integer(p: &mut Parser<'_>, name: &str) -> Result<i32> {
    p.expect_keyword(name)?;
    p.expect(b'=')?;
    Ok(p.integer()? as i32)
}

/// `producer = 1, min_consumer = 0, bad_consumers = [2]`
fn parse_version(p: &mut Parser<'_>) -> Result<Attr> {
    let producer = named_integer(p, "producer")?;
    p.expect(b',')?;
    let min_consumer = named_integer(p, "min_consumer")?;
    let mut bad_consumers = Vec::new();
    if p.eat(b',') {
        p.expect_keyword("bad_consumers")?;
        p.expect(b'=')?;
        bad_consumers = p.delimited(b"[]", |p| Ok(p.integer()? as i32))?;
    }
    Ok(version_attr(producer, min_consumer, &bad_consumers))
}

/// `cc_major = 7, cc_minor = 0`
fn parse_gpu_metadata(p: &mut Parser<'_>) -> Result<Attr> {
    let major = named_integer(p, "cc_major")?;
    p.expect(b',')?;
    Ok(Attr::dialect(&GPU_DEVICE_METADATA, &[major.into(), named_integer(p, "cc_minor")?.into()]))
}

/// `: "0x..."`
fn parse_tensor_proto(p: &mut Parser<'_>) -> Result<Attr> {
    p.expect(b':')?;
    let (start, hex) = (p.offset(), p.string()?);
    let bytes = const_hex::decode(&hex).ok().filter(|_| hex.starts_with(b"0x"));
    let bytes = bytes.ok_or_else(|| p.error_at(start, "Hex string doesn't start with `0x`"))?;
    Ok(Attr::dialect(&TENSOR_PROTO, &[Attr::string(bytes)]))
}
