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
    for gone in ["Variable", "VarHandle", "Call", "Identity"] {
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
    let cases: [(&str, &[&str], &str); 6] = [
        ("control_flow", &["--signature", "tick"], "the variable `count`"),
        ("v1_state", &["--signature", "add"], "the variable `total`"),
        ("v1_state", &["--signature", "price"], "the table `prices`"),
        ("sharded", &[], "`embed`, `spell`"),
        ("no_signature", &[], "no signature"),
        ("v1_loop.pb", &[], "TensorFlow 1 control flow"),
    ];
    for (model, flags, cause) in cases {
        let model = format!("tests/models/{model}");
        let arguments = [&["convert", &model, "--to", "graphdef", "-o", "-"], flags].concat();
        assert_contains(&failure(1, &arguments), &[&model, cause]);
    }
}
