//! Gives the functions that an option names the attribute `tf._noinline = true`.

use tfmill_ir::{Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

pub const PASS: Pass = Pass::on_functions(
    "mark-functions-noinline",
    "Keeps the named functions from being inlined.",
    run,
)
.options(&[PassOption::new("noinline-functions", "", "The names, separated by commas.")]);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let name = function.str_attr(sym!("sym_name")).unwrap_or_default();
    if cx.list_option("noinline-functions").iter().any(|listed| listed == name) {
        cx.set_attr(function, sym!("tf._noinline"), true);
    }
    Ok(())
}
