//! What a row may ask of a type or an attribute. The descriptions are those in MLIR's messages.

use super::split_top_level;
use crate::{Attr, AttrKind, Sign, Type, TypeKind};

pub struct TypeConstraint {
    /// Completes "operand #0 must be ...".
    pub description: String,
    pub accepts: Box<dyn Fn(Type) -> bool + Send + Sync>,
}

pub struct AttrConstraint {
    /// Completes "failed to satisfy constraint: ...".
    pub description: String,
    pub accepts: Box<dyn Fn(Attr) -> bool + Send + Sync>,
    /// Reads a default value from a row.
    pub literal: fn(&str) -> Option<Attr>,
}

impl TypeConstraint {
    pub fn new(
        description: impl Into<String>,
        accepts: impl Fn(Type) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { description: description.into(), accepts: Box::new(accepts) }
    }
}

impl AttrConstraint {
    pub fn new(
        description: impl Into<String>,
        accepts: impl Fn(Attr) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { description: description.into(), accepts: Box::new(accepts), literal: |_| None }
    }

    #[must_use]
    pub fn with_literal(self, literal: fn(&str) -> Option<Attr>) -> Self {
        Self { literal, ..self }
    }

    /// Narrows the constraint; `suffix` is appended to its description.
    #[must_use]
    pub fn and(self, suffix: &str, also: impl Fn(Attr) -> bool + Send + Sync + 'static) -> Self {
        let Self { description, accepts, literal } = self;
        Self::new(description + suffix, move |attr| accepts(attr) && also(attr))
            .with_literal(literal)
    }

    /// An array whose items all meet `item`.
    pub fn array_of(description: &str, item: Self) -> Self {
        let accepts =
            move |attr: Attr| attr.as_array().is_some_and(|a| a.iter().all(|&i| (item.accepts)(i)));
        Self::new(description, accepts)
            .with_literal(|text| (text == "[]").then(|| Attr::array::<Attr>([])))
    }
}

pub fn standard_type(text: &str) -> Option<TypeConstraint> {
    let new = TypeConstraint::new;
    let accepts: (&str, fn(Type) -> bool) = match text {
        "any" => ("any type", |_| true),
        "tensor" => ("tensor of any type values", Type::is_tensor),
        "ranked_tensor" => {
            ("ranked tensor of any type values", |ty| ty.is_tensor() && ty.rank().is_some())
        }
        "static_tensor" => ("statically shaped tensor of any type values", |ty| {
            ty.is_tensor() && ty.static_shape().is_some()
        }),
        "i1" => ("1-bit signless integer", |ty| ty == Type::i1()),
        "index" => ("index", |ty| ty == Type::index()),
        "none" => ("none type", Type::is_none),
        "function" => ("function type", |ty| ty.signature().is_some()),
        "bool_like" => ("bool-like", |ty| ty.element() == Type::i1()),
        "float_like" => ("floating-point-like", |ty| ty.element().is_float()),
        "int_like" => ("signless-integer-like", |ty| {
            matches!(
                ty.element().kind(),
                TypeKind::Index | TypeKind::Int { sign: Sign::Signless, .. }
            )
        }),
        _ => return None,
    };
    Some(new(accepts.0, accepts.1))
}

/// A base constraint, then any of `min(N)` and `max(N)` on a number or `min_count(N)` and
/// `count(N)` on an array, joined by `&`: `i64s & min_count(4)`.
pub fn standard_attr(text: &str) -> Option<AttrConstraint> {
    let mut parts = split_top_level(text, &['&']);
    let base = base_attr(parts.next()?)?;
    parts.try_fold(base, confine)
}

/// Applies one `min(N)`, `max(N)`, `min_count(N)` or `count(N)`.
pub fn confine(base: AttrConstraint, text: &str) -> Option<AttrConstraint> {
    let (name, bound) = text.strip_suffix(')')?.split_once('(')?;
    let bound: i64 = bound.parse().ok()?;
    let count = |attr: Attr| attr.as_array().map(|items| items.len() as i64);
    Some(match name {
        "min" => base
            .and(&format!(" whose minimum value is {bound}"), move |a| a.as_int() >= Some(bound)),
        "max" => base
            .and(&format!(" whose maximum value is {bound}"), move |a| a.as_int() <= Some(bound)),
        "min_count" => {
            base.and(&format!(" with at least {bound} elements"), move |a| count(a) >= Some(bound))
        }
        "count" => {
            base.and(&format!(" with exactly {bound} elements"), move |a| count(a) == Some(bound))
        }
        _ => return None,
    })
}

fn base_attr(text: &str) -> Option<AttrConstraint> {
    type Literal = fn(&str) -> Option<Attr>;
    let simple =
        |description: &str, accepts: fn(Attr) -> bool| AttrConstraint::new(description, accepts);
    let number = |description: &str, ty: Type, literal: Literal| {
        AttrConstraint::new(description, move |attr| attr.ty() == Some(ty)).with_literal(literal)
    };
    let array =
        |description, item| base_attr(item).map(|item| AttrConstraint::array_of(description, item));
    let dense_array = |ty: Type| {
        let is_of = move |attr: Attr| matches!(*attr.kind(), AttrKind::DenseArray { element, .. } if element == ty);
        AttrConstraint::new(format!("{ty} dense array attribute"), is_of)
    };
    if let Some(cases) = text.strip_prefix("enum(").and_then(|rest| rest.strip_suffix(')')) {
        return Some(one_of(cases));
    }
    Some(match text {
        "any" => simple("any attribute", |_| true),
        "unit" => simple("unit attribute", |attr| matches!(attr.kind(), AttrKind::Unit)),
        "bool" => number("bool attribute", Type::i1(), literal::<bool>),
        "i32" => number("32-bit signless integer attribute", Type::i32(), literal::<i32>),
        "i64" => number("64-bit signless integer attribute", Type::i64(), literal::<i64>),
        "f32" => number("32-bit float attribute", Type::f32(), literal::<f32>),
        "f64" => number("64-bit float attribute", Type::f64(), literal::<f64>),
        "str" => simple("string attribute", |attr| attr.as_bytes().is_some()).with_literal(string),
        "type" => simple("any type attribute", |attr| attr.as_type().is_some()),
        "function_type" => simple("type attribute of function type", |attr| {
            attr.as_type().and_then(Type::signature).is_some()
        }),
        "symbol" => simple("symbol reference attribute", |attr| attr.as_symbol().is_some()),
        "flat_symbol" => simple("flat symbol reference attribute", |attr| {
            matches!(attr.kind(), AttrKind::Symbol([_]))
        }),
        "dict" => simple("dictionary of named attribute values", |attr| attr.as_dict().is_some()),
        "typed" => simple("TypedAttr instance", |attr| attr.ty().is_some()),
        "elements" => simple("constant vector/tensor attribute", |attr| {
            attr.ty().is_some_and(Type::is_shaped)
        }),
        "array" => array("array attribute", "any")?,
        "bools" => array("1-bit boolean array attribute", "bool")?.with_literal(list::<bool>),
        "i32s" => array("32-bit integer array attribute", "i32")?.with_literal(list::<i32>),
        "i64s" => array("64-bit integer array attribute", "i64")?.with_literal(list::<i64>),
        "f32s" => array("32-bit float array attribute", "f32")?.with_literal(list::<f32>),
        "strs" => {
            array("string array attribute", "str")?.with_literal(|text| list_of(text, string))
        }
        "types" => array("type array attribute", "type")?,
        "symbols" => array("symbol ref array attribute", "symbol")?,
        "dicts" => array("Array of dictionary attributes", "dict")?,
        "i32_array" => dense_array(Type::i32()),
        "i64_array" => dense_array(Type::i64()),
        _ => return None,
    })
}

fn one_of(cases: &str) -> AttrConstraint {
    let cases: Vec<&str> = cases.split('|').collect();
    let description = format!("string attribute whose value is {}", cases.join(", or "));
    let cases: Vec<Attr> = cases.into_iter().map(Attr::string).collect();
    AttrConstraint::new(description, move |attr| cases.contains(&attr)).with_literal(string)
}

fn literal<T: std::str::FromStr + Into<Attr>>(text: &str) -> Option<Attr> {
    text.parse::<T>().ok().map(Into::into)
}

fn string(text: &str) -> Option<Attr> {
    Some(Attr::string(text.trim_matches('\'')))
}

fn list<T: std::str::FromStr + Into<Attr>>(text: &str) -> Option<Attr> {
    list_of(text, literal::<T>)
}

/// Reads a `[list]` default whose items `item` reads.
pub fn list_of(text: &str, item: fn(&str) -> Option<Attr>) -> Option<Attr> {
    let items = split_top_level(text.strip_prefix('[')?.strip_suffix(']')?, &[',']);
    Some(Attr::array(items.map(item).collect::<Option<Vec<_>>>()?))
}
