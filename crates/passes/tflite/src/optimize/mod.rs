//! Fuses and simplifies `tfl` ops.
//!
//! ```text
//! relu(conv_2d(x, w, b) * m + c)  =>  conv_2d(x, w * m, b * m + c) {RELU}
//! ```

mod activations;
mod dense;
mod formulas;
mod identities;
mod indexing;
mod layers;
mod logic;
mod padding;
mod products;
mod quantized_weights;
mod resize;
mod shapes;

pub use shapes::transpose_of_transpose;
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
    // Formulas come first, while their parts are not yet fused with their neighbours.
    let formulas =
        RuleSet::new().with(crate::gelu::RULES).with(formulas::RULES).with(activations::RULES);
    apply_greedily(cx, function, &formulas, Greedy::BOTTOM_UP);

    let tables = [
        dense::RULES,
        identities::RULES,
        indexing::RULES,
        layers::RULES,
        logic::RULES,
        padding::RULES,
        products::RULES,
        resize::RULES,
        shapes::RULES,
    ];
    let mut rules = tables.into_iter().fold(formulas, RuleSet::with);
    if !cx.option::<bool>("disable-fuse-mul-and-fc")? {
        rules = rules.with(&[layers::SCALE_INPUT]);
    }
    if cx.option("enable-canonicalization")? {
        rules = rules.with_canonical(|_| true);
    }
    apply_greedily(cx, function, &rules, Greedy::BOTTOM_UP);
    Ok(())
}
