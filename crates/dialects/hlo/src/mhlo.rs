//! Of the `mhlo` dialect, the encoding that bounds a tensor's dynamic dimensions.

use tfmill_ir::text::Writer;
use tfmill_ir::{Attr, DYNAMIC, Dialect, Parametric, Result, Type};
use tfmill_syntax::{DialectSyntax, Parser};

pub static DIALECT: Dialect = Dialect { name: "mhlo", slot: 32, ..Dialect::DEFAULT };

pub(crate) static SYNTAX: DialectSyntax =
    DialectSyntax { dialect: "mhlo", parse_attr, ..DialectSyntax::DEFAULT };

/// `#mhlo.type_extensions<bounds = [8, ?]>`, whose one parameter is the array of bounds.
pub static TYPE_EXTENSIONS: Parametric = Parametric::new("mhlo", "type_extensions", print_bounds);

/// The encoding with a bound, or `DYNAMIC`, for each dimension.
pub fn type_extensions(bounds: &[i64]) -> Attr {
    Attr::dialect(&TYPE_EXTENSIONS, &[Attr::dense_array(Type::int(64), bounds)])
}

fn parse_attr(p: &mut Parser<'_>, mnemonic: &str) -> Result<Option<Attr>> {
    if mnemonic != "type_extensions" {
        return Ok(None);
    }
    p.expect(b'<')?;
    p.expect_keyword("bounds")?;
    p.expect(b'=')?;
    let bounds = p.delimited(b"[]", |p| if p.eat(b'?') { Ok(DYNAMIC) } else { p.integer() })?;
    p.expect(b'>')?;
    Ok(Some(type_extensions(&bounds)))
}

fn print_bounds(out: &mut Writer<'_>, params: &[Attr]) {
    let bounds = params.first().and_then(|bounds| bounds.as_ints()).unwrap_or_default();
    let spell = |&bound: &i64| if bound == DYNAMIC { "?".to_owned() } else { bound.to_string() };
    let bounds: Vec<String> = bounds.iter().map(spell).collect();
    out.str(&format!("<bounds = [{}]>", bounds.join(", ")));
}
