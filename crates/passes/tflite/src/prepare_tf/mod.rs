//! Brings `tf` ops into the forms that have a counterpart in TensorFlow Lite.
//!
//! ```text
//! tf.Conv2D(x, w)                    =>  tfl.conv_2d(x, transpose(w), zeros)
//! tf.FusedBatchNormV3(x, ...)        =>  x * scale + offset
//! tf.MatMul(x, w)                    =>  tf.MatMul(x, transpose(w)) {transpose_b}
//! ```

mod batch_norm;
mod convolution;
mod simple;
mod strided_slice;

use tfmill_ir::{Op, Result};
use tfmill_rewrite::{Greedy, Pass, PassContext, PassOption, RuleSet, apply_greedily};

pub const PASS: Pass =
    Pass::on_functions("tfl-prepare-tf", "Prepares tf ops for legalization to tfl ops.", run)
        .options(&[
            PassOption::new(
                "allow-bf16-and-f16-type-legalization",
                "false",
                "Also converts convolutions in half precision.",
            ),
            PassOption::new(
                "allow-unknown-channels",
                "false",
                "Also converts convolutions of an unknown number of channels.",
            ),
        ]);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let allows_half: bool = cx.option("allow-bf16-and-f16-type-legalization")?;
    let allows_unknown: bool = cx.option("allow-unknown-channels")?;
    let first =
        RuleSet::new().with(simple::RULES).with(batch_norm::RULES).with(strided_slice::RULES);
    apply_greedily(cx, function, &first, Greedy::BOTTOM_UP);
    apply_greedily(
        cx,
        function,
        &convolution::add_rules(first, allows_half, allows_unknown),
        Greedy::BOTTOM_UP,
    );
    Ok(())
}
