//! Keeps only the listed functions, and names the first of them `main`.
//!
//! With `trim-funcs-allowlist=b,c`, the functions `@a, @b, @c` become `@main, @c`.

use tfmill_dialect_standard::Function;
use tfmill_ir::{Name, Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

pub const PASS: Pass =
    Pass::on_module("tfl-trim-funcs-tf", "Keeps only the listed functions.", run).options(&[
        PassOption::new(
            "trim-funcs-allowlist",
            "",
            "The functions to keep, the entry point first.",
        ),
    ]);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let kept: Vec<Name> =
        cx.list_option("trim-funcs-allowlist").iter().map(|name| Name::new(name)).collect();
    let Some(&entry) = kept.first() else { return Ok(()) };
    let unlisted: Vec<Function> =
        Function::all_in(module).filter(|function| !kept.contains(&function.name())).collect();
    unlisted.into_iter().for_each(|function| cx.erase(function.op()));

    if let Some(function) = module.lookup_symbol(entry).filter(|_| !kept.contains(&sym!("main"))) {
        cx.set_attr(function, sym!("sym_name"), sym!("main"));
        cx.rename_symbol_refs(module, &|name| (name == entry).then_some(sym!("main")));
    }
    Ok(())
}
