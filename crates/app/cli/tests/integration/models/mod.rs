//! `convert`, `inspect` and `opt` on the small models that `tests/models/make.py` writes.

mod flatbuffer_tools;
mod freezing;
mod importing;
mod legalizing;
mod manners;
mod saving;
mod tflite;
mod translating;

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::Trial;

use crate::tfmill;

const EXAMPLE: &str = "examples/tiny_cnn";
const DENSE: &str = "tests/models/dense.pbtxt";

/// Makes a test of each function, under its own name.
macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        pub fn tests() -> Vec<libtest_mimic::Trial> {
            vec![$(libtest_mimic::Trial::test(concat!("models::", stringify!($test)), || {
                $test();
                Ok(())
            })),*]
        }
    };
}

use trials;

pub fn tests() -> Vec<Trial> {
    [
        importing::tests(),
        freezing::tests(),
        legalizing::tests(),
        manners::tests(),
        saving::tests(),
        translating::tests(),
        tflite::tests(),
        flatbuffer_tools::tests(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// What a command prints. It must succeed.
#[track_caller]
fn output(arguments: &[&str]) -> String {
    let output = tfmill().args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The message of a command that must end with this exit code.
#[track_caller]
fn failure(code: i32, arguments: &[&str]) -> String {
    let output = tfmill().args(arguments).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(code), "{message}");
    message
}

#[track_caller]
fn assert_contains(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is missing from:\n{text}");
    }
}

/// An empty folder for one test.
struct Scratch(PathBuf);

impl Scratch {
    /// Runs the binary under another name, and gives the exit code and all that is printed.
    fn run_as(&self, name: &str, flags: &str, input: &str) -> (Option<i32>, String) {
        let tool = self.path(&format!("{name}{}", std::env::consts::EXE_SUFFIX));
        if !fs::exists(&tool).unwrap() {
            fs::hard_link(env!("CARGO_BIN_EXE_tfmill"), &tool).unwrap();
        }
        let mut command = std::process::Command::new(tool);
        command.current_dir(crate::tfmill().get_current_dir().unwrap());
        let output = command.args(flags.split_whitespace()).arg(input).output().unwrap();
        (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    fn new(test: &str) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(test);
        _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).unwrap();
        Self(folder)
    }

    fn path(&self, name: &str) -> String {
        self.0.join(name).display().to_string()
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        fs::create_dir_all(self.0.join(name).parent().unwrap()).unwrap();
        fs::write(self.0.join(name), content).unwrap();
        self.path(name)
    }
}
