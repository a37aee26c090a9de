//! Prints the module to standard error, at this point of a pipeline. It changes nothing.

use std::io::Write;

use tfmill_ir::{Op, Result};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module("tf-print", "Prints the module to standard error.", run);

fn run(_: &mut PassContext<'_>, module: Op) -> Result {
    let written = std::io::stderr().write_all(tfmill_syntax::to_text(module).as_bytes());
    written.map_err(|error| module.bare_error(format_args!("cannot print the module: {error}")))
}
