//! Finds the ops that `--keep-float` names.

use std::collections::BTreeSet;

use regex_lite::Regex;
use tfmill_ir::{Attr, Editor, LocKind, Op};
use tfmill_passes_quantize::post_training::marks;

use crate::{Error, Result};

/// The op's kind, and the name of every layer that was fused into it.
fn names(op: Op) -> impl Iterator<Item = &'static str> {
    let layers = op.loc().walk().filter_map(|kind| match kind {
        LocKind::Name { name, .. } if !name.ends_with(':') => name.as_str().split('@').next(),
        _ => None,
    });
    layers.chain([op.name()])
}

/// A regular expression, in which a `*` that repeats nothing special stands for any text.
fn compile(pattern: &str) -> Result<Regex> {
    let mut expression = String::new();
    for character in pattern.chars() {
        if character == '*' && !expression.ends_with(['.', ']', ')', '\\']) {
            expression.push('.');
        }
        expression.push(character);
    }
    Regex::new(&expression).map_err(|error| Error::new(format!("--keep-float {pattern}: {error}")))
}

pub(super) fn mark(module: Op, patterns: &[String]) -> Result {
    let ops: Vec<Op> = module.walk().filter(|op| op.operand_count() > 0).collect();
    for pattern in patterns {
        let expression = compile(pattern)?;
        let matches = |&op: &Op| {
            let is_kind =
                op.name().strip_prefix("tfl.").is_some_and(|x| x.to_uppercase() == *pattern);
            is_kind || names(op).any(|name| expression.is_match(name))
        };
        let found: Vec<Op> = ops.iter().copied().filter(matches).collect();
        if found.is_empty() {
            let known: BTreeSet<&str> = ops.iter().copied().flat_map(names).collect();
            let known = Vec::from_iter(known.into_iter().map(str::to_owned));
            return Err(Error::unknown_name("layer that matches --keep-float", pattern, &known));
        }
        found
            .into_iter()
            .for_each(|op| Editor::new().set_attr(op, marks::keep_float(), Attr::unit()));
    }
    Ok(())
}
