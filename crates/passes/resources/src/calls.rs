//! Retargeting the ops that name functions.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Op, sym};

/// Makes a call, a branch or a loop use `functions`, given in the order of `handle_flow::callees`.
pub fn set_callees(ed: &mut Editor, op: Op, functions: &[Function]) {
    let symbols = functions.iter().map(|function| function.symbol());
    let names = match op.kind() {
        tf::Case => return ed.set_attr(op, sym!("branches"), Attr::array(symbols)),
        tf::If => vec![sym!("then_branch"), sym!("else_branch")],
        tf::While => vec![sym!("cond"), sym!("body")],
        _ => vec![sym!("f")],
    };
    names.into_iter().zip(symbols).for_each(|(name, symbol)| ed.set_attr(op, name, symbol));
}
