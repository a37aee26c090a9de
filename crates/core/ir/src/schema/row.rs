//! Reads the one-line description of an op.
//!
//! ```text
//! (x: tensor, rest*: any) <axis: i64, mode?: enum(A|B) = A> -> (y: tensor) {body: single} [dest]
//!     pure commutative parent(func.func) reads(x)
//! ```
//!
//! In order, and each optional: operands, inherent attributes, results, regions, successors, words.
//! - After a name, `*` means any number and `?` means optional.
//! - After the colon comes a constraint: the dialect's own, or one from `constraint.rs`.
//! - `= value` gives a default: a number, `true`, text (bare or in `'quotes'`), or a `[list]`.
//! - A word is a trait in lower case, or `pure`; an effect (`reads`, `writes`, `allocates`, `frees`)
//!   on an operand, result or named resource; `calls(attribute)`; `ends_with(op)`; or else a tag.
//!   The verifier knows the tag `parent(op|op)`, and the dialect may know more.

use super::constraint::{standard_attr, standard_type};
use super::{Arity, AttrSpec, Dialect, OpInfo, OpKind, Port, RegionSpec, Tag, Traits};
use crate::{Access, Name};

type Parsed<T> = Result<T, String>;

pub(super) fn parse(
    kind: OpKind,
    name: Name,
    dialect: &'static Dialect,
    row: &'static str,
) -> Parsed<OpInfo> {
    let mut info = OpInfo::unregistered(kind, name);
    info.traits = Traits::empty();
    let mut after_arrow = false;
    for part in split_top_level(row, &[' ', '\n']) {
        let items = || split_top_level(&part[1..part.len() - 1], &[',']);
        match part.as_bytes()[0] {
            b'-' => after_arrow = true,
            b'(' => {
                let ports = items().map(|item| port(dialect, item)).collect::<Parsed<_>>()?;
                *(if after_arrow { &mut info.results } else { &mut info.operands }) = ports;
            }
            b'<' => info.attrs = items().map(|item| attr(dialect, item)).collect::<Parsed<_>>()?,
            b'{' => info.regions = items().map(region).collect(),
            b'[' => info.successor_count = (!part.contains('*')).then(|| items().count()),
            _ => word(&mut info, part),
        }
    }
    Ok(info)
}

/// Attaches the dialect's hooks.
pub(super) fn finish(mut info: OpInfo) -> &'static OpInfo {
    fn hooks<T: Copy>(tables: &[&[(OpKind, T)]], kind: OpKind) -> impl Iterator<Item = T> {
        tables.iter().copied().flatten().filter(move |entry| entry.0 == kind).map(|entry| entry.1)
    }
    if let Some(dialect) = info.dialect {
        let kind = info.kind;
        (dialect.configure)(&mut info);
        info.verifiers.extend(hooks(dialect.verifiers, kind));
        info.region_verifiers.extend(hooks(dialect.region_verifiers, kind));
        info.symbol_verifiers.extend(hooks(dialect.symbol_verifiers, kind));
        info.folders.extend(hooks(dialect.folders, kind));
        let rules = dialect.canonical_rules.iter().copied().flatten();
        info.canonical_rules.extend(rules.filter(|rule| rule.root.is_none_or(|root| root == kind)));
    }
    // The order in which they are checked.
    info.attrs.sort_by_key(|spec| spec.name.as_str());
    if info.is_registered() {
        let required = info.attrs.iter().filter(|spec| !spec.is_optional);
        info.defaults = required.filter_map(|spec| Some((spec.name, spec.default?))).collect();
    }
    Box::leak(Box::new(info))
}

/// The non-empty, trimmed parts of `text` between separators that are outside brackets and quotes.
pub fn split_top_level<'a>(
    text: &'a str,
    separators: &'static [char],
) -> impl Iterator<Item = &'a str> {
    let (mut depth, mut is_quoted) = (0usize, false);
    let is_separator = move |c: char| {
        match c {
            '\'' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '(' | '<' | '{' | '[' => depth += 1,
            ')' | '>' | '}' | ']' => depth = depth.saturating_sub(1),
            _ => return depth == 0 && separators.contains(&c),
        }
        false
    };
    text.split(is_separator).map(str::trim).filter(|part| !part.is_empty())
}

/// Splits `name*: constraint`.
fn declaration(item: &'static str) -> (&'static str, Arity, &'static str) {
    let (name, rest) = item.split_once(':').unwrap_or((item, "any"));
    let arity = match name.as_bytes().last() {
        Some(b'*') => Arity::Variadic,
        Some(b'?') => Arity::Optional,
        _ => Arity::One,
    };
    (name.trim_end_matches(['*', '?']), arity, rest.trim())
}

fn port(dialect: &Dialect, item: &'static str) -> Parsed<Port> {
    let (name, arity, text) = declaration(item);
    let constraint = (dialect.type_constraint)(text).or_else(|| standard_type(text));
    Ok(Port { name, arity, constraint: constraint.ok_or(format!("no type constraint `{text}`"))? })
}

fn attr(dialect: &Dialect, item: &'static str) -> Parsed<AttrSpec> {
    let (name, arity, rest) = declaration(item);
    let mut parts = split_top_level(rest, &['=']);
    let text = parts.next().unwrap_or_default();
    let constraint = (dialect.attr_constraint)(text).or_else(|| standard_attr(text));
    let constraint = constraint.ok_or(format!("no attribute constraint `{text}`"))?;
    let default = parts.next().map(|text| (constraint.literal)(text).ok_or(text));
    let default = default.transpose().map_err(|text| format!("bad default `{text}`"))?;
    Ok(AttrSpec { name: Name::new(name), is_optional: arity != Arity::One, default, constraint })
}

fn region(item: &'static str) -> RegionSpec {
    let (name, arity, constraint) = declaration(item);
    RegionSpec { name, is_variadic: arity != Arity::One, has_one_block: constraint == "single" }
}

fn word(info: &mut OpInfo, word: &'static str) {
    let (name, text) = word.strip_suffix(')').and_then(|w| w.split_once('(')).unwrap_or((word, ""));
    let mut add_effects = |access| {
        info.effects.extend(split_top_level(text, &[',']).map(|on| (access, Name::new(on))));
    };
    match name {
        "reads" => add_effects(Access::Read),
        "writes" => add_effects(Access::Write),
        "allocates" => add_effects(Access::Allocate),
        "frees" => add_effects(Access::Free),
        "pure" => info.traits |= Traits::NO_EFFECTS | Traits::SPECULATABLE,
        "ends_with" => info.terminator = Some(OpKind::named(text)),
        "calls" => info.callee_attr = Some(Name::new(text)),
        _ => match Traits::from_name(&name.to_ascii_uppercase()) {
            Some(named) => info.traits |= named,
            None => info.tags.push(Tag { name, text }),
        },
    }
}
