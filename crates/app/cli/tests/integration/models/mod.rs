//! The commands, on the small models that `tests/models/make.py` writes.

mod explaining;
mod flatbuffer_tools;
mod freezing;
mod importing;
mod legalizing;
mod manners;
#[cfg(unix)]
mod manual;
mod mlrt;
mod quantizing;
#[cfg(unix)]
mod reducing;
mod saving;
mod stablehlo;
mod tflite;
mod to_hlo;
mod tools;
mod translating;
mod verifying;

use std::fs;
use std::path::{Path, PathBuf};

use ::tfmill::{Array, Arrays};
use libtest_mimic::Trial;

use crate::tfmill;

const EXAMPLE: &str = "examples/tiny_cnn";
const LAYERS: &str = "tests/models/layers.mlir";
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
        mlrt::tests(),
        saving::tests(),
        translating::tests(),
        tflite::tests(),
        flatbuffer_tools::tests(),
        stablehlo::tests(),
        verifying::tests(),
        quantizing::tests(),
        explaining::tests(),
        to_hlo::tests(),
        tools::tests(),
        #[cfg(unix)]
        reducing::tests(),
        #[cfg(unix)]
        manual::tests(),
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

/// What a command says on standard error. It must succeed.
#[track_caller]
fn remarks(arguments: &[&str]) -> String {
    failure(0, arguments)
}

#[track_caller]
fn json(arguments: &[&str]) -> serde_json::Value {
    serde_json::from_str(&output(&[arguments, &["--json"]].concat())).unwrap()
}

/// Numbers between -1 and 1 in no simple order.
fn scattered(count: usize) -> Vec<f32> {
    (0..count).map(|index| (index as f32 * 12.9898).sin()).collect()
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

    /// [`LAYERS`] with one piece of text replaced, as a `.tflite` file.
    fn layers_with(&self, right: &str, wrong: &str) -> String {
        let text = fs::read_to_string(crate::repository().join(LAYERS)).unwrap();
        assert_contains(&text, &[right]);
        let file = self.path("changed.tflite");
        output(&["convert", &self.write("changed.mlir", text.replace(right, wrong)), "-o", &file]);
        file
    }

    /// An `.npz` file with one array of [`scattered`] numbers.
    fn arrays(&self, file: &str, name: &str, shape: &[i64]) -> String {
        let array = Array::new(shape, scattered(shape.iter().product::<i64>() as usize)).unwrap();
        Arrays::from_iter([(name.to_owned(), array)]).save(self.path(file)).unwrap();
        self.path(file)
    }

    /// Runs a model that takes nothing, and gives its outputs, which are floats.
    fn results(&self, model: &str) -> Vec<Vec<f32>> {
        output(&["run", model, "-o", &self.path("results.npz")]);
        let arrays = Arrays::load(&self.path("results.npz")).unwrap();
        arrays.into_iter().map(|(_, array)| array.to_vec().unwrap()).collect()
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        fs::create_dir_all(self.0.join(name).parent().unwrap()).unwrap();
        fs::write(self.0.join(name), content).unwrap();
        self.path(name)
    }
}
