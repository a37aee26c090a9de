//! The stages of the quantizer, as lists of passes.

use tfmill_ir::Result;
use tfmill_rewrite::{Pass, PassContext, PassOption};

use super::prepare::PER_CHANNEL;

pub const PRE_CALIBRATION: Pass = Pass::pipeline(
    "stablehlo-test-pre-calibration-component",
    "Lifts quantizable spots, and measures the values around them.",
    |_| {
        let passes = [
            "stablehlo-process-nchw-tensor",
            "func.func(tf-stablehlo-remove-sharding-custom-call,cse)",
            "stablehlo-test-lift-quantizable-spots-as-functions-with-quantization-specs\
             {quantization-specs=static-range-ptq}",
            "func.func(quant-insert-custom-aggregation-ops)",
        ];
        Ok(passes.join(","))
    },
);

pub const COMPOSITES: Pass = Pass::pipeline(
    "tf-stablehlo-quantize-composite-functions",
    "Quantizes the composites whose ranges are known.",
    composites,
)
.options(&[
    PER_CHANNEL,
    PassOption::new("merge-fusion-with-dequantize", "false", "Let the last functions give floats."),
]);

pub const POST_CALIBRATION: Pass = Pass::pipeline(
    "stablehlo-test-post-calibration-component",
    "Quantizes a calibrated model, and inlines its composites.",
    post_calibration,
)
.options(&[PassOption::new("unpack-quantized-types", "true", "Compute on plain integers.")]);

fn composites(cx: &PassContext<'_>) -> Result<String> {
    let is_per_channel: bool = cx.option(PER_CHANNEL.name)?;
    let prepare = format!("tf-stablehlo-prepare-quantize{{{}={is_per_channel}}}", PER_CHANNEL.name);
    let mut passes = vec![
        "tf-stablehlo-insert-weight-param",
        &prepare,
        "tf-stablehlo-quantize",
        "func.func(tf-stablehlo-post-quantize)",
        "tf-stablehlo-xla-call-module-to-call",
    ];
    if cx.option("merge-fusion-with-dequantize")? {
        passes.push("tf-stablehlo-merge-fusion-with-dequantize");
    }
    Ok(passes.join(","))
}

fn post_calibration(cx: &PassContext<'_>) -> Result<String> {
    let mut passes = vec![
        "func.func(quant-convert-tf-custom-aggregator-op-to-quant-stats)",
        "tf-stablehlo-quantize-composite-functions",
        "inline",
    ];
    if cx.option("unpack-quantized-types")? {
        passes.push("func.func(stablehlo-legalize-quant-to-math),canonicalize");
    }
    Ok(passes.join(","))
}
