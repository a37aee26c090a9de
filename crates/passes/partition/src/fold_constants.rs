//! Copies the constants that a function is always called with into it, since the rewrites for a
//! device need to see shapes, axes and biases. The arguments stay, unused.

use tfmill_dialect_standard::{Function, func, quant};
use tfmill_ir::{Mapping, Op, Result};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use crate::target::is_constant;

pub const PASS: Pass = Pass::on_module(
    "tfl-fold-constants-to-subgraph",
    "Copies constant arguments into their functions.",
    run,
)
.options(&[PassOption::new("fold-all-constants", "false", "Copy more than 32-bit integers.")]);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let folds_all: bool = cx.option("fold-all-constants")?;
    let users = module.symbol_users();
    for function in Function::all_in(module) {
        let calls =
            users.get(&function.name()).filter(|calls| calls.iter().all(|op| op.is(func::Call)));
        let Some([first, others @ ..]) = calls.map(Vec::as_slice) else { continue };
        for argument in function.arguments() {
            let value = first.operand(argument.index());
            let Some(constant) = value.def().filter(|&op| is_constant(op)) else { continue };
            let stored =
                quant::storage_of(value.ty()).map_or(value.ty().element(), |storage| storage.ty());
            let is_wanted = folds_all || stored.is_int() && stored.bit_width() == Some(32);
            if is_wanted && others.iter().all(|call| call.operand(argument.index()) == value) {
                let copy = cx.at_start(function.body()).clone_op(constant, &mut Mapping::new());
                cx.replace_all_uses(argument, copy.result(0));
            }
        }
    }
    Ok(())
}
