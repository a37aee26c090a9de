//! The `saved-model` target.

use std::fs;

use super::{DENSE, EXAMPLE, Scratch, assert_contains, failure, output, trials};

trials![
    a_saved_model_freezes_to_the_same_graph_as_its_source,
    saved_variables_and_tables_keep_their_values,
    a_bare_graph_gets_the_default_signature,
    saving_from_mlir_gives_the_same_files,
    assets_are_copied_from_inside_the_folder_only,
    only_a_model_or_an_empty_folder_is_replaced,
];

fn save(source: &str, folder: &str) {
    output(&["convert", source, "--to", "saved-model", "-o", folder]);
}

fn a_saved_model_freezes_to_the_same_graph_as_its_source() {
    let saved = Scratch::new("saved_and_frozen").path("model");
    save(EXAMPLE, &saved);
    let graph = format!("{saved}.pb");
    // As MLIR, which leaves out the names of inner nodes.
    let frozen = |model: &str| {
        output(&["convert", model, "-o", &graph]);
        output(&["opt", &graph])
    };
    assert_eq!(frozen(EXAMPLE), frozen(&saved));
}

fn saved_variables_and_tables_keep_their_values() {
    let saved = Scratch::new("saved_state").path("model");
    let cases: [(&str, &[&str]); 3] = [
        ("control_flow", &["@tick", "is_mutable", "value = dense<7>", "tf.AssignAddVariableOp"]),
        ("sharded", &["@embed", "@spell", r#"dense<["zero", "one", ""]>"#, "[60, 61, 62, 63]"]),
        ("v1_state", &["dense<41>", r#"dense<"tea">"#, "tf.LookupTableImportV2", "init_op"]),
    ];
    for (model, parts) in cases {
        save(&format!("tests/models/{model}"), &saved);
        assert_contains(&output(&["opt", &saved]), parts);
    }
}

fn a_bare_graph_gets_the_default_signature() {
    let saved = Scratch::new("saved_graph").path("model");
    save(DENSE, &saved);
    assert_contains(
        &output(&["inspect", &saved]),
        &["tagged serve", "serving_default", "features", "scores"],
    );
    assert!(!output(&["opt", &saved]).contains("GPU"));
}

fn saving_from_mlir_gives_the_same_files() {
    let scratch = Scratch::new("saved_through_mlir");
    let [text, direct, indirect] = ["model.mlir", "a", "b"].map(|name| scratch.path(name));
    for model in [EXAMPLE, "tests/models/v1_state", "tests/models/control_flow"] {
        save(model, &direct);
        output(&["convert", model, "-o", &text]);
        save(&text, &indirect);
        for file in ["saved_model.pb", "variables/variables.index"] {
            let read = |folder| fs::read(format!("{folder}/{file}")).unwrap();
            assert!(read(&direct) == read(&indirect), "{model}: {file}");
        }
    }
}

fn assets_are_copied_from_inside_the_folder_only() {
    const MODEL: &str = r#"module attributes {tf_saved_model.semantics} {
      "tf_saved_model.asset"() {sym_name = "words", filename = "assets/NAME"} : () -> ()
      func.func @read(%path: tensor<!tf_type.string> {tf_saved_model.bound_input = @words})
          -> (tensor<!tf_type.string> {tf_saved_model.index_path = ["text"]})
          attributes {tf_saved_model.exported_names = ["read"]} {
        %0 = "tf.ReadFile"(%path) : (tensor<!tf_type.string>) -> tensor<!tf_type.string>
        return %0 : tensor<!tf_type.string>
      }
    }"#;
    let scratch = Scratch::new("saved_assets");
    let saved = scratch.path("saved");
    scratch.write("in/assets/words.txt", "tea");
    scratch.write("outside.txt", "private");
    save(&scratch.write("in/model.mlir", MODEL.replace("NAME", "words.txt")), &saved);
    assert_contains(&output(&["opt", &saved]), &["assets/words.txt", "tf.ReadFile"]);

    for (name, cause) in [("../../outside.txt", "leaves"), ("absent.txt", "absent.txt")] {
        let model = scratch.write("in/model.mlir", MODEL.replace("NAME", name));
        assert_contains(
            &failure(1, &["convert", &model, "--to", "saved-model", "-o", &saved]),
            &[cause],
        );
    }
    assert_eq!(fs::read_to_string(format!("{saved}/assets/words.txt")).unwrap(), "tea");
}

fn only_a_model_or_an_empty_folder_is_replaced() {
    let scratch = Scratch::new("saved_over");
    let notes = scratch.write("folder/notes.txt", "mine");
    let refusals =
        [(&scratch.path("folder")[..], "not replaced"), (&notes, "a file"), ("-", "a folder")];
    for (target, cause) in refusals {
        assert_contains(
            &failure(1, &["convert", EXAMPLE, "--to", "saved-model", "-o", target]),
            &[cause],
        );
    }
    assert_eq!(fs::read_to_string(&notes).unwrap(), "mine");

    fs::remove_file(notes).unwrap();
    let folder = scratch.path("folder");
    save(EXAMPLE, &folder);
    save(&folder, &folder);
    assert_contains(&output(&["inspect", &folder]), &["probabilities"]);
}
