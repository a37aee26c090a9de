//! Input as people have it, mistakes, and damage.

use std::fs;

use super::{DENSE, EXAMPLE, Scratch, assert_contains, failure, output, trials};
use crate::{repository, tfmill};

trials![
    archives_and_the_pb_file_stand_for_the_folder,
    text_may_be_utf16_with_crlf,
    other_formats_are_named,
    unknown_names_get_the_nearest,
    wrong_usage_is_exit_2,
    a_damaged_weight_leaves_the_old_output_whole,
    damaged_graphs_never_crash,
];

fn read(path: &str) -> Vec<u8> {
    fs::read(repository().join(path)).unwrap()
}

fn archives_and_the_pb_file_stand_for_the_folder() {
    let expected = output(&["opt", "tests/models/no_signature"]);
    for suffix in [".zip", ".tar.gz", "/saved_model.pb"] {
        assert_eq!(output(&["opt", &format!("tests/models/no_signature{suffix}")]), expected);
    }
}

fn text_may_be_utf16_with_crlf() {
    let text = format!("\u{feff}{}", String::from_utf8(read(DENSE)).unwrap().replace('\n', "\r\n"));
    let bytes = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let path = Scratch::new("utf16").write("graph", bytes);
    assert_eq!(output(&["opt", &path]), output(&["opt", DENSE]));
}

fn other_formats_are_named() {
    let scratch = Scratch::new("other_formats");
    let cases: [(&[u8], &str); 6] = [
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (b"\n<!DOCTYPE html>\n<html>", "web page"),
        (b"\x89HDF\r\n\x1a\n\0\0", "Keras"),
        (b"\x08\x08\x3a\x00\x42\x00", "ONNX"),
        (b"", "empty"),
        (b"node {\n  nmae: 'a' }", ":2:3: unknown field `nmae`"),
    ];
    for (content, cause) in cases {
        let path = scratch.write("model.pb", content);
        assert_contains(&failure(1, &["inspect", &path]), &[&path, cause]);
    }
}

fn unknown_names_get_the_nearest() {
    let cases = [
        (DENSE, "--output", "socres", "did you mean `scores`"),
        (EXAMPLE, "--input", "imgae", "`image`"),
        (EXAMPLE, "--input", "image=1x9x9x3", "cannot be a tensor<1x9x9x3xf32>"),
        (EXAMPLE, "--tags", "train", "`serve`"),
        ("tests/models/sharded", "--signature", "spel", "did you mean `spell`"),
    ];
    for (model, flag, name, advice) in cases {
        assert_contains(&failure(1, &["inspect", model, flag, name]), &[model, advice]);
    }
}

fn wrong_usage_is_exit_2() {
    assert_contains(&failure(2, &["convert", DENSE]), &["-o OUTPUT"]);
    assert_contains(&failure(2, &["convert", DENSE, "-o", "model"]), &["--to"]);
    assert_contains(&failure(2, &["inspect", DENSE, "--input", "x=big"]), &["not a shape"]);
}

fn a_damaged_weight_leaves_the_old_output_whole() {
    let scratch = Scratch::new("damaged_weight");
    let shard = "variables/variables.data-00000-of-00001";
    for file in ["saved_model.pb", "variables/variables.index", shard] {
        let mut bytes = read(&format!("{EXAMPLE}/{file}"));
        bytes[0] ^= u8::from(file == shard);
        scratch.write(&format!("model/{file}"), bytes);
    }
    let old = scratch.write("old.pb", "old");
    let message = failure(1, &["convert", &scratch.path("model"), "-o", &old]);
    assert_contains(&message, &["conv/kernel", shard, "checksum"]);
    assert_eq!(fs::read(old).unwrap(), b"old");
}

fn damaged_graphs_never_crash() {
    let (scratch, original) = (Scratch::new("damaged_graphs"), read("tests/models/v1_loop.pb"));
    for (round, index) in (0..original.len()).step_by(23).enumerate() {
        let mut bytes = original.clone();
        bytes[index] ^= 1 << (round % 8);
        let path = scratch.write("graph.pb", bytes);
        let status = tfmill().args(["opt", &path]).output().unwrap().status;
        assert!(matches!(status.code(), Some(0 | 1)), "byte {index}: {status}");
    }
}
