//! Removes optimization barriers, once they have done their job: `optimization_barrier(x)` becomes `x`.

use tfmill_dialect_hlo::{Family, stablehlo as hlo};
use tfmill_ir::{Editor, Op, rule};
use tfmill_rewrite::Pass;

pub const PASS: Pass = Pass::on_module(
    "tfl-cleanup-optimization-barrier",
    "Removes optimization barriers.",
    |cx, module| {
        crate::apply(cx, module, Family::Stable, &[rule(hlo::OptimizationBarrier, remove)])
    },
);

fn remove(ed: &mut Editor, op: Op) -> Option<()> {
    op.operands()
        .types()
        .eq(op.results().types())
        .then(|| ed.replace_op(op, op.operands().to_vec()))
}
