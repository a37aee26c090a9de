//! What the TensorFlow and StableHLO quantizers make computes nearly what the float model does.

use std::path::Path;

use tfmill::{Array, Arrays, Model, RunOptions, Selection};

/// A few steps of the last range of the model, which are about 0.016 each.
const TOLERANCE: f32 = 0.05;

const TO_XLA_OPS: &str = "inline,tf-shape-inference,canonicalize,\
    quant-replace-cast-hacks-with-tf-xla-ops,quant-optimize,xla-legalize-tf,hlo-legalize-to-stablehlo";

/// The result for seeded inputs in the range that the model states, and the text of the model.
fn run_after(passes: &str) -> (Vec<f32>, String) {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/models/measured_layers.mlir");
    let mut model = Model::load(&path, &Selection::default()).unwrap();
    model.run_passes(passes).unwrap();
    let text = model.to_mlir().unwrap();
    let values: Vec<f32> = (0..18u8).map(|index| f32::from(index * 7 % 17) / 4.0 - 1.0).collect();
    let inputs =
        Arrays::from_iter([("input_0".to_owned(), Array::new(&[1, 3, 3, 2], values).unwrap())]);
    let (_, result) =
        tfmill::run(model, &inputs, &RunOptions::default()).unwrap().into_iter().next().unwrap();
    (result.to_vec().unwrap(), text)
}

fn assert_close_to_float(passes: &str) -> Vec<f32> {
    // With no calls of composites, this pass only drops the ranges.
    let (expected, _) = run_after("quant-prepare-quantize-drq");
    let (actual, text) = run_after(passes);
    assert!(text.contains("xi8>"), "nothing is quantized by {passes}");
    let errors = expected.iter().zip(&actual).map(|(a, b)| (a - b).abs());
    let worst = errors.fold(0.0, f32::max);
    assert!(actual.len() == expected.len() && worst < TOLERANCE, "{passes} is off by {worst}");
    actual
}

fn with_library(lift: &str, options: &str) -> String {
    format!(
        "quant-lift-quantizable-spots-as-functions{lift},quant-insert-quantized-functions{{{options}}},\
         quant-quantize-composite-functions{{{options} enable-per-channel-quantization=true}},symbol-dce"
    )
}

#[test]
fn static_ranges_stay_close_and_xla_ops_change_nothing() {
    for op_set in ["target-opset=TF", "target-opset=XLA"] {
        let passes = with_library(&format!("{{{op_set}}}"), op_set);
        let widened = assert_close_to_float(&passes);
        assert_eq!(widened, assert_close_to_float(&format!("{passes},{TO_XLA_OPS}")));
    }
}

#[test]
fn quantized_weights_stay_close() {
    assert_close_to_float(&with_library("-drq", "quantization-method=drq"));
    assert_close_to_float(&with_library(
        "-drq",
        "quantization-method=weight_only target-opset=XLA",
    ));
}

/// The range after the model's `Relu6` reaches below zero, so the activation must stay.
#[test]
fn stablehlo_stays_close() {
    assert_close_to_float(
        "stablehlo-test-tf-to-stablehlo,\
         stablehlo-test-lift-quantizable-spots-as-functions-with-quantization-specs\
         {quantization-specs=static-range-ptq},stablehlo-test-post-calibration-component",
    );
}
