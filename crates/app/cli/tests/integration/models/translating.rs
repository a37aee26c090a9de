//! The binary under the name `tf-mlir-translate`.

use super::{DENSE, Scratch, assert_contains, trials};

trials![a_graph_goes_to_mlir_and_back, legacy_loops_are_upgraded, bad_ends_are_named];

fn translate(scratch: &Scratch, flags: &str, input: &str) -> (Option<i32>, String) {
    scratch.run_as("tf-mlir-translate", flags, input)
}

fn a_graph_goes_to_mlir_and_back() {
    let scratch = Scratch::new("translate");
    let flags =
        "-graphdef-to-mlir -tf-input-arrays=product --tf-input-shapes ?,2 -tf-output-arrays=scores";
    assert_contains(&translate(&scratch, flags, DENSE).1, &["tf.Const", "tf.Placeholder"]);
    let (_, pruned) = translate(&scratch, &format!("{flags} -tf-prune-unused-nodes"), DENSE);
    assert_contains(
        &pruned,
        &[r#"%arg0: tensor<?x2xf32> {tf.device = "/device:GPU:0"}"#, "tf.Relu"],
    );
    assert!(!pruned.contains("tf.Const"));

    let (_, graph) = translate(&scratch, "-mlir-to-graphdef", &scratch.write("a.mlir", pruned));
    assert_contains(
        &graph,
        &["name: \"product\"\n  op: \"_Arg\"", "name: \"scores\"\n  op: \"_Retval\""],
    );
    let (_, again) = translate(
        &scratch,
        "-graphdef-to-mlir -tf-graph-as-function",
        &scratch.write("a.pbtxt", graph),
    );
    assert_contains(&again, &["tensor<?x2xf32>", r#"inputs = "product", outputs = "scores""#]);
}

fn legacy_loops_are_upgraded() {
    let flags = "-graphdef-to-mlir -tf-upgrade-legacy -tf-output-arrays=y";
    let (_, module) = translate(&Scratch::new("translate_loop"), flags, "tests/models/v1_loop.pb");
    assert_contains(&module, &[r#"wraps "tf.While""#]);
    assert!(!module.contains("tf_executor.Merge"));
}

fn bad_ends_are_named() {
    let scratch = Scratch::new("translate_errors");
    let cases = [
        ("-tf-output-arrays=nothing", "Output nothing was not found"),
        ("-tf-output-arrays=scores:3", "Invalid output index 3"),
        ("-tf-input-arrays=features -tf-input-shapes=1:2", "doesn't match"),
        ("-tf-input-arrays=features -tf-input-data-types=DT_REAL", "DT_REAL"),
    ];
    for (flags, cause) in cases {
        let (code, message) = translate(&scratch, &format!("-graphdef-to-mlir {flags}"), DENSE);
        assert_eq!(code, Some(1), "{message}");
        assert_contains(&message, &[cause]);
    }
}
