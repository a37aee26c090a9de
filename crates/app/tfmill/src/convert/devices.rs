//! `--devices`: divides a TensorFlow Lite model among devices, and describes the result.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::Interface;
use tfmill_ir::{Op, sym};
use tfmill_passes_partition::Device;

use crate::{Model, Result};

/// More runs than this are only counted.
const MAX_RUNS_SHOWN: usize = 12;

/// Gives a line for each function. Without devices, it does nothing.
pub(super) fn partition(model: &Model, devices: &[Device]) -> Result<Vec<String>> {
    if devices.is_empty() {
        return Ok(Vec::new());
    }
    let names: Vec<&str> = devices.iter().map(|device| device.name()).collect();
    model.run(&[&format!("mill-partition device-specs={}", names.join(","))])?;
    Ok(Function::all_in(model.module).filter_map(describe).collect())
}

/// Such as `serving_default: 12 ops on GPU, 1 on CPU, 4 on GPU`.
fn describe(function: Function) -> Option<String> {
    let device = |op: Op| op.str_attr(sym!("tac.device"));
    let devices: Vec<&str> = function.region(0).ops().filter_map(device).collect();
    let runs: Vec<&[&str]> = devices.chunk_by(|a, b| a == b).collect();
    let (first, rest) = runs.split_first()?;
    let mut parts = vec![format!(
        "{} op{} on {}",
        first.len(),
        if first.len() == 1 { "" } else { "s" },
        first[0]
    )];
    parts.extend(
        rest.iter().take(MAX_RUNS_SHOWN - 1).map(|run| format!("{} on {}", run.len(), run[0])),
    );
    if runs.len() > MAX_RUNS_SHOWN {
        parts.push(format!("and {} more runs", runs.len() - MAX_RUNS_SHOWN));
    }
    Some(format!("{}: {}", Interface::of(function).name, parts.join(", ")))
}
