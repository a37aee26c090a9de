//! Gives entry functions back the names that they had before they were packed as `main`.
//!
//! `{_entry_function = @main_0, _original_entry_function = "f"}` gets `_entry_function = @f`.

use tfmill_ir::{Attr, HashSet, Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-stablehlo-restore-function-name",
    "Gives the entry functions of XlaCallModule ops their original names.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let users = module.symbol_users();
    let mut renamed = HashSet::default();
    for (call, entry) in super::opened_calls(module) {
        let original = call.str_attr(sym!("_original_entry_function"));
        let Some(original) = original.filter(|&name| name != entry.name().as_str()) else {
            continue;
        };
        if !renamed.insert(entry.op()) {
            continue;
        }
        let (old, new) = (entry.name(), module.unused_symbol_name(original));
        cx.set_attr(entry.op(), sym!("sym_name"), Attr::string(new.as_str()));
        for &user in users.get(&old).into_iter().flatten() {
            cx.rename_symbol_refs(user, &|name| (name == old).then_some(new));
        }
    }
    Ok(())
}
