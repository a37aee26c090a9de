//! Attaches ranges, given by layer name, to the results of ops.
//!
//! With `entries { name: "a" params { min_max { min: 0 max: 1 } } }`, the op at `loc("a")` is
//! followed by a `quantfork.stats`.

use regex_lite::Regex;
use tfmill_dialect_tflite::quantfork::Stats;
use tfmill_ir::{Attr, Editor, HashMap, LocKind, Op, Result, Tensor, Traits, Value, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};
use tfmill_wire::protobuf;
use tfmill_wire::tensorflow::{QuantizationEntry, QuantizationInfo};

use crate::pairs::is_real;

pub const PASS: Pass = Pass::on_functions("quant-import-stats", "Attaches ranges to layers.", run)
    .options(&[PassOption::new("stats", "", "A QuantizationInfo message, as text.")]);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let invalid = |error: &dyn std::fmt::Display| {
        function.bare_error(format_args!("invalid ranges: {error}"))
    };
    let info: QuantizationInfo =
        protobuf::parse(cx.text_option("stats").as_bytes()).map_err(|error| invalid(&error))?;
    let (mut by_name, mut by_pattern) = (HashMap::<&str, Vec<_>>::default(), Vec::new());
    for entry in &info.entries {
        if entry.name.is_empty() {
            by_pattern
                .push((Regex::new(&entry.name_regex).map_err(|error| invalid(&error))?, entry));
        } else {
            // `name:1` means one result.
            let port = entry
                .name
                .rsplit_once(':')
                .and_then(|(name, port)| Some((name, Some(port.parse().ok()?))));
            let (name, port): (&str, Option<usize>) = port.unwrap_or((&entry.name, None));
            by_name.entry(name).or_default().push((port, entry));
        }
    }
    for op in function.region(0).walk_post_order().filter(|op| !op.has(Traits::TERMINATOR)) {
        let Some(name) = layer(op) else { continue };
        let matched = || {
            by_pattern
                .iter()
                .find(|(pattern, _)| pattern.is_match(name))
                .map(|&(_, entry)| (None, entry))
        };
        let entries = by_name.get(name).cloned().unwrap_or_else(|| matched().into_iter().collect());
        for result in op.results().rev().filter(|&result| is_real(result)) {
            let entry =
                entries.iter().find(|(port, _)| port.is_none_or(|port| port == result.index()));
            entry.into_iter().for_each(|(_, entry)| _ = attach(cx, result, entry));
        }
    }
    Ok(())
}

/// The op's own name, or the first among those that were fused into it.
fn layer(op: Op) -> Option<&'static str> {
    let name = |loc: tfmill_ir::Loc| match loc.kind() {
        // A name that ends in a colon is that of the op's kind, and one after an `@` that of its function.
        LocKind::Name { name, .. } if !name.ends_with(':') => name.as_str().split('@').next(),
        _ => None,
    };
    match op.loc().kind() {
        LocKind::Fused { parts, .. } => parts.iter().find_map(|&loc| name(loc)),
        _ => name(op.loc()),
    }
}

fn attach(ed: &mut Editor, value: Value, entry: &QuantizationEntry) -> Option<()> {
    let ranges = entry.params.iter().filter_map(|params| params.min_max.as_ref());
    let bounds: Vec<f32> = ranges.flat_map(|range| [range.min, range.max]).collect();
    let whole =
        [bounds.iter().copied().reduce(f32::min)?, bounds.iter().copied().reduce(f32::max)?];
    let mut new = Stats.at(value.loc()).operand(value).result(value.ty());
    if let Some(meta) = entry.meta.as_ref().filter(|_| bounds.len() > 2) {
        let each = Tensor::from_vec(&[bounds.len() as i64 / 2, 2], bounds);
        new = new
            .attr(sym!("axisStats"), Attr::tensor(each))
            .attr(sym!("axis"), i64::from(meta.quantize_axis));
    }
    let stats = new
        .attr(sym!("layerStats"), Attr::tensor(Tensor::vector(&whole)))
        .create(ed.after(value.def()?));
    ed.replace_uses_if(value, stats.result(0), |operand| operand.user() != stats);
    Some(())
}
