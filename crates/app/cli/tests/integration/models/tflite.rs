//! Converting to and from `.tflite`.

use super::*;

trials![
    the_example_becomes_a_tflite_file,
    unsupported_ops_are_reported_at_once,
    a_tflite_file_survives_a_round_trip,
    the_scales_of_blocks_are_kept,
    scales_that_no_type_holds_are_not_ignored,
    metadata_that_numbers_tensors_is_refused,
    damaged_tflite_files_are_refused,
    an_old_runtime_is_respected,
    devices_are_chosen_and_keep_the_values,
];

fn the_example_becomes_a_tflite_file() {
    let scratch = Scratch::new("tflite_example");
    let [first, second] = ["first.tflite", "second.tflite"].map(|name| {
        output(&["convert", EXAMPLE, "-o", &scratch.path(name)]);
        fs::read(scratch.path(name)).unwrap()
    });
    assert_eq!(&first[4..8], b"TFL3");
    assert_eq!(first, second);

    // The batch norm, both biases and the activation are fused.
    let summary = output(&["inspect", &scratch.path("first.tflite")]);
    assert_contains(
        &summary,
        &["serving_default", "float32[?, 8, 8, 3]", "probabilities", "Ops: 5"],
    );
    assert_contains(&summary, &["conv_2d", "max_pool_2d", "mean", "fully_connected", "softmax"]);
}

fn unsupported_ops_are_reported_at_once() {
    let scratch = Scratch::new("tflite_unsupported");
    let model = scratch.write(
        "model.mlir",
        r#"func.func @main(%x: tensor<2x2xf32>) -> tensor<f32> {
          %0 = "tf.Cholesky"(%x) : (tensor<2x2xf32>) -> tensor<2x2xf32> loc("first")
          %1 = "tf.Cholesky"(%0) : (tensor<2x2xf32>) -> tensor<2x2xf32> loc("second")
          %2 = "tf.MatrixDeterminant"(%1) : (tensor<2x2xf32>) -> tensor<f32> loc("last")
          return %2 : tensor<f32>
        }"#,
    );
    let message = failure(1, &["convert", &model, "-o", &scratch.path("model.tflite")]);
    assert_contains(&message, &["3 ops", "2 x tf.Cholesky", "`first`", "1 x tf.MatrixDeterminant"]);
    assert!(!Path::new(&scratch.path("model.tflite")).exists());

    output(&["convert", &model, "--allow-flex", "-o", &scratch.path("model.tflite")]);
    assert_contains(&output(&["inspect", &scratch.path("model.tflite")]), &["2  FlexCholesky"]);
}

fn a_tflite_file_survives_a_round_trip() {
    let scratch = Scratch::new("tflite_round_trip");
    let [first, text, second] =
        ["first.tflite", "text.mlir", "second.tflite"].map(|name| scratch.path(name));
    for model in [EXAMPLE, "tests/models/control_flow"] {
        output(&["convert", model, "-o", &first]);
        output(&["convert", &first, "-o", &second]);
        assert_eq!(fs::read(&first).unwrap(), fs::read(&second).unwrap(), "{model}");
        output(&["convert", &first, "-o", &text]);
        output(&["convert", &text, "-o", &second]);
        assert_eq!(fs::read(&first).unwrap(), fs::read(&second).unwrap(), "{model}, through text");
    }
}

/// As it comes from a file: dequantized weights, whose tensor has these stored fields.
fn stored_weights(module_attrs: &str, fields: &str) -> String {
    format!(
        r#"module attributes {{tfl.schema_version = 3 : i32 {module_attrs}}} {{
          func.func @main() -> tensor<2x2xf32> {{
            %0 = "tfl.pseudo_const"() <{{value = dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>}}>
              {{tfl.stored_tensor = [{{{fields}}}]}} : () -> tensor<2x2xi8> loc("weights")
            %1 = "tfl.dequantize"(%0) : (tensor<2x2xi8>) -> tensor<2x2xf32>
            return %1 : tensor<2x2xf32>
          }}
        }}"#
    )
}

fn the_scales_of_blocks_are_kept() {
    let scratch = Scratch::new("tflite_blocks");
    let fields = r#"
        quantization = {details = {_table = "BlockwiseQuantization", scales = 7, zero_points = -1}},
        _scales = {data = dense<[0, 60, 0, 64]> : tensor<4xui8>,
                   tensor = {name = "of_blocks", shape = [2, 1], type = 1}}"#;
    let (first, second) = (scratch.path("first.tflite"), scratch.path("second.tflite"));
    output(&["convert", &scratch.write("model.mlir", stored_weights("", fields)), "-o", &first]);
    output(&["convert", &first, "-o", &second]);
    let text = output(&["convert", &second, "--to", "mlir", "-o", "-"]);
    assert_contains(&text, &["of_blocks", "dense<[0, 60, 0, 64]>", "zero_points = -1"]);
    let message = failure(1, &["run", &second, "-o", &scratch.path("results.npz")]);
    assert_contains(&message, &["`weights` is quantized in blocks"]);
}

fn scales_that_no_type_holds_are_not_ignored() {
    let scratch = Scratch::new("tflite_zero_scale");
    let fields = "quantization = {scale = [0.5 : f32, 0.0 : f32], zero_point = [0, 0]}";
    let model = scratch.write("model.mlir", stored_weights("", fields));
    let message = failure(1, &["run", &model, "-o", &scratch.path("results.npz")]);
    assert_contains(&message, &["`weights`", "invalid scale"]);
}

fn metadata_that_numbers_tensors_is_refused() {
    let scratch = Scratch::new("tflite_memory_plan");
    let module = stored_weights(r#", tfl.metadata = {OfflineMemoryAllocation = "plan"}"#, "");
    let (model, file) = (scratch.write("model.mlir", module), scratch.path("model.tflite"));
    assert_contains(&failure(1, &["convert", &model, "-o", &file]), &["OfflineMemoryAllocation"]);
}

fn damaged_tflite_files_are_refused() {
    let scratch = Scratch::new("tflite_damaged");
    output(&["convert", EXAMPLE, "-o", &scratch.path("whole.tflite")]);
    let whole = fs::read(scratch.path("whole.tflite")).unwrap();
    let cut = scratch.write("cut.tflite", &whole[..whole.len() - 9]);
    assert_contains(&failure(1, &["inspect", &cut]), &["cut.tflite", "damaged"]);

    for place in (8..whole.len()).step_by(37) {
        let mut bytes = whole.clone();
        bytes[place] ^= 0xA5;
        let path = scratch.write("changed.tflite", bytes);
        let result = tfmill().args(["convert", &path, "-o", &scratch.path("out.tflite")]).output();
        assert!(matches!(result.unwrap().status.code(), Some(0 | 1)), "byte {place}");
    }
}

fn an_old_runtime_is_respected() {
    let scratch = Scratch::new("tflite_runtime");
    let model = scratch.write(
        "model.mlir",
        r#"func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
          %0 = "tf.Atan2"(%x, %x) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
          return %0 : tensor<2xf32>
        }"#,
    );
    let path = scratch.path("model.tflite");
    output(&["convert", &model, "--runtime", "2.14", "-o", &path]);
    let message = failure(1, &["convert", &model, "--runtime", "2.4", "-o", &path]);
    assert_contains(&message, &["ATAN2", "2.4.0"]);
}

fn devices_are_chosen_and_keep_the_values() {
    let scratch = Scratch::new("tflite_devices");
    let file = scratch.path("divided.tflite");
    let flags = ["convert", EXAMPLE, "-o", &file, "--devices", "GPU,CPU", "--verify"];
    let done = crate::tfmill().args(flags).output().unwrap();
    assert!(done.status.success());
    assert_contains(&String::from_utf8_lossy(&done.stderr), &["5 ops on GPU", "verified"]);
    assert_contains(&String::from_utf8_lossy(&fs::read(file).unwrap()), &["tfmill_devices"]);
}
