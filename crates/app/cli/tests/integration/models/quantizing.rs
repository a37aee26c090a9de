//! `convert --quantize`. The Python tests run such files in LiteRT.

use super::*;

trials![
    integers_need_samples,
    integer_models_stay_close,
    a_kept_layer_stays_in_float,
    stablehlo_and_saved_models_multiply_integers,
    weights_shrink_and_small_rows_keep_their_digits,
];

fn integers_need_samples() {
    let path = Scratch::new("quantize_advice").path("model.tflite");
    let message = failure(1, &["convert", EXAMPLE, "-o", &path, "--quantize", "int8"]);
    assert_contains(&message, &["numpy.savez", "`image`: float32[?, 8, 8, 3]"]);
    failure(2, &["convert", EXAMPLE, "-o", &path, "--quantize", "dynamic", "--integer-only"]);
}

fn integer_models_stay_close() {
    let scratch = Scratch::new("quantize_integers");
    let (file, data) =
        (scratch.path("model.tflite"), scratch.arrays("data.npz", "image", &[8, 1, 8, 8, 3]));
    for (scheme, ends) in [("int8", "int8"), ("int8", "uint8"), ("int16", "int16")] {
        let flags = [
            "--quantize",
            scheme,
            "--io-type",
            ends,
            "--integer-only",
            "--verify",
            "--tolerance",
            "0.02",
        ];
        let said = remarks(
            &[&["convert", EXAMPLE, "-o", &file, "--calibration", &data], &flags[..]].concat(),
        );
        assert_contains(
            &said,
            &["every op computes in integers", "on the first sample", "verified"],
        );
        assert_eq!(json(&["inspect", &file])["signatures"][0]["inputs"][0]["dtype"], ends);
        assert!(!output(&["opt", &file]).contains("xf32>"));
    }
}

fn stablehlo_and_saved_models_multiply_integers() {
    let scratch = Scratch::new("quantize_stablehlo");
    let data = scratch.arrays("data.npz", "image", &[8, 1, 8, 8, 3]);
    for target in ["stablehlo", "saved-model"] {
        let flags =
            ["--quantize", "int8", "--calibration", &data, "--verify", "--tolerance", "0.01"];
        let said = remarks(
            &[&["convert", EXAMPLE, "--to", target, "-o", &scratch.path(target)], &flags[..]]
                .concat(),
        );
        assert_contains(&said, &["verified on 4 calls: relative RMS error"]);
    }
    let text = fs::read_to_string(scratch.path("stablehlo")).unwrap();
    assert_contains(
        &text,
        &["tensor<3x3x3x4xi8>) -> tensor<?x8x8x4xi32>", "tensor<4x3xi8>) -> tensor<?x3xi32>"],
    );
    assert!(!text.contains("mill."));
}

fn a_kept_layer_stays_in_float() {
    let scratch = Scratch::new("quantize_kept");
    let (file, data) =
        (scratch.path("model.tflite"), scratch.arrays("data.npz", "image", &[8, 1, 8, 8, 3]));
    let flags = [
        "convert",
        EXAMPLE,
        "-o",
        &file,
        "--quantize",
        "int8",
        "--calibration",
        &data,
        "--keep-float",
        "conv",
    ];
    assert_contains(&remarks(&flags), &["1 tfl.conv_2d", "--keep-float names it"]);
    assert_contains(&failure(1, &[&flags[..], &["--integer-only"]].concat()), &["tfl.conv_2d"]);
}

fn weights_shrink_and_small_rows_keep_their_digits() {
    let scratch = Scratch::new("quantize_weights");
    let mut numbers = scattered(64 * 128);
    numbers[0] = 500.0;
    let table = Vec::from_iter(numbers.chunks(128).map(|row| format!("{row:.4?}"))).join(", ");
    let model = scratch.write(
        "model.mlir",
        format!(
            r#"func.func @main(%ids: tensor<2xi32>) -> tensor<2x128xf32> {{
          %table = "tf.Const"() {{value = dense<[{table}]> : tensor<64x128xf32>}} : () -> tensor<64x128xf32>
          %rows = "tf.Gather"(%table, %ids) : (tensor<64x128xf32>, tensor<2xi32>) -> tensor<2x128xf32>
          return %rows : tensor<2x128xf32>
        }}"#
        ),
    );
    let (file, ids) = (scratch.path("model.tflite"), scratch.path("ids.npz"));
    Arrays::from_iter([("input_0".to_owned(), Array::new(&[2], vec![5, 9]).unwrap())])
        .save(&ids)
        .unwrap();
    for (scheme, most_bytes) in [("float16", 18_000), ("dynamic", 10_500)] {
        output(&["convert", &model, "-o", &file, "--quantize", scheme]);
        assert!(fs::metadata(&file).unwrap().len() < most_bytes, "{scheme}");
        output(&["verify", &model, &file, "--inputs", &ids, "--tolerance", "0.005"]);
    }
}
