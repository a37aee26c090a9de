//! Makes the symbols directly in an op private: `func.func @f` becomes `func.func private @f`.

use tfmill_ir::{Op, Result, Traits, Visibility};
use tfmill_rewrite::{Pass, PassContext, PassOption};

pub const PASS: Pass = Pass::on_any_op("symbol-privatize", "Makes symbols private.", run)
    .options(&[PassOption::new("exclude", "", "The symbols that stay as they are.")]);

fn run(cx: &mut PassContext<'_>, root: Op) -> Result {
    let excluded = cx.list_option("exclude");
    for op in root.regions().flat_map(|region| region.ops()).filter(|op| op.has(Traits::SYMBOL)) {
        if op.symbol_name().is_some_and(|name| !excluded.iter().any(|other| other == name.as_str()))
        {
            cx.set_visibility(op, Visibility::Private);
        }
    }
    Ok(())
}
