//! Help, links, completions and `tflite_convert`.

use super::*;

trials![
    every_command_has_an_example,
    links_take_their_tools_flags,
    completions_know_flags_and_passes,
    tflite_convert_takes_tensorflows_flags
];

fn every_command_has_an_example() {
    let overview = output(&["--help"]);
    let listed = overview.split("\n\n").nth(1).unwrap().lines();
    for name in listed.filter_map(|line| line.split_whitespace().next()) {
        assert_contains(&output(&[name, "--help"]), &[&format!("Example:\n  tfmill {name} ")]);
    }
    assert_contains(&failure(2, &["veiw"]), &["did you mean 'view'"]);
}

fn links_take_their_tools_flags() {
    let scratch = Scratch::new("links");
    let taken = scratch.write(&format!("litert-opt{}", std::env::consts::EXE_SUFFIX), "mine");
    assert_contains(&remarks(&["links", &scratch.path("")]), &["litert-opt", "stays"]);
    assert_eq!(fs::read(taken).unwrap(), b"mine");
    assert!(fs::read_dir(scratch.path("")).unwrap().count() > 10);
    assert_contains(&scratch.run_as("tf-opt", "-cse", LAYERS).1, &["tf.Cumsum"]);
}

fn completions_know_flags_and_passes() {
    assert_contains(
        &output(&["completions", "bash"]),
        &["--keep-float", "-tf-shape-inference", "--against"],
    );
    assert_contains(&output(&["completions", "fish"]), &["from convert' -l quantize"]);
    failure(2, &["completions", "csh"]);
}

fn tflite_convert_takes_tensorflows_flags() {
    let scratch = Scratch::new("tflite_convert");
    let (graph, file) = (scratch.path("frozen.pb"), scratch.path("model.tflite"));
    output(&["convert", EXAMPLE, "-o", &graph]);
    let convert =
        |flags: &str| scratch.run_as("tflite_convert", flags, &format!("--output_file={file}"));
    let ends = "--input_arrays=image --input_shapes=2,8,8,3 --output_arrays probabilities";
    assert_eq!(
        convert(&format!("--enable_v1_converter --graph_def_file={graph} {ends}")).0,
        Some(0)
    );
    assert_contains(&output(&["inspect", &file]), &["float32[2, 8, 8, 3]"]);
    let (code, message) = convert(&format!("--saved_model_dir={EXAMPLE} --mean_values=128"));
    assert_eq!(code, Some(2));
    assert_contains(&message, &["--mean_values is not supported"]);
}
