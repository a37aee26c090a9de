//! Turns `XlaCallModule(%x) {_entry_function = @f}` into `call @f(%x)`, where the types agree.

use tfmill_dialect_hlo::Family;
use tfmill_dialect_standard::func;
use tfmill_ir::{Op, Result};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-stablehlo-xla-call-module-to-call",
    "Turns opened XlaCallModule ops into plain calls.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    for (op, entry) in super::opened_calls(module) {
        if op.operands().type_vec() == entry.inputs() && op.results().type_vec() == entry.outputs()
        {
            let call = func::call(cx.before(op), op.loc(), entry, op.operands());
            cx.replace_op(op, call.results());
        }
    }
    crate::apply(cx, module, Family::Stable, &[])
}
