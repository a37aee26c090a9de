//! The `graphdef` target.

use std::fs;

use super::{DENSE, EXAMPLE, Scratch, assert_contains, failure, output, trials};

trials![
    a_frozen_graph_has_named_ends_and_no_variables,
    a_gathered_variable_becomes_a_constant,
    a_bare_graph_loses_devices_and_dead_nodes,
    control_flow_keeps_its_functions,
    going_through_mlir_gives_the_same_graph,
    what_cannot_be_frozen_is_named,
    folding_does_not_make_a_file_grow,
    a_v1_loop_gets_its_shapes_only_if_it_keeps_them,
    a_saved_model_is_cut_at_inner_nodes,
];

/// Freezes a model, and gives the result as MLIR.
fn frozen(test: &str, arguments: &[&str]) -> String {
    let graph = Scratch::new(test).path("frozen.pb");
    output(&[&["convert", "-o", &graph], arguments].concat());
    output(&["opt", &graph])
}

fn a_frozen_graph_has_named_ends_and_no_variables() {
    let module = frozen("named_ends", &[EXAMPLE, "--input", "image=2x8x8x3"]);
    let ends = r#"inputs = "image", outputs = "probabilities""#;
    assert_contains(&module, &[ends, "%arg0: tensor<2x8x8x3xf32>", "tf.Conv2D"]);
    for gone in ["Variable", "VarHandle", "Call", "Identity", "BatchNorm"] {
        assert!(!module.contains(gone), "{gone} is in:\n{module}");
    }
}

fn a_gathered_variable_becomes_a_constant() {
    let module = frozen("gather", &["tests/models/sharded", "--signature", "spell"]);
    assert_contains(&module, &["tf.GatherV2", r#"dense<["zero", "one", ""]>"#]);
}

fn a_bare_graph_loses_devices_and_dead_nodes() {
    let graph = Scratch::new("bare_graph").path("frozen.pbtxt");
    output(&["convert", DENSE, "-o", &graph]);
    let text = fs::read_to_string(&graph).unwrap();
    let names = Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("  name: ")));
    assert_eq!(names, ["\"features\"", "\"kernel\"", "\"product\"", "\"scores\""]);
    assert!(!text.contains("device") && !text.contains("_class"));
    let kernel = "dense<[[1.000000e+00, -2.000000e+00], [3.000000e+00, 3.000000e+00]]>";
    assert_contains(&output(&["opt", &graph]), &[kernel]);
}

fn control_flow_keeps_its_functions() {
    let module = frozen("control_flow", &["tests/models/control_flow"]);
    assert_contains(&module, &[r#"inputs = "steps,x""#, "tf.While", "tf.If", "tf.Split"]);
}

fn going_through_mlir_gives_the_same_graph() {
    let scratch = Scratch::new("through_mlir");
    let [text, direct, indirect] = ["model.mlir", "a.pb", "b.pb"].map(|name| scratch.path(name));
    for model in [EXAMPLE, DENSE, "tests/models/v1_state", "tests/models/control_flow"] {
        output(&["convert", model, "-o", &direct]);
        output(&["convert", model, "-o", &text]);
        output(&["convert", &text, "-o", &indirect]);
        assert!(fs::read(&direct).unwrap() == fs::read(&indirect).unwrap(), "{model}");
    }
}

fn what_cannot_be_frozen_is_named() {
    let cases: [(&str, &[&str], &str); 5] = [
        ("control_flow", &["--signature", "tick"], "the variable `count`"),
        ("v1_state", &["--signature", "add"], "the variable `total`"),
        ("v1_state", &["--signature", "price"], "the table `prices`"),
        ("sharded", &[], "`embed`, `spell`"),
        ("no_signature", &[], "no signature"),
    ];
    for (model, flags, cause) in cases {
        let model = format!("tests/models/{model}");
        let arguments = [&["convert", &model, "--to", "graphdef", "-o", "-"], flags].concat();
        assert_contains(&failure(1, &arguments), &[&model, cause]);
    }
}

fn a_v1_loop_gets_its_shapes_only_if_it_keeps_them() {
    let scratch = Scratch::new("v1_loop_shapes");
    let model = output(&["opt", "tests/models/v1_loop.pb", "--input", "x=1"]);
    let stated_shape = |text: &str| {
        let graph = scratch.path("frozen.pb");
        output(&["convert", &scratch.write("loop.mlir", text), "-o", &graph]);
        let module = output(&["opt", &graph]);
        module
            .lines()
            .find(|line| line.contains("tf.While"))
            .unwrap()
            .rsplit("-> ")
            .next()
            .unwrap()
            .to_owned()
    };
    assert_eq!(stated_shape(&model), "tensor<1xi32>");
    // Adding a vector makes the variable grow.
    let growing = model.replace(
        "dense<3> : tensor<i32>}> {device = \"\"} : () -> tensor<i32>",
        "dense<[3, 4]> : tensor<2xi32>}> : () -> tensor<*xi32>",
    );
    let growing = growing.replace(
        "(tensor<*xi32>, tensor<i32>) -> tensor<*xi32>",
        "(tensor<*xi32>, tensor<*xi32>) -> tensor<*xi32>",
    );
    assert_eq!(stated_shape(&growing), "tensor<*xi32>");
}

fn a_saved_model_is_cut_at_inner_nodes() {
    let head = frozen("cut_head", &[EXAMPLE, "--output", "Relu"]);
    assert_contains(&head, &[r#"inputs = "image", outputs = "Relu""#, "tf.Conv2D"]);
    assert!(!head.contains("tf.MatMul"));
    let tail = frozen("cut_tail", &[EXAMPLE, "--input", "Relu"]);
    assert_contains(&tail, &[r#"inputs = "Relu", outputs = "probabilities""#, "tf.MatMul"]);
    assert!(!tail.contains("tf.Conv2D"));
    assert_contains(&failure(1, &["inspect", EXAMPLE, "--output", "Relu:2"]), &["no output 2"]);
}

/// Each step doubles a constant, which upstream's limit allows.
fn folding_does_not_make_a_file_grow() {
    const STEPS: usize = 18;
    let ty = |step: usize| format!("tensor<{}xf32>", 2 << step);
    let double = |step: usize| {
        let (old, new, next) = (ty(step), ty(step + 1), step + 1);
        format!(
            r#"%{next} = "tf.ConcatV2"(%{step}, %{step}, %axis) : ({old}, {old}, tensor<i32>) -> {new}"#
        )
    };
    let (steps, last) = (Vec::from_iter((0..STEPS).map(double)).join("\n"), ty(STEPS));
    let model = format!(
        r#"func.func @main() -> {last} {{
          %axis = "tf.Const"() {{value = dense<0> : tensor<i32>}} : () -> tensor<i32>
          %0 = "tf.Const"() {{value = dense<[1.0, 2.0]> : tensor<2xf32>}} : () -> tensor<2xf32>
          {steps}
          return %{STEPS} : {last}
        }}"#
    );
    let scratch = Scratch::new("frugal");
    let graph = scratch.path("frozen.pb");
    output(&["convert", &scratch.write("model.mlir", model), "-o", &graph]);
    // The first 64 KiB are folded, and the 2 MiB of the result are not.
    let size = fs::metadata(graph).unwrap().len();
    assert!((1 << 16..1 << 17).contains(&size), "{size}");
}
