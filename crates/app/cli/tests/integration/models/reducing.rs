//! `reduce`, with tests that need a Unix shell.

use super::*;

trials![each_format_shrinks_to_the_op_at_fault, constants_become_small, a_test_must_fail_at_first];

const BINARY: &str = env!("CARGO_BIN_EXE_tfmill");

/// A test that fails on the models that have such an op.
fn rejecting(kind: &str) -> String {
    format!("! '{BINARY}' inspect {{}} | grep -i '{kind}'")
}

fn each_format_shrinks_to_the_op_at_fault() {
    let scratch = Scratch::new("reduce_formats");
    let (lite, graph) = (scratch.path("model.tflite"), scratch.path("model.pb"));
    for file in [&lite, &graph] {
        output(&["convert", EXAMPLE, "-o", file]);
    }
    for (model, name) in
        [(EXAMPLE, "small"), (&lite, "small.tflite"), (&graph, "small.pb"), (EXAMPLE, "small.mlir")]
    {
        let said = remarks(&[
            "reduce",
            model,
            "--test",
            &rejecting(" \\(tfl.\\)*max_*pool"),
            "-o",
            &scratch.path(name),
        ]);
        assert_contains(&said, &[": 1 of "]);
        let left = output(&["inspect", &scratch.path(name)]).to_lowercase();
        assert!(
            left.contains("pool") && !left.contains("conv") && !left.contains("softmax"),
            "{left}"
        );
    }
}

fn constants_become_small() {
    let scratch = Scratch::new("reduce_constants");
    let model = scratch.write(
        "model.mlir",
        r#"func.func @main(%x: tensor<1x300xf32>) -> tensor<1x200xf32> {
          %w = "tf.Const"() {value = dense<0.5> : tensor<300x200xf32>} : () -> tensor<300x200xf32>
          %0 = "tf.MatMul"(%x, %w) : (tensor<1x300xf32>, tensor<300x200xf32>) -> tensor<1x200xf32>
          %1 = "tf.Relu"(%0) : (tensor<1x200xf32>) -> tensor<1x200xf32>
          return %1 : tensor<1x200xf32>
        }"#,
    );
    let result = scratch.path("small.mlir");
    output(&[
        "reduce",
        &model,
        "--test",
        &rejecting("MatMul"),
        "--message",
        "MatMul",
        "-o",
        &result,
    ]);
    assert_contains(
        &fs::read_to_string(result).unwrap(),
        &["dense<5.000000e-01> : tensor<2x2xf32>"],
    );
}

fn a_test_must_fail_at_first() {
    let result = Scratch::new("reduce_passing").path("small.mlir");
    assert_contains(
        &failure(1, &["reduce", LAYERS, "--test", "true", "-o", &result]),
        &["the test passes"],
    );
    assert_contains(
        &failure(1, &["reduce", LAYERS, "--test", "./missing", "-o", &result]),
        &["cannot run"],
    );
    assert!(!Path::new(&result).exists());
}
