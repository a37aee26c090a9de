//! Converting to and from `.tflite`.

use super::*;

trials![the_example_becomes_a_tflite_file, unsupported_ops_are_reported_at_once];

fn the_example_becomes_a_tflite_file() {
    let scratch = Scratch::new("tflite_example");
    let [first, second] = ["first.tflite", "second.tflite"].map(|name| {
        output(&["convert", EXAMPLE, "-o", &scratch.path(name)]);
        fs::read(scratch.path(name)).unwrap()
    });
    assert_eq!(&first[4..8], b"TFL3");
    assert_eq!(first, second);
    assert_contains(&String::from_utf8_lossy(&first), &["serving_default", "probabilities"]);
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
}
