//! The attributes of `vhlo`. Each wraps a builtin one: `#vhlo.integer_v1<2 : i64>`.

use tfmill_dialect_hlo::attrs as stable;
use tfmill_ir::text::Writer;
use tfmill_ir::{Attr, AttrKind, Dict, Name, Parametric, Result, Type};
use tfmill_syntax::{DialectSyntax, Parser};

/// Its parameters are the mnemonic, and what it wraps. That of an enumeration is the case.
static WRAPPER: Parametric = Parametric::new("vhlo", "", print);

const API_VERSIONS: [&str; 5] = [
    "API_VERSION_UNSPECIFIED",
    "API_VERSION_ORIGINAL",
    "API_VERSION_STATUS_RETURNING",
    "API_VERSION_STATUS_RETURNING_UNIFIED",
    "API_VERSION_TYPED_FFI",
];

pub static SYNTAX: DialectSyntax = DialectSyntax {
    dialect: "vhlo",
    parse_attr: parse,
    parse_type: |_, mnemonic| Ok(scalar_named(mnemonic)),
    ..DialectSyntax::DEFAULT
};

fn wrap(mnemonic: &str, content: Attr) -> Attr {
    Attr::dialect(&WRAPPER, &[Attr::string(mnemonic), content])
}

pub fn versioned_entry(name: Name, value: Attr) -> Attr {
    let number = value.as_int().filter(|_| name.as_str() == "api_version");
    match number.and_then(|number| API_VERSIONS.get(number as usize)) {
        Some(case) => wrap("api_version", Attr::string(case)),
        None => versioned(value),
    }
}

/// An attribute that has no `vhlo` form stays as it is.
fn versioned(value: Attr) -> Attr {
    if let (Some((mnemonic, _)), Some(case)) = (stable::parts(value), stable::as_case(value)) {
        return wrap(mnemonic, Attr::string(case));
    }
    match *value.kind() {
        AttrKind::Int { ty, .. } if ty == Type::i1() => wrap("bool", value),
        AttrKind::Int { .. } => wrap("integer", value),
        AttrKind::Float { .. } => wrap("float", value),
        AttrKind::String(_) => wrap("string", value),
        AttrKind::Symbol([name]) => wrap("string", Attr::string(name.as_str())),
        AttrKind::Type(_) => wrap("type", value),
        AttrKind::Dense { .. } => wrap("tensor", value),
        AttrKind::Array(_) => wrap("array", map_items(value, versioned)),
        AttrKind::Dict(_) => wrap("dict", map_items(value, versioned)),
        _ => value,
    }
}

pub fn plain(value: Attr) -> Attr {
    let Some(&[mnemonic, content]) = value.params(&WRAPPER) else { return value };
    let case = content.as_str().unwrap_or_default();
    match mnemonic.as_str().unwrap_or_default() {
        "api_version" => {
            (API_VERSIONS.iter().position(|&name| name == case).unwrap_or(0) as i32).into()
        }
        mnemonic if stable::cases_of(mnemonic).is_some() => {
            stable::case("stablehlo", mnemonic, case)
        }
        _ => map_items(content, plain),
    }
}

fn map_items(collection: Attr, change: fn(Attr) -> Attr) -> Attr {
    match (collection.as_array(), collection.as_dict()) {
        (Some(items), _) => Attr::array(items.iter().copied().map(change)),
        (_, Some(dict)) => {
            Dict::new(dict.iter().map(|(name, item)| (name, change(item)))).as_attr()
        }
        _ => collection,
    }
}

fn cases_of(mnemonic: &str) -> Option<&'static [&'static str]> {
    if mnemonic == "api_version" { Some(&API_VERSIONS) } else { stable::cases_of(mnemonic) }
}

/// `f32_v1` is `f32`.
fn scalar_named(mnemonic: &str) -> Option<Type> {
    match mnemonic.strip_suffix("_v1")? {
        "bool" => Some(Type::i1()),
        name => tfmill_syntax::parse_type(name).ok(),
    }
}

fn print_type(out: &mut Writer<'_>, ty: Type) {
    match ty {
        _ if ty == Type::i1() => out.str("!vhlo.bool_v1"),
        _ if ty.is_int() || ty.is_float() => out.str("!vhlo.").ty(ty).str("_v1"),
        _ => out.ty(ty),
    };
}

fn print(out: &mut Writer<'_>, params: &[Attr]) {
    let (mnemonic, content) = (params[0].as_str().unwrap_or_default(), params[1]);
    out.str(mnemonic).str("_v1");
    if cases_of(mnemonic).is_some() {
        out.str(" ").str(content.as_str().unwrap_or_default());
        return;
    }
    out.str("<");
    match *content.kind() {
        AttrKind::Float { bits, ty } => print_type(out.number(bits, ty).str(" : "), ty),
        AttrKind::Type(ty) => print_type(out, ty),
        AttrKind::Dict(_) => {
            let entries = content.as_dict().unwrap_or_default().iter();
            out.str("{").list(entries, |out, (name, item)| {
                out.attr(versioned(Attr::string(name.as_str()))).str(" = ").attr(item);
            });
            out.str("}");
        }
        _ => _ = out.attr(content),
    }
    out.str(">");
}

fn parse(p: &mut Parser<'_>, mnemonic: &str) -> Result<Option<Attr>> {
    let Some(mnemonic) = mnemonic.strip_suffix("_v1") else { return Ok(None) };
    if let Some(cases) = cases_of(mnemonic) {
        let (start, case) = (p.offset(), p.keyword()?);
        if !cases.contains(&case) {
            return Err(p.error_at(start, format_args!("expected one of: {}", cases.join(", "))));
        }
        return Ok(Some(wrap(mnemonic, Attr::string(case))));
    }
    p.expect(b'<')?;
    let content = match mnemonic {
        "array" | "bool" | "float" | "integer" | "string" | "tensor" | "type" => p.attr()?,
        "dict" => Dict::new(p.delimited(b"{}", entry)?).as_attr(),
        _ => return Err(p.error(format_args!("vhlo has no attribute {mnemonic}_v1"))),
    };
    p.expect(b'>').map(|()| Some(wrap(mnemonic, content)))
}

fn entry(p: &mut Parser<'_>) -> Result<(Name, Attr)> {
    let start = p.offset();
    let key = plain(p.attr()?).as_str().ok_or_else(|| p.error_at(start, "expected a string"))?;
    p.expect(b'=')?;
    Ok((Name::new(key), p.attr()?))
}
