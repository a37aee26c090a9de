//! Lets the inliner consider every function.
//!
//! `func.func @f() attributes {tf._noinline = true}` becomes `func.func @f()`.

use tfmill_dialect_standard::Function;
use tfmill_ir::{Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass =
    Pass::on_module("tf-strip-noinline-attribute", "Removes `tf._noinline` from functions.", run);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    for function in Function::all_in(module) {
        cx.remove_attr(function.op(), sym!("tf._noinline"));
    }
    Ok(())
}
