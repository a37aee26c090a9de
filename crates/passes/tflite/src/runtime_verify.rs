//! Reports the first op of each function whose kernel would refuse its operands. Changes nothing.

use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Op, Result};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_functions(
    "tfl-runtime-verify",
    "Checks that the runtime's kernels take each op.",
    run,
);

fn run(_: &mut PassContext<'_>, function: Op) -> Result {
    function.walk().try_for_each(tfl::check_runtime)
}
