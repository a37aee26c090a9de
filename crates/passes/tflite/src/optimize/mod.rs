//! Fuses and simplifies `tfl` ops.
//!
//! ```text
//! relu(conv_2d(x, w, b) * m + c)  =>  conv_2d(x, w * m, b * m + c) {RELU}
//! ```

mod activations;
mod layers;
mod padding;

use tfmill_ir::{Op, Result};
use tfmill_rewrite::{Greedy, Pass, PassContext, PassOption, RuleSet, apply_greedily};

pub const PASS: Pass = Pass::on_functions("tfl-optimize", "Fuses and simplifies tfl ops.", run)
    .options(&[
        PassOption::new("enable-canonicalization", "true", "Also applies canonical forms."),
        PassOption::new(
            "disable-fuse-mul-and-fc",
            "false",
            "Keeps a multiplication apart from the fully connected layer that follows it.",
        ),
    ]);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let mut rules =
        RuleSet::new().with(activations::RULES).with(layers::RULES).with(padding::RULES);
    if cx.option("enable-canonicalization")? {
        rules = rules.with_canonical(|_| true);
    }
    apply_greedily(cx, function, &rules, Greedy::BOTTOM_UP);
    Ok(())
}
