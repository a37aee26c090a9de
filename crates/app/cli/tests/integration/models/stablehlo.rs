//! StableHLO, in and out.

use super::*;

trials![
    text_and_artifacts_compute_what_the_source_does,
    an_artifact_converts_to_tflite,
    damaged_artifacts_are_refused,
    ops_without_a_stablehlo_form_are_named,
    stablehlo_ops_give_the_specified_values,
];

fn text_and_artifacts_compute_what_the_source_does() {
    let scratch = Scratch::new("stablehlo_out");
    for name in ["model.mlir", "model.mlirbc"] {
        let flags =
            ["convert", EXAMPLE, "--to", "stablehlo", "-o", &scratch.path(name), "--verify"];
        assert_contains(&remarks(&flags), &["verified on 2 calls"]);
    }
    let text = fs::read_to_string(scratch.path("model.mlir")).unwrap();
    assert_contains(
        &text,
        &["jax.uses_shape_polymorphism = true", "@main", "stablehlo.convolution"],
    );
    assert!(!text.contains("\"tf."));
}

fn an_artifact_converts_to_tflite() {
    let scratch = Scratch::new("stablehlo_in");
    let (artifact, file) = (scratch.path("model.mlirbc"), scratch.path("model.tflite"));
    output(&["convert", EXAMPLE, "--input", "image=2x8x8x3", "-o", &artifact]);
    output(&["convert", &artifact, "-o", &file]);
    assert_contains(
        &output(&["inspect", &file]),
        &["conv_2d", "max_pool_2d", "fully_connected", "softmax"],
    );
    output(&["verify", &artifact, &file]);
}

fn damaged_artifacts_are_refused() {
    let scratch = Scratch::new("stablehlo_damaged");
    output(&["convert", EXAMPLE, "-o", &scratch.path("whole.mlirbc")]);
    let whole = fs::read(scratch.path("whole.mlirbc")).unwrap();
    let cut = scratch.write("cut.mlirbc", &whole[..whole.len() / 2]);
    assert_contains(&failure(1, &["inspect", &cut]), &["cut.mlirbc", "StableHLO"]);
}

fn ops_without_a_stablehlo_form_are_named() {
    let scratch = Scratch::new("stablehlo_refused");
    let model = scratch.write(
        "model.mlir",
        r#"func.func @main(%x: tensor<4xi1>) -> tensor<?x1xi64> {
          %0 = "tf.Where"(%x) : (tensor<4xi1>) -> tensor<?x1xi64> loc("places")
          return %0 : tensor<?x1xi64>
        }"#,
    );
    let message = failure(1, &["convert", &model, "-o", &scratch.path("model.mlirbc")]);
    assert_contains(&message, &["tf.Where", "`places`"]);
}

fn stablehlo_ops_give_the_specified_values() {
    let results = Scratch::new("stablehlo_values").results("tests/models/stablehlo_values.mlir");
    let padded = vec![2., 0., 3., 0., 5., 0., 6., 0.];
    let gathered = vec![4., 5., 6., 1., 2., 3.];
    let scattered = vec![1., 2., 3., 9., 12., 15.];
    let pooled = vec![1., 3., 5., 4., 9., 11.];
    let sorted = vec![3., 2., 1., 6., 5., 4.];
    assert_eq!(results, [padded, gathered, scattered, pooled, sorted, vec![6., 120.]]);
}
