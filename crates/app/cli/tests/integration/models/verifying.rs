//! `run` and `verify`.

use super::*;

trials![
    a_loop_and_a_branch_run,
    wrong_arrays_are_explained,
    right_conversions_are_verified,
    planted_faults_are_traced_to_their_layers,
    state_between_calls_is_noticed,
];

/// The report of a verification that must find a mismatch.
fn mismatch(source: &str, converted: &str) -> serde_json::Value {
    let done = tfmill().args(["verify", source, converted, "--json"]).output().unwrap();
    assert_eq!(done.status.code(), Some(1));
    serde_json::from_slice(&done.stdout).unwrap()
}

fn a_loop_and_a_branch_run() {
    let scratch = Scratch::new("run_control_flow");
    let (inputs, outputs) = (scratch.path("in.npz"), scratch.path("out.npz"));
    let arrays = [("x", Array::new(&[2], vec![1f32, 2.0])), ("steps", Array::new(&[], vec![3]))];
    Arrays::from_iter(arrays.map(|(name, x)| (name.to_owned(), x.unwrap()))).save(&inputs).unwrap();
    output(&["run", "tests/models/control_flow", "--inputs", &inputs, "-o", &outputs]);
    let found = Arrays::load(&outputs)
        .unwrap()
        .into_iter()
        .map(|(name, x)| (name, x.to_vec::<f32>().unwrap()));
    assert_eq!(
        Vec::from_iter(found),
        [("x_sum".into(), vec![9.0, 17.0]), ("y".into(), vec![-8.0, -16.0])]
    );
}

fn wrong_arrays_are_explained() {
    let scratch = Scratch::new("run_wrong_arrays");
    let run = |inputs: String| {
        failure(1, &["run", EXAMPLE, "--inputs", &inputs, "-o", &scratch.path("out.npz")])
    };
    assert_contains(
        &run(scratch.arrays("a.npz", "picture", &[1, 8, 8, 3])),
        &["no input `picture`", "`image`"],
    );
    assert_contains(
        &run(scratch.arrays("b.npz", "image", &[8, 8, 3])),
        &["b.npz", "float32[?, 8, 8, 3]"],
    );
}

fn right_conversions_are_verified() {
    let scratch = Scratch::new("verify_right");
    for (model, name) in [
        (EXAMPLE, "a.tflite"),
        (EXAMPLE, "b.pb"),
        ("tests/models/control_flow", "c.tflite"),
        (LAYERS, "d.tflite"),
    ] {
        assert_contains(
            &remarks(&["convert", model, "-o", &scratch.path(name), "--verify"]),
            &["verified on"],
        );
    }
}

fn planted_faults_are_traced_to_their_layers() {
    let scratch = Scratch::new("verify_planted");
    let changed_weight = ("0.75", "0.85", "dense");
    let swapped_axis = ("dense<0>", "dense<1>", "totals");
    let dropped_op = ("\"tf.Exp\"(%squashed)", "\"tf.Exp\"(%totals)", "squashed");
    for (right, wrong, layer) in [changed_weight, swapped_axis, dropped_op] {
        let report = mismatch(LAYERS, &scratch.layers_with(right, wrong));
        assert_eq!(report["first_difference"]["name"], layer);
    }
}

fn state_between_calls_is_noticed() {
    let scratch = Scratch::new("verify_state");
    let text = |kept: &str| {
        format!(
            r#"module attributes {{tf_saved_model.semantics}} {{
          "tf_saved_model.global_tensor"() {{is_mutable, sym_name = "state", type = tensor<2xf32>, value = dense<0.5> : tensor<2xf32>}} : () -> ()
          func.func @f(%x: tensor<2xf32> {{tf_saved_model.index_path = ["x"]}}, %v: tensor<!tf_type.resource<tensor<2xf32>>> {{tf_saved_model.bound_input = @state}})
              -> (tensor<2xf32> {{tf_saved_model.index_path = ["y"]}}) attributes {{tf_saved_model.exported_names = ["serving_default"]}} {{
            %old = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<2xf32>
            %new = "tf.AddV2"(%x, %old) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32> loc("cell")
            "tf.AssignVariableOp"(%v, {kept}) : (tensor<!tf_type.resource<tensor<2xf32>>>, tensor<2xf32>) -> ()
            %y = "tf.Tanh"(%new) : (tensor<2xf32>) -> tensor<2xf32> loc("output")
            return %y : tensor<2xf32>
          }}
        }}"#
        )
    };
    let file = scratch.path("stateful.tflite");
    output(&["convert", &scratch.write("stateful.mlir", text("%new")), "-o", &file]);
    let report = mismatch(&scratch.write("afresh.mlir", text("%old")), &file);
    assert_eq!([&report["checks"][0]["ok"], &report["checks"][1]["ok"]], [true, false]);
    assert_eq!(report["first_difference"]["name"], "cell");
}
