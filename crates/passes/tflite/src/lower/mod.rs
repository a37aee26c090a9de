//! Rewrites `tf` ops that have no builtin, or whose builtin computes something else, with ops that
//! have one. Each file takes a family of ops, with dynamic sizes wherever it can.
//!
//! ```text
//! tf.Tan(x)                      =>  sin(x) / cos(x)
//! tf.Einsum(x, w) "bti,io->bto"  =>  tf.BatchMatMulV2(x, w)
//! ```
//!
//! Some rules undo canonical forms, so `-canonicalize` must not run between this and legalization.

mod branches;
mod colours;
mod complex;
mod dense;
mod dilation;
mod einsum;
mod elements;
mod functions;
mod high_ranks;
mod indexing;
mod integers;
mod matrices;
mod ordering;
mod resampling;
mod segments;
mod spatial;
mod special;
mod windows;

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, OpKind, Result, Rule, rule};
use tfmill_passes_lowering::lower_tf::{arithmetic, arrays, batch_space, neural, quantization};
use tfmill_rewrite::{Greedy, Pass, PassContext, PassOption, RuleSet, apply_greedily};

use crate::build::sync_signatures;
use crate::gelu;

pub const PASS: Pass = Pass::on_module(
    "mill-lower-to-builtins",
    "Rewrites tf ops that TensorFlow Lite lacks with ops that it has.",
    run,
)
.options(&[PassOption::new("except", "", "Ops to leave as they are, for a target that has them.")]);

/// The ops whose general lowerings suit the runtime too.
#[rustfmt::skip]
const SHARED: &[OpKind] = &[
    tf::DivNoNan, tf::DynamicStitch, tf::Empty, tf::FakeQuantWithMinMaxArgs,
    tf::FakeQuantWithMinMaxVars, tf::Inv, tf::InvertPermutation, tf::IsFinite, tf::IsInf, tf::IsNan,
    tf::L2Loss, tf::Lgamma, tf::MatrixBandPart, tf::MulNoNan, tf::ParallelDynamicStitch, tf::Selu,
    tf::Size, tf::SoftmaxCrossEntropyWithLogits, tf::SparseSoftmaxCrossEntropyWithLogits,
    tf::Xdivy, tf::Xlogy,
];

fn shared_rules() -> Vec<Rule> {
    let all = [arithmetic::RULES, arrays::RULES, neural::RULES, quantization::RULES].concat();
    let mut rules: Vec<Rule> = all
        .into_iter()
        .filter(|rule| rule.root.is_some_and(|root| SHARED.contains(&root)))
        .collect();
    // The formula for one range broadcasts over channels too.
    let one_range = rules.iter().find(|rule| rule.root == Some(tf::FakeQuantWithMinMaxVars));
    rules.extend(one_range.map(|one| rule(tf::FakeQuantWithMinMaxVarsPerChannel, one.apply)));
    rules
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let kept: Vec<OpKind> =
        cx.list_option("except").iter().map(|name| OpKind::named(name)).collect();
    branches::lower_cases(cx, module);
    // A function that has a builtin must be recognized before its parts are taken apart.
    let wholes = RuleSet::new().with(dense::RULES).with(dilation::RULES).with(gelu::RULES);
    apply_greedily(cx, module, &wholes.without(&kept), Greedy::BOTTOM_UP);
    let rules = functions::add_rules(elements::add_rules(RuleSet::new()))
        .with(branches::RULES)
        .with(complex::RULES)
        .with(einsum::RULES)
        .with(indexing::RULES)
        .with(high_ranks::RULES)
        .with(matrices::RULES)
        .with(ordering::RULES)
        .with(resampling::RULES)
        .with(segments::RULES)
        .with(spatial::RULES)
        .with(windows::RULES)
        .with(&shared_rules());
    // The kernels that move space to batch take at most two spatial axes.
    let rules = batch_space::RULES.iter().fold(rules, |rules, rule| {
        rules.with_closure(rule.root, 1, |ed, op| {
            (op.operand(0).ty().rank()? > 4).then(|| (rule.apply)(ed, op))?
        })
    });
    apply_greedily(cx, module, &rules.without(&kept), Greedy::TOP_DOWN);
    // A lowering may know the shape of its result better than the op did.
    sync_signatures(cx, module);
    Ok(())
}
