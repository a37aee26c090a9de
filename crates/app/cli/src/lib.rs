//! The `tfmill` command. Under the name of one of TensorFlow's tools, it takes that tool's flags.
//!
//! This is a library only so that the Python package can hold the command too. It is not stable.

mod commands;
mod exit;
mod lite_tools;
mod opt;
mod progress;
mod selection;
mod tf_translate;
mod tflite_convert;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use exit::Failure;

type Run = fn(&[OsString]) -> Result<(), Failure>;

/// TensorFlow's tools. The first eight are all one pass driver.
const TOOLS: &[(&str, Run)] = &[
    ("tf-opt", opt::run),
    ("litert-opt", opt::run),
    ("tf-quant-opt", opt::run),
    ("stablehlo-quant-opt", opt::run),
    ("tf-tfrt-opt", opt::run),
    ("odml-to-stablehlo-opt", opt::run),
    ("odml-converter", opt::run),
    ("tac-opt-all-backends", opt::run),
    ("tf-mlir-translate", tf_translate::run),
    ("tf_tfl_translate", lite_tools::translate_from_tensorflow),
    ("flatbuffer_translate", lite_tools::translate),
    ("flatbuffer_to_string", lite_tools::to_string),
    ("tac-translate", lite_tools::partition),
    ("tf-to-stablehlo-translate", lite_tools::translate_to_stablehlo),
    ("odml_to_stablehlo", lite_tools::odml_to_stablehlo),
    ("tflite_convert", tflite_convert::run),
];

/// The file that starts the command, where that is not the running executable.
pub static SCRIPT: OnceLock<PathBuf> = OnceLock::new();

/// Runs the command, and gives its exit code.
pub fn main(arguments: &[OsString]) -> u8 {
    let Some((name, arguments)) = arguments.split_first() else { return 2 };
    let name = Path::new(name).file_stem().unwrap_or_default();
    let outcome = tfmill_ir::parallel::with_large_stack(|| {
        tfmill::internal::register_dialects();
        progress::shown_during(|| match TOOLS.iter().find(|tool| tool.0 == name) {
            Some((_, run)) => run(arguments),
            None => commands::dispatch(arguments),
        })
    });
    exit::code(outcome.unwrap_or_else(|error| Err(error.into())))
}
