//! What a model looks like once it is read.

use serde_json::{Value, json};

use super::{DENSE, EXAMPLE, Scratch, assert_contains, failure, output, trials};

trials![
    slices_and_strings_come_from_the_shards,
    reference_variables_and_tables_keep_their_values,
    a_model_without_signatures_exports_its_functions,
    a_v1_loop_has_a_source_and_a_sink,
    a_graph_is_cut_at_the_named_tensors,
    mlir_output_reads_back_unchanged,
    a_graph_for_a_later_reader_is_refused,
    inspect_describes_a_saved_model,
    inspect_guesses_the_ends_of_a_graph,
];

fn slices_and_strings_come_from_the_shards() {
    let rows = (0..16).map(|row| format!("{:?}", Vec::from_iter(4 * row..4 * row + 4)));
    let table = format!("dense<[{}]>", Vec::from_iter(rows).join(", "));
    assert_contains(&output(&["opt", "tests/models/sharded"]), &[&table, r#"["zero", "one", ""]"#]);
}

fn reference_variables_and_tables_keep_their_values() {
    let module = output(&["opt", "tests/models/v1_state"]);
    let part = |number, value| {
        format!(
            r#""kernel/part_{number}", type = tensor<2x2xf32>, value = dense<{value}.000000e+00>"#
        )
    };
    assert_contains(&module, &[&part(0, 1), &part(1, 3)]);
    let restore = module.split("func.func").find(|text| text.contains("restore_op")).unwrap();
    let state =
        ["dense<41>", "tf.Assign", r#"dense<"tea">"#, "dense<12>", "tf.LookupTableImportV2"];
    assert_contains(restore, &state);
}

fn a_model_without_signatures_exports_its_functions() {
    let module = output(&["opt", "tests/models/no_signature"]);
    assert_contains(&module, &[r#"exported_names = ["apply"]"#, "dense<3.000000e+00>"]);
}

fn a_v1_loop_has_a_source_and_a_sink() {
    let module = output(&["opt", "tests/models/v1_loop.pb"]);
    let ops =
        ["NextIteration.Source", "Enter", "Merge", "LoopCond", "Switch", "NextIteration.Sink"];
    assert_contains(&module, &ops);
    assert_contains(&module, &[r#"inputs = "x", outputs = "y""#]);
}

fn a_graph_is_cut_at_the_named_tensors() {
    let module = output(&["opt", DENSE, "--input", "product=5x2", "--output", "scores"]);
    assert_contains(&module, &["@main(%arg0: tensor<5x2xf32>)", r#""tf.Relu"(%arg0)"#]);
    assert!(!module.contains("MatMul"));
}

fn mlir_output_reads_back_unchanged() {
    let text = Scratch::new("mlir_output").path("model.mlir");
    for model in [EXAMPLE, DENSE, "tests/models/v1_state", "tests/models/v1_loop.pb"] {
        output(&["convert", model, "-o", &text]);
        assert_eq!(output(&["opt", &text]), output(&["opt", model]));
    }
}

fn a_graph_for_a_later_reader_is_refused() {
    let scratch = Scratch::new("graph_versions");
    let graph = std::fs::read_to_string(crate::repository().join(DENSE)).unwrap();
    let nodes = graph.split("versions").next().unwrap();
    let with = |fields| scratch.write("graph.pbtxt", format!("{nodes} versions {{ {fields} }}"));
    output(&["inspect", &with("producer: 9000 min_consumer: 2474 bad_consumers: 7")]);
    assert_contains(&failure(1, &["inspect", &with("min_consumer: 9000")]), &["version 9000"]);
    assert_contains(&failure(1, &["inspect", &with("bad_consumers: 2474")]), &["rules out"]);
}

fn summary(model: &str) -> Value {
    serde_json::from_str(&output(&["inspect", model, "--json"])).unwrap()
}

fn inspect_describes_a_saved_model() {
    let summary = summary(EXAMPLE);
    let signature = json!({
        "name": "serving_default",
        "inputs": [{"name": "image", "dtype": "float32", "shape": [-1, 8, 8, 3]}],
        "outputs": [{"name": "probabilities", "dtype": "float32", "shape": [-1, 3]}],
    });
    assert_eq!(summary["signatures"], json!([signature]));
    assert_eq!(summary["ops"]["Conv2D"], 1);
    assert_eq!(summary["weights"][0]["name"], "conv/kernel");
    assert_eq!(summary["weights"][0]["bytes"], 3 * 3 * 3 * 4 * 4);
    assert_contains(&output(&["inspect", EXAMPLE]), &["float32[?, 8, 8, 3]", "variables: 7"]);
}

fn inspect_guesses_the_ends_of_a_graph() {
    let signature = &summary(DENSE)["signatures"][0];
    let tensor = |name| json!([{"name": name, "dtype": "float32", "shape": [-1, 2]}]);
    assert_eq!(signature["inputs"], tensor("features"));
    assert_eq!(signature["outputs"], tensor("scores"));
}
