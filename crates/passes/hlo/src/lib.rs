//! Passes that take `stablehlo` or `mhlo` ops and mostly give them back.
//!
//! A pattern is written for `stablehlo` and serves both twins: see `make.rs`.

mod arithmetic;
mod call_module;
mod composites;
mod layout;
mod lite;
mod make;
mod optimize;

use tfmill_dialect_hlo::Family;
use tfmill_ir::{Editor, Op, Result, Rule};
use tfmill_rewrite::{Greedy, Pass, RuleSet, apply_greedily};

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    arithmetic::divisions::PASS,
    arithmetic::fold_broadcasts::PASS,
    arithmetic::fuse_convolution::MHLO_PASS,
    arithmetic::fuse_convolution::PASS,
    arithmetic::unfold_splats::PASS,
    arithmetic::unfuse_batch_norm::MHLO_PASS,
    arithmetic::unfuse_batch_norm::PASS,
    arithmetic::unfuse_batch_norm::QUANTIZER_PASS,
    call_module::outline::PASS,
    call_module::restore_names::PASS,
    call_module::to_call::PASS,
    call_module::unwrap::PASS,
    composites::from_custom_calls::PASS,
    composites::from_marks::PASS,
    composites::high_level_ops::PRESERVE,
    composites::high_level_ops::RECOMPOSE,
    composites::to_builtins::PASS,
    composites::to_custom_ops::PASS,
    layout::commute_transposes::PASS,
    layout::constant_transposes::PASS,
    layout::defer_transposes::PASS,
    layout::nchw_to_nhwc::PASS,
    layout::PIPELINE,
    lite::barriers::PASS,
    lite::boundary_values::PASS,
    lite::from_custom_ops::PASS,
    lite::jax_random::PASS,
    lite::smuggle::PASS,
    lite::unbatch::PASS,
    lite::versions::FREEZING_PASS,
    lite::versions::STABLEHLO_THAWING_PASS,
    lite::versions::THAWING_PASS,
    optimize::PASS,
];

/// Applies `rules` to the ops of `family`, whichever twin they name.
fn apply(ed: &mut Editor, root: Op, family: Family, rules: &[Rule]) -> Result {
    let in_family = |rule: &Rule| Rule { root: rule.root.map(|kind| family.kind(kind)), ..*rule };
    let rules: Vec<Rule> = rules.iter().map(in_family).collect();
    apply_greedily(ed, root, &RuleSet::new().with(&rules), Greedy::BOTTOM_UP);
    Ok(())
}
