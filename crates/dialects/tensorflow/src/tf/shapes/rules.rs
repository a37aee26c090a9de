//! Ops whose shapes follow a simple rule, listed in the generated `rules.txt`.
//!
//! A line is an op's name, then one rule for each result:
//!
//! | Rule | The result's shape |
//! |---|---|
//! | `*` | is unknown |
//! | `=0,2` | is that of operands 0 and 2 |
//! | `&` | is that of operands 0 and 1, broadcast |
//! | `@` | is the attribute `shape` |
//! | `[2,?,1.0]` | has the size 2, an unknown size, and that of axis 0 of operand 1 |
//!
//! Several sources of one size are separated by a bar.

use std::sync::LazyLock;

use tfmill_ir::{HashMap, sym};
use tfmill_semantics::{Dims, Facts, Invalid, PartialShape, Result, Shapes, UNKNOWN, dims};

use super::node::Node;
use super::primitives::merged;
use crate::types;

static RULES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let lines = include_str!("rules.txt").lines().filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| line.split_once(' ')).collect()
});

pub fn shapes(node: &Node<'_>) -> Result<Shapes> {
    let rules = RULES.get(node.op.info().short_name()).ok_or(Invalid("the op has no rule"))?;
    rules.split(' ').map(|rule| apply(rule, node)).collect()
}

fn apply(rule: &str, node: &Node<'_>) -> Result<PartialShape> {
    match rule.split_at(1) {
        ("=", operands) => merged(node, operands.split(',').map(number)),
        ("&", _) => dims::broadcast(node.shape(0), node.shape(1)),
        ("@", _) => Ok(node.attr(sym!("shape"), types::as_shape)?.map(Dims::from_slice)),
        ("[", sizes) => {
            let sizes = sizes.trim_end_matches(']').split_terminator(',');
            sizes.map(|sources| size(sources, node)).collect::<Result<_>>().map(Some)
        }
        _ => Ok(None),
    }
}

fn size(sources: &str, node: &Node<'_>) -> Result<i64> {
    sources.split('|').try_fold(UNKNOWN, |size, source| {
        let other = match source.split_once('.') {
            Some((operand, axis)) => {
                node.shape(number(operand)).and_then(|shape| shape.get(number(axis)).copied())
            }
            None => source.parse().ok(),
        };
        dims::merge_size(size, other.unwrap_or(UNKNOWN))
    })
}

fn number(text: &str) -> usize {
    text.parse().expect("the table is well formed")
}
