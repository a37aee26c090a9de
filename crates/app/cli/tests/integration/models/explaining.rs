//! `diff` and `view`. The Python tests open such pages in a browser.

use serde_json::json;

use super::*;

trials![
    a_model_equals_itself,
    a_changed_weight_is_measured,
    signatures_and_ops_are_compared,
    a_page_holds_the_graph_as_data,
    errors_are_shown_against_the_source,
];

fn a_model_equals_itself() {
    assert_eq!(json(&["diff", EXAMPLE, EXAMPLE])["same"], true);
    assert_contains(&output(&["diff", EXAMPLE, EXAMPLE]), &["are the same"]);
}

fn a_changed_weight_is_measured() {
    let scratch = Scratch::new("diff_weight");
    output(&["convert", LAYERS, "-o", &scratch.path("right.tflite")]);
    let found =
        json(&["diff", &scratch.path("right.tflite"), &scratch.layers_with("0.75", "1.25")]);
    assert_eq!((&found["same"], &found["ops"]), (&json!(false), &json!({})));
    assert_eq!(found["weights"].as_array().unwrap().len(), 1);
    assert_eq!(found["weights"][0]["change"], 0.25);
}

fn signatures_and_ops_are_compared() {
    let scratch = Scratch::new("diff_signatures");
    let (open, fixed) = (scratch.path("open.tflite"), scratch.path("fixed.tflite"));
    output(&["convert", EXAMPLE, "-o", &open]);
    output(&["convert", EXAMPLE, "-o", &fixed, "--input", "image=1x8x8x3", "--output", "Mean"]);
    let text = output(&["diff", &open, &fixed]);
    assert_contains(
        &text,
        &[
            "input image: float32[?, 8, 8, 3] -> float32[1, 8, 8, 3]",
            "output probabilities: removed",
            "Ops: 5 -> 3",
        ],
    );
    assert_eq!(json(&["diff", &open, &fixed])["ops"]["tfl.softmax"], json!([1, 0]));
}

fn nodes_of(page: &str) -> Vec<serde_json::Value> {
    let data =
        page.split_once("type=\"application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    serde_json::from_str::<serde_json::Value>(data).unwrap()["nodes"].as_array().unwrap().clone()
}

fn a_page_holds_the_graph_as_data() {
    let name = "</script><img src=x>";
    let text = fs::read_to_string(crate::repository().join(LAYERS)).unwrap();
    let model = Scratch::new("view_names")
        .write("model.mlir", text.replace("\"wave\"", &format!("{name:?}")));
    let page = output(&["view", &model, "-o", "-"]);
    assert!(!page.contains(name) && !page.contains("://"));
    let nodes = nodes_of(&page);
    let kinds = Vec::from_iter(nodes.iter().map(|node| node["kind"].as_str().unwrap()));
    assert_eq!(
        kinds,
        ["function", "input", "tf.Sin", "tf.MatMul", "tf.Cumsum", "tf.Tanh", "tf.Exp", "output"]
    );
    assert_eq!(nodes[2]["name"], name);
    assert_eq!(nodes[3]["operands"], json!([[2, 0], {"weight": 0}]));
}

fn errors_are_shown_against_the_source() {
    let file = Scratch::new("view_errors").layers_with("0.75", "0.85");
    let nodes = nodes_of(&output(&["view", &file, "--against", LAYERS, "-o", "-"]));
    let error = |kind: &str| {
        nodes.iter().find(|node| node["kind"] == kind).unwrap()["error"].as_f64().unwrap()
    };
    assert!(error("tfl.sin") < 1e-6 && error("tfl.fully_connected") > 1e-3);
}
