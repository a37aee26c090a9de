//! The error for ops that a target cannot express: all at once, counted by kind.

use std::collections::BTreeMap;
use std::fmt::Write;

use tfmill_ir::Op;

use crate::{Error, Result};

pub(super) fn refuse(ops: impl Iterator<Item = Op>, target: &str, advice: &str) -> Result {
    let mut by_kind: BTreeMap<&str, (usize, Op)> = BTreeMap::new();
    for op in ops {
        by_kind.entry(op.name()).or_insert((0, op)).0 += 1;
    }
    let total: usize = by_kind.values().map(|&(count, _)| count).sum();
    let mut message = match total {
        0 => return Ok(()),
        1 => format!("1 op cannot be converted to {target}:"),
        _ => format!("{total} ops cannot be converted to {target}:"),
    };
    for (name, (count, first)) in by_kind {
        let types: Vec<String> =
            first.operands().types().take(3).map(|ty| ty.to_string()).collect();
        _ = write!(message, "\n  {count} x {name}({})", types.join(", "));
        if let Some(layer) = first.loc().layer_name() {
            _ = write!(message, ", {} `{layer}`", if count > 1 { "first in" } else { "in" });
        }
    }
    Err(Error::new(format_args!("{message}\n{advice}")))
}
