//! Brings `tf` ops into the forms that have a counterpart in TensorFlow Lite.
//!
//! ```text
//! tf.Conv2D(x, w)                    =>  tfl.conv_2d(x, transpose(w), zeros)
//! tf.FusedBatchNormV3(x, ...)        =>  x * scale + offset
//! tf.MatMul(x, w)                    =>  tf.MatMul(x, transpose(w)) {transpose_b}
//! ```

mod batch_norm;
mod convolution;
mod indexing;
mod quantization;
mod simple;
mod strided_slice;

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Result, Type, Value};
use tfmill_rewrite::{Greedy, Pass, PassContext, PassOption, RuleSet, apply_greedily};

use crate::build::Build;
use crate::dilated_conv;

pub const PASS: Pass =
    Pass::on_functions("tfl-prepare-tf", "Prepares tf ops for legalization to tfl ops.", run)
        .options(&[
            PassOption::new(
                "allow-bf16-and-f16-type-legalization",
                "false",
                "Also converts convolutions in half precision.",
            ),
            PassOption::new(
                "use-fake-quant-num-bits",
                "false",
                "Keeps the number of steps that a model was trained with.",
            ),
            PassOption::new("keep-weight-ranges", "false", "Folds no fake quantization away."),
            PassOption::new(
                "identify-dilations",
                "true",
                "Also does what tfl-identify-dilated-conv does.",
            ),
            PassOption::new("infer-shapes", "false", "Gives all the new ops their shapes."),
            PassOption::new(
                "allow-unknown-channels",
                "false",
                "Also converts convolutions of an unknown number of channels.",
            ),
        ]);

#[derive(Clone, Copy)]
struct Options {
    allows_half: bool,
    allows_unknown_channels: bool,
    /// TensorFlow leaves some results unranked, for a later pass to refine.
    infers_shapes: bool,
}

impl Options {
    /// `x`, which was just made, with or without its shape.
    fn shaped(self, b: &Build<'_>, x: Value) -> Value {
        if !self.infers_shapes {
            b.edit(|ed| ed.set_type(x, Type::unranked(x.ty().element())));
        }
        x
    }
}

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let options = Options {
        allows_half: cx.option("allow-bf16-and-f16-type-legalization")?,
        allows_unknown_channels: cx.option("allow-unknown-channels")?,
        infers_shapes: cx.option("infer-shapes")?,
    };
    let tables = [simple::RULES, batch_norm::RULES, indexing::RULES, strided_slice::RULES];
    let first = (tables.into_iter().fold(RuleSet::new(), RuleSet::with)).with_closure(
        tf::MatMul,
        1,
        move |ed, op| simple::transpose_matmul(ed, op, options),
    );
    let first = quantization::add_rules(first, cx.option("use-fake-quant-num-bits")?);
    let first =
        first.with(if cx.option("identify-dilations")? { dilated_conv::RULES } else { &[] });
    if !cx.option::<bool>("keep-weight-ranges")? {
        quantization::fold_unwrapped(cx, function);
    }
    quantization::unwrap(cx, function);
    apply_greedily(cx, function, &first, Greedy::BOTTOM_UP);
    apply_greedily(cx, function, &convolution::add_rules(first, options), Greedy::BOTTOM_UP);
    Ok(())
}
