//! Says which ops stayed in float, and why.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Op, Value};
use tfmill_passes_quantize::post_training::marks;

use super::Quantization;
use crate::error::{bail, list};
use crate::run::layer_name;
use crate::{Model, Result};

/// The ops of one kind that have one reason.
struct Group {
    kind: &'static str,
    reason: &'static str,
    layers: Vec<String>,
}

const KEPT: &str = "--keep-float names it";
const HEADING: &str = "left in float:";

/// A line for each kind and reason, with `shown` of its layers.
fn grouped(
    model: &Model,
    shown: usize,
    reason_of: impl Fn(Op) -> Option<&'static str>,
) -> Vec<String> {
    let mut groups: Vec<Group> = Vec::new();
    for op in Function::all_in(model.module).flat_map(|function| function.region(0).walk()) {
        let Some(reason) = reason_of(op) else { continue };
        let known =
            groups.iter().position(|group| (group.kind, group.reason) == (op.name(), reason));
        let number = known.unwrap_or_else(|| {
            groups.push(Group { kind: op.name(), reason, layers: Vec::new() });
            groups.len() - 1
        });
        groups[number].layers.push(layer_name(op.loc()).unwrap_or_default());
    }
    let lines = groups.iter().map(|Group { kind, reason, layers }| {
        let more = if layers.len() > shown { ", ..." } else { "" };
        let names = list(&layers[..layers.len().min(shown)]);
        format!("  {} {kind} ({names}{more}): {reason}", layers.len())
    });
    lines.collect()
}

fn stated_reason(op: Op) -> Option<&'static str> {
    op.has_attr(marks::keep_float()).then_some(KEPT).or(op.str_attr(marks::why_float()))
}

pub(super) fn of_products(model: &Model) -> Vec<String> {
    let lines = grouped(model, 1, stated_reason);
    lines.first().map(|_| HEADING.to_owned()).into_iter().chain(lines).collect()
}

pub(super) fn of(model: &Model, how: &Quantization) -> Result<Vec<String>> {
    let wants_integers = how.scheme.needs_calibration();
    let shown = if how.integer_only { usize::MAX } else { 1 };
    let mut lines = grouped(model, shown, |op| {
        let reason = stated_reason(op).or(wants_integers.then_some("it has no integer form here"));
        reason.filter(|_| uses_floats(op))
    });
    if how.integer_only && !lines.is_empty() {
        bail!("--integer-only cannot be met; these ops would stay in float:\n{}", lines.join("\n"));
    }
    match (lines.is_empty(), wants_integers) {
        (true, true) => lines.push("every op computes in integers".to_owned()),
        (true, false) => {}
        (false, _) => lines.insert(0, HEADING.to_owned()),
    }
    Ok(lines)
}

/// Conversions do not count: they stand at the model's edge, or beside an op that does.
fn uses_floats(op: Op) -> bool {
    let is_float =
        |value: Value| value.ty().element().is_float() || value.ty().element().is_complex();
    let is_exempt =
        matches!(op.kind(), tfl::Quantize | tfl::Dequantize | tfl::Shape | func::Return);
    !is_exempt && op.operand_count() > 0 && op.operands().chain(op.results()).any(is_float)
}
