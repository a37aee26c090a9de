//! Puts the exact GELU back together, before `erf` is expanded into a polynomial.
//!
//! ```text
//! (x * 0.5) * (erf(x * 0.7071) + 1)  =>  tfl.gelu(x)
//! ```

use std::f64::consts::FRAC_1_SQRT_2;

use tfmill_dialect_hlo::{chlo, stablehlo as hlo};
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, Op, Result, rule, sym};
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};

use crate::formula::Formula::{self, Apply, Near, Number, Unknown};

pub const PASS: Pass =
    Pass::on_functions("tfl-legalize-chlo", "Turns formulas with erf into tfl.gelu.", run);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let rules = RuleSet::new().with(&[rule(hlo::Multiply, gelu)]);
    apply_greedily(cx, function, &rules, Greedy::BOTTOM_UP);
    Ok(())
}

const GELU: Formula = Apply(
    hlo::Multiply,
    &[
        Apply(hlo::Multiply, &[Unknown(0), Number(0.5)]),
        Apply(hlo::Add, &[Unknown(1), Number(1.0)]),
    ],
);
const SCALED: Formula = Apply(hlo::Multiply, &[Unknown(0), Near(FRAC_1_SQRT_2)]);

fn gelu(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, error] = GELU.solve(op.result(0))?;
    let is_erf =
        |op: &Op| op.is(chlo::Erf) || op.str_attr(sym!("call_target_name")) == Some("mhlo.erf");
    let [scaled] = error.def().filter(is_erf)?.operand_array()?;
    (SCALED.solve(scaled)? == [x]).then_some(())?;
    tfl::Gelu.at(op.loc()).operand(x).attr(sym!("approximate"), false).replace(ed, op);
    Some(())
}
