//! Moves transposes below pads and window reductions: `pad(transpose(x))` becomes `transpose(pad(x))`.

use tfmill_dialect_hlo::{Family, stablehlo as hlo};
use tfmill_ir::{Rule, rule};
use tfmill_rewrite::Pass;

use super::sink_transpose;

pub const PASS: Pass = Pass::on_module(
    "transpose-commute-ops",
    "Moves transposes below pads and window reductions.",
    |cx, module| crate::apply(cx, module, Family::Stable, RULES),
);

static RULES: &[Rule] = &[rule(hlo::Pad, sink_transpose), rule(hlo::ReduceWindow, sink_transpose)];
