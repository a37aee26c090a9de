//! Any pass may be run on any model: it gives valid IR or a diagnostic, and never panics.

use std::path::Path;

use tfmill::internal::PASSES;
use tfmill::{Model, Selection};

#[test]
fn every_pass_takes_every_model() {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..");
    let mut failures = Vec::new();
    for model in [
        "tests/models/control_flow",
        "tests/models/v1_loop.pb",
        "tests/models/stablehlo_values.mlir",
    ] {
        for pass in PASSES.passes() {
            let mut loaded = Model::load(&repository.join(model), &Selection::default()).unwrap();
            let run = std::panic::AssertUnwindSafe(|| loaded.run_passes(pass.name));
            if std::panic::catch_unwind(run).is_err() {
                failures.push(format!("{} on {model}", pass.name));
            }
        }
    }
    assert!(failures.is_empty(), "these panic: {failures:#?}");
}
