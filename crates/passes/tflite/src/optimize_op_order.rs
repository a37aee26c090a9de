//! Dequantizes as few elements as it can.
//!
//! `gather(dequantize(%table), %i)` becomes `dequantize(gather(%table, %i))`, and so for other ops
//! that only pick elements.

use tfmill_dialect_standard::quant;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, Op, rule, sym};
use tfmill_rewrite::{Greedy, Pass, RuleSet, apply_greedily};

pub const PASS: Pass = Pass::on_functions(
    "tfl-optimize-op-order",
    "Dequantizes after ops that shrink a tensor.",
    |cx, function| {
        apply_greedily(
            cx,
            function,
            &RuleSet::new().with(&[rule(tfl::Dequantize, postpone)]),
            Greedy::BOTTOM_UP,
        );
        Ok(())
    },
);

/// An op that computes new values would round them to the quantized grid.
fn only_picks(op: Op) -> bool {
    let computes =
        matches!(op.kind(), tfl::AddN | tfl::AveragePool2D | tfl::ResizeBilinear | tfl::ScatterNd);
    let clamps = op.str_attr(sym!("fused_activation_function")).is_some_and(|name| name != "NONE");
    op.info().has_tag("same_scales") && !computes && !clamps
}

fn postpone(ed: &mut Editor, dequantize: Op) -> Option<()> {
    let (quantized, only_use) = (dequantize.operand(0), dequantize.result(0).only_use()?);
    let user = only_use.user();
    (only_picks(user) && user.result_count() == 1).then_some(())?;
    // Scales along an axis would have to be picked too.
    quant::Uniform::of(quantized.ty().element()).filter(|ty| ty.axis.is_none())?;
    let mut others = user.operands().filter(|&operand| operand != dequantize.result(0));
    others.all(|operand| !operand.ty().element().is_float()).then_some(())?;
    let count = |op: Op| op.ty().static_shape().map(|shape| shape.iter().product::<i64>());
    (count(user)? < count(dequantize)?).then_some(())?;

    let (float, result) = (user.ty(), user.result(0));
    ed.set_use(only_use, quantized);
    ed.set_type(result, float.with_element(quantized.ty().element()));
    let late =
        tfl::Dequantize.at(dequantize.loc()).operand(result).result(float).create(ed.after(user));
    ed.replace_uses_if(result, late.result(0), |operand| operand.user() != late);
    ed.erase(dequantize);
    Some(())
}
