//! The binary under the names `flatbuffer_translate` and `flatbuffer_to_string`.

use super::{DENSE, Scratch, assert_contains, failure, output, trials};

trials![
    a_module_goes_to_a_file_and_back,
    other_inputs_are_refused,
    control_edges_and_blobs_survive,
    unknown_ops_become_custom_ones_on_request,
    a_labelled_lstm_is_fused_on_request,
    stablehlo_ops_and_locations_survive,
    tf_ops_become_stablehlo_builtins
];

const TWICE: &str = r#"
func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
  %a = "tfl.pseudo_const"() {value = dense<[3, 4]> : tensor<2xi32>} : () -> tensor<2xi32> loc("k")
  %b = "tfl.pseudo_const"() {value = dense<[3, 4]> : tensor<2xi32>} : () -> tensor<2xi32> loc("k")
  %0 = tfl.mul %x, %a {fused_activation_function = "RELU"} : tensor<2xi32>
  %1 = tfl.sub %0, %b {fused_activation_function = "NONE"} : tensor<2xi32>
  return %1 : tensor<2xi32>
}"#;

fn a_module_goes_to_a_file_and_back() {
    let scratch = Scratch::new("flatbuffer-tools");
    let (source, file) = (scratch.write("a.mlir", TWICE), scratch.path("a.tflite"));
    for (flag, copies) in [("", 1), ("-disable-buffer-deduping", 2), ("-use-buffer-offset", 0)] {
        let flags = format!("-mlir-to-tflite-flatbuffer {flag} -o {file}");
        assert_eq!(
            scratch.run_as("flatbuffer_translate", &flags, &source),
            (Some(0), String::new())
        );
        let (_, listing) = scratch.run_as("flatbuffer_to_string", "", &file);
        assert_contains(
            &listing,
            &["name: \"k1\"", "builtin_code: MUL", "fused_activation_function: RELU"],
        );
        assert_eq!(listing.matches("data: [ 3, 0, 0, 0, 4, 0, 0, 0 ]").count(), copies);
        let (_, text) = scratch.run_as("flatbuffer_translate", "-tflite-flatbuffer-to-mlir", &file);
        assert_eq!(text.matches("dense<[3, 4]>").count(), 2);
    }
}

fn other_inputs_are_refused() {
    let scratch = Scratch::new("flatbuffer-refusal");
    let (code, message) =
        scratch.run_as("flatbuffer_to_string", "", &scratch.write("a.mlir", TWICE));
    assert_eq!(code, Some(1));
    assert_contains(&message, &["a.mlir", "not a .tflite file"]);
}

const ORDERED: &str = r#"
func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
  %k = "tfl.pseudo_const"() {value = dense_resource<pair> : tensor<2xi32>} : () -> tensor<2xi32>
  %0, %first = tfl.control_node controls "tfl.abs"(%x) : (tensor<2xi32>) -> tensor<2xi32>
  %1, %second = tfl.control_node(%first) controls "tfl.neg"(%k) : (tensor<2xi32>) -> tensor<2xi32>
  return %1 : tensor<2xi32>
}
{-# dialect_resources: { builtin: { pair: "0x040000000500000006000000" } } #-}"#;

fn control_edges_and_blobs_survive() {
    let scratch = Scratch::new("flatbuffer-edges");
    let (source, file) = (scratch.write("a.mlir", ORDERED), scratch.path("a.tflite"));
    let flags = format!("-mlir-to-tflite-flatbuffer -o {file}");
    assert_eq!(scratch.run_as("flatbuffer_translate", &flags, &source), (Some(0), String::new()));
    let (_, text) = scratch.run_as("flatbuffer_translate", "-tflite-flatbuffer-to-mlir", &file);
    assert_contains(&text, &["dense<[5, 6]>", "tfl.control_node(%control) controls \"tfl.neg\""]);
}

const UNKNOWN: &str = r#"
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "y" op: "Blur" input: "x" attr { key: "r" value { i: 3 } } }"#;

fn unknown_ops_become_custom_ones_on_request() {
    let scratch = Scratch::new("custom-ops");
    let (source, file) = (scratch.write("a.pbtxt", UNKNOWN), scratch.path("a.tflite"));
    assert_contains(&failure(1, &["convert", &source, "-o", &file]), &["Blur"]);
    output(&["convert", &source, "--allow-custom", "-o", &file]);
    let (_, listing) = scratch.run_as("flatbuffer_to_string", "", &file);
    let map_of_r_to_3 = "custom_options: [ 114, 0, 1, 3, 1, 1, 1, 3, 4, 2, 36, 1 ]";
    assert_contains(&listing, &["custom_code: \"Blur\"", map_of_r_to_3]);
}

fn a_labelled_lstm_is_fused_on_request() {
    let scratch = Scratch::new("fused-lstm");
    let file = scratch.path("a.tflite");
    output(&["convert", "tests/models/labelled_lstm.mlir", "--fused-lstm", "-o", &file]);
    let (_, listing) = scratch.run_as("flatbuffer_to_string", "", &file);
    assert_eq!(listing.matches("is_variable: true").count(), 2);
    assert!(listing.contains("UNIDIRECTIONAL_SEQUENCE_LSTM") && !listing.contains("cell_clip"));
    assert_contains(&failure(1, &["convert", DENSE, "--fused-lstm", "-o", &file]), &["no layer"]);
}

fn stablehlo_ops_and_locations_survive() {
    let scratch = Scratch::new("stablehlo-builtins");
    let (first, second) = (scratch.path("a.tflite"), scratch.path("b.tflite"));
    let flags = format!("-mlir-to-tflite-flatbuffer -serialize-debug-metadata -o {first}");
    let source = "tests/models/stablehlo_builtins.mlir";
    assert_eq!(scratch.run_as("flatbuffer_translate", &flags, source), (Some(0), String::new()));
    output(&["convert", &first, "-o", &second]);
    let flags = "-tflite-flatbuffer-to-mlir -mlir-print-debuginfo -mlir-print-local-scope";
    let (_, text) = scratch.run_as("flatbuffer_translate", flags, &second);
    assert_contains(
        &text,
        &[
            "{axis = 1 : i64, scales = dense<[5.000000e-01, 2.000000e+00]> : tensor<2xf32>}, decomposition = @double}",
            "window_dimensions = array<i64: 2>",
            "stablehlo.maximum %arg1, %arg2",
            r#""doubled"("model.py":7:3)"#,
        ],
    );
}

const SIGMOID: &str = r#"
func.func @squash(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "tf.Sigmoid"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}"#;

fn tf_ops_become_stablehlo_builtins() {
    let scratch = Scratch::new("to-stablehlo-builtins");
    let (source, file) = (scratch.write("a.mlir", SIGMOID), scratch.path("a.tflite"));
    assert_contains(
        &scratch.run_as("odml_to_stablehlo", "", &source).1,
        &["@main", "stablehlo.logistic"],
    );
    let flags = format!("-input-mlir -enable-stablehlo-conversion -o {file}");
    assert_eq!(scratch.run_as("tf_tfl_translate", &flags, &source), (Some(0), String::new()));
    assert_contains(&scratch.run_as("flatbuffer_to_string", "", &file).1, &["STABLEHLO_LOGISTIC"]);
}
