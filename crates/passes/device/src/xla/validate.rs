//! Checks that a module is fit for `tf-xla-cluster-formation`. It changes nothing.

use tfmill_analysis::{reachable, referenced};
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::device::attrs::compile_device_type;
use tfmill_ir::{HashSet, Op, Result};
use tfmill_rewrite::{Pass, PassContext};

use super::entry_functions;

pub const PASS: Pass = Pass::on_module(
    "tf-xla-validate-inputs",
    "Checks that entry functions are neither called nor marked for compilation.",
    run,
);

const BRIDGE: &str = "TF2XLA MLIR Non-replicated Phase 1 Bridge";

fn run(_: &mut PassContext<'_>, module: Op) -> Result {
    let entries: HashSet<Function> = entry_functions(module).collect();
    for entry in entry_functions(module) {
        let called = reachable(entry.walk().flat_map(referenced));
        if called.iter().any(|function| entries.contains(function)) {
            return Err(entry.bare_error(format!(
                "{BRIDGE} expects no nested calls of entry functions as they prevent graph \
                 traversal in some passes from working correctly"
            )));
        }
    }
    match entry_functions(module).find(|entry| entry.has_attr(compile_device_type())) {
        Some(entry) => {
            Err(entry
                .bare_error(format!("{BRIDGE} does not support top-level compilation marker.")))
        }
        None => Ok(()),
    }
}
