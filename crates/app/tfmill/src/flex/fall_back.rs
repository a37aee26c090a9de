//! Makes a Flex op of each `tf` op that TensorFlow's own quantizer does not know, so that no later
//! pass changes it.
//!
//! `tf.FloorMod(%x, %y)` becomes `tfl.custom(%x, %y) {custom_code = "FlexFloorMod"}`.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Op, OpKind, Result, Value, sym};
use tfmill_rewrite::{Greedy, Pass, PassContext, PassOption, RuleSet, apply_greedily};

use crate::convert::foreign::{can_be_flex, make_flex};

pub(super) const PASS: Pass =
    Pass::on_functions("quant-raise-flex-fallback", "Keeps unquantizable ops as Flex ops.", run)
        .options(&[PassOption::new("mode", "DEFAULT", "LEGACY_INTEGER knows more ops.")]);

#[rustfmt::skip]
const KNOWN: &[OpKind] = &[
    tf::BiasAdd, tf::Const, tf::Conv2D, tf::Conv2DBackpropInput, tf::DepthwiseConv2dNative,
    tf::FakeQuantWithMinMaxArgs, tf::FakeQuantWithMinMaxVars, tf::FakeQuantWithMinMaxVarsPerChannel,
    tf::Identity, tf::MatMul, tf::Relu, tf::Relu6,
];

#[rustfmt::skip]
const KNOWN_TO_LEGACY: &[OpKind] = &[
    tf::Abs, tf::Add, tf::AddV2, tf::ArgMax, tf::AvgPool, tf::Bucketize, tf::ConcatV2, tf::GatherV2,
    tf::MaxPool, tf::Maximum, tf::Mean, tf::Minimum, tf::Mul, tf::Pad, tf::PadV2, tf::Reshape,
    tf::Softmax, tf::Sub, tf::Transpose,
];

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let is_legacy = cx.text_option("mode") == "LEGACY_INTEGER";
    apply_greedily(cx, function, &RuleSet::new(), Greedy::BOTTOM_UP);
    for op in function.region(0).walk_post_order().filter(|&op| can_be_flex(op)) {
        let is_known =
            KNOWN.contains(&op.kind()) || (is_legacy && KNOWN_TO_LEGACY.contains(&op.kind()));
        let is_part = is_bias(op) || is_unit_clamp(op);
        if is_part && is_legacy {
            cx.set_attr(op, sym!("no_fallback"), Attr::unit());
        } else if !is_known && !is_part {
            make_flex(cx, op)?;
        }
    }
    Ok(())
}

/// A constant that is added to a convolution will be fused into it.
fn is_bias(op: Op) -> bool {
    let is_layer = |source: Op| {
        matches!(source.kind(), tf::Conv2D | tf::Conv2DBackpropInput | tf::DepthwiseConv2dNative)
    };
    matches!(op.kind(), tf::Add | tf::AddV2 | tf::Sub)
        && op.operand(0).def().is_some_and(is_layer)
        && op.operand(1).constant().is_some()
}

/// So will either half of a clamp to [-1, 1].
fn is_unit_clamp(op: Op) -> bool {
    let number = |x: Value| x.constant_tensor()?.splat_value();
    let is_half = |op: Op| match op.kind() {
        tf::Maximum => number(op.operand(1)) == Some(-1.0),
        tf::Minimum => number(op.operand(1)) == Some(1.0),
        _ => false,
    };
    is_half(op)
        && op
            .users()
            .chain(op.operand(0).def())
            .any(|other| is_half(other) && other.kind() != op.kind())
}
