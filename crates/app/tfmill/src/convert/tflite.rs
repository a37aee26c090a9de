//! The `tflite` target: every signature, in builtin ops.

use tfmill_dialect_standard::Function;
use tfmill_ir::{Op, release_unused_tensors};
use tfmill_model_tflite::{ExportOptions, can_export, export};

use super::Converted;
use super::freeze::freeze;
use super::unsupported::refuse;
use crate::{Model, Result};

/// Each stage may replace weights, so those left behind are freed after it.
const STAGES: &[&[&str]] = &[
    &["tfl-prepare-tf", "canonicalize"],
    &["tfl-legalize-tf", "canonicalize", "cse"],
    &["tfl-optimize", "cse", "symbol-dce"],
];

pub(super) fn convert(model: &Model) -> Result<Converted> {
    freeze(model)?;
    for stage in STAGES {
        model.run(stage)?;
        release_unused_tensors(model.module);
    }
    let ops = Function::all_in(model.module).flat_map(|function| function.region(0).walk());
    refuse(ops.filter(|&op| !is_runnable(op)), "TensorFlow Lite")?;
    model.verify()?;

    let options = ExportOptions { names_from_signatures: true, runtime: None };
    let exported = export(model.module, options)?;
    Ok(Converted::new(move |out| exported.write_to(out)))
}

fn is_runnable(op: Op) -> bool {
    can_export(op) && (op.dialect_name() != "tfl" || tfmill_dialect_tflite::check_runnable(op))
}
