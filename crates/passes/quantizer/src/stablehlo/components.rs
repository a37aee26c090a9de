//! The stages of the quantizer, as lists of passes.

use tfmill_dialect_standard::Function;
use tfmill_ir::{Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use super::prepare::PER_CHANNEL;

pub const FROM_TENSORFLOW: Pass = Pass::on_module(
    "stablehlo-test-tf-to-stablehlo",
    "Turns a TensorFlow function into a StableHLO @main whose spots can be lifted.",
    from_tensorflow,
);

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

pub const COMPOSITES: Pass = Pass::on_module(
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

fn run_passes(cx: &mut PassContext<'_>, module: Op, passes: &[&str]) -> Result {
    let pipeline = cx.parse_pipeline(module.name(), &passes.join(","))?;
    cx.run_pipeline(&pipeline, &[module])
}

fn from_tensorflow(cx: &mut PassContext<'_>, module: Op) -> Result {
    let entries: Vec<Function> = Function::all_in(module).filter(|f| f.is_public()).collect();
    if let ([entry], None) = (&entries[..], module.lookup_symbol(sym!("main"))) {
        let old = entry.name();
        cx.set_attr(entry.op(), sym!("sym_name"), sym!("main"));
        module
            .walk_post_order()
            .for_each(|op| cx.rename_symbol_refs(op, &|name| (name == old).then(|| sym!("main"))));
    }
    let passes = [
        "tf-shape-inference",
        "inline",
        "func.func(quant-prepare-lifting{target-opset=XLA})",
        "tf-stablehlo",
        "symbol-dce",
    ];
    run_passes(cx, module, &passes)
}

/// Not a pipeline, because what lies between these passes does not verify.
fn composites(cx: &mut PassContext<'_>, module: Op) -> Result {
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
    run_passes(cx, module, &passes)
}

fn post_calibration(cx: &PassContext<'_>) -> Result<String> {
    let mut passes = vec![
        "func.func(quant-convert-tf-custom-aggregator-op-to-quant-stats)",
        "tf-stablehlo-quantize-composite-functions",
        "inline",
    ];
    if cx.option("unpack-quantized-types")? {
        passes
            .push("mill-unpack-quantized-types,func.func(chlo-legalize-to-stablehlo),canonicalize");
    }
    Ok(passes.join(","))
}
