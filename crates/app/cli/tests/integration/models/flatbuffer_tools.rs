//! The binary under the names `flatbuffer_translate` and `flatbuffer_to_string`.

use super::{Scratch, assert_contains, trials};

trials![a_module_goes_to_a_file_and_back, other_inputs_are_refused];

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
