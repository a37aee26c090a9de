//! Brings the ops of each dialect together, as far as values and side effects allow.
//!
//! `x.a; y.a; x.b` becomes `x.a; x.b; y.a`.

use tfmill_analysis::SideEffects;
use tfmill_dialect_standard::Function;
use tfmill_ir::{Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext};

use crate::schedule::reorder;

pub const PASS: Pass =
    Pass::on_module("tf-order-by-dialect", "Brings the ops of each dialect together.", run);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let effects = cx.analysis::<SideEffects>(module);
    for function in Function::all_in(module) {
        let has_effects = !function.has_attr(sym!("ignore_side_effects_for_testing"));
        let earlier = |op| if has_effects { effects.predecessors(op).to_vec() } else { Vec::new() };
        let regions = function.walk_post_order().flat_map(Op::regions);
        for block in regions.flat_map(|region| region.blocks()) {
            reorder(cx, block, Op::dialect_name, earlier);
        }
    }
    Ok(())
}
