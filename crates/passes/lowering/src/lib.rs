//! Rewrites of `tf` ops into other `tf` ops. The passes of each target may use these patterns.
//! `quantization` has what the three quantizers share.

mod batch_matmul_to_einsum;
mod broadcast_fold;
pub mod build;
pub mod call_module;
pub mod einsum;
mod fused_kernel_matcher;
mod gpu_op_fusion;
pub mod idioms;
pub mod lower_tf;
pub mod quantization;
mod replacement;
pub mod unroll_batch_matmul;

pub use replacement::Replacement;
use tfmill_ir::{Op, Result, Rule};
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    batch_matmul_to_einsum::PASS,
    broadcast_fold::PASS,
    einsum::PASS,
    fused_kernel_matcher::PASS,
    gpu_op_fusion::PASS,
    lower_tf::PASS,
    unroll_batch_matmul::PASS,
];

fn apply(cx: &mut PassContext<'_>, function: Op, tables: &[&[Rule]]) -> Result {
    let rules = tables.iter().fold(RuleSet::new(), |set, rules| set.with(rules));
    apply_greedily(cx, function, &rules, Greedy::BOTTOM_UP);
    Ok(())
}
