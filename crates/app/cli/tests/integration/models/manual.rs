//! Runs the commands that the manual and the help show, and keeps the list of passes current.

use std::process::Command;

use super::*;
use crate::repository;

trials![
    the_commands_of_the_manual_work,
    the_examples_in_the_help_work,
    the_list_of_passes_is_current
];

/// Makes the files that examples take for granted.
const SETTING: &str = "
tfmill links tools > /dev/null
ln -s \"$REPOSITORY/examples\" examples
cp -r examples/tiny_cnn saved_model
cp \"$REPOSITORY/tests/models/layers.mlir\" graph.mlir
tfmill convert saved_model -o model.tflite
tfmill convert saved_model -o frozen.pb
tfmill convert saved_model -o small.tflite --quantize int8 --calibration samples.npz
";

fn run_script(name: &str, script: &str) {
    let scratch = Scratch::new(&format!("manual_{name}"));
    scratch.arrays("samples.npz", "image", &[8, 1, 8, 8, 3]);
    scratch.arrays("inputs.npz", "image", &[1, 8, 8, 3]);
    let binaries = Path::new(env!("CARGO_BIN_EXE_tfmill")).parent().unwrap().display();
    let path = format!("{binaries}:{}:{}", scratch.path("tools"), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.args(["-exc", &format!("{SETTING}{script}")]).current_dir(scratch.path(""));
    let done = shell.env("PATH", path).env("REPOSITORY", repository()).output().unwrap();
    assert!(done.status.success(), "{name}:\n{}", String::from_utf8_lossy(&done.stderr));
}

/// Blocks marked `sh` are run. Those that build or install are marked `shell`.
fn the_commands_of_the_manual_work() {
    let pages = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|end| end == "md"));
    let mut count = 0;
    for page in pages.chain([repository().join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let blocks = Vec::from_iter(
            text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next()),
        );
        if !blocks.is_empty() {
            run_script(page.file_stem().unwrap().to_str().unwrap(), &blocks.concat());
        }
        count += blocks.len();
    }
    assert!(count > 10);
}

fn the_examples_in_the_help_work() {
    let each = r#"for name in $(tfmill --help | sed -n 's/^  \([a-z]*\)  .*/\1/p'); do
        eval "$(tfmill $name --help | tail -n 1)"
    done
    test -f reduced.tflite -a -f tfmill.bash"#;
    run_script("help", each);
}

fn the_list_of_passes_is_current() {
    let mut page = String::from(
        "# Passes\n\nThis is what `tfmill passes` lists. Those named `mill-*` are tfmill's own.\n\n\
         | Pass | Does | Options, with their defaults |\n|---|---|---|",
    );
    let listing = output(&["passes"]).replace('|', "\\|");
    let mut lines = listing.lines().peekable();
    while let (Some(name), Some(summary)) = (lines.next(), lines.next()) {
        let options = std::iter::from_fn(|| lines.next_if(|line| line.starts_with(' ')));
        let options =
            options.filter_map(|line| line.trim().split("  ").next()).map(|x| format!("`{x}`"));
        page += &format!(
            "\n| `{name}` | {} | {} |",
            summary.trim(),
            Vec::from_iter(options).join(", ")
        );
    }
    page.push('\n');
    let path = repository().join("docs/passes.md");
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(
        fs::read_to_string(path).is_ok_and(|old| old == page),
        "run this test with UPDATE_EXPECT=1"
    );
}
