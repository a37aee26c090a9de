//! Moves a transpose to NCHW below the bias, the ReLU and the max pool that follow a convolution.
//!
//! ```text
//! add(transpose(x), bias)  =>  transpose(add(x, transpose(bias)))
//! ```

use tfmill_dialect_hlo::{Family, only_op, stablehlo as hlo};
use tfmill_ir::{Editor, Op, Rule, rule, sym};
use tfmill_rewrite::Pass;

use super::{TO_NCHW, sink_transpose, transposed_input};
use crate::make::def_of;

pub const PASS: Pass = Pass::on_functions(
    "tf-stablehlo-defer-activation-transpose",
    "Moves transposes to NCHW below biases, ReLUs and max pools.",
    |cx, function| crate::apply(cx, function, Family::Stable, RULES),
);

static RULES: &[Rule] =
    &[rule(hlo::Add, bias), rule(hlo::Maximum, relu), rule(hlo::ReduceWindow, max_pool)];

fn defer(ed: &mut Editor, op: Op) -> Option<()> {
    transposed_input(op).filter(|(_, permutation)| permutation == &TO_NCHW)?;
    sink_transpose(ed, op)
}

fn bias(ed: &mut Editor, add: Op) -> Option<()> {
    let bias = add.operand(1);
    let source = def_of(bias, hlo::BroadcastInDim).map_or(bias, |spread| spread.operand(0));
    def_of(source, hlo::Constant)?;
    defer(ed, add)
}

fn relu(ed: &mut Editor, maximum: Op) -> Option<()> {
    def_of(maximum.operand(1), hlo::Constant)?;
    defer(ed, maximum)
}

fn max_pool(ed: &mut Editor, pool: Op) -> Option<()> {
    only_op(pool.region(0)).filter(|op| op.is(hlo::Maximum) && !pool.has_attr(sym!("padding")))?;
    defer(ed, pool)
}
