//! The `tfmill` command. Under the name of one of TensorFlow's tools, it takes that tool's flags.

mod convert;
mod exit;
mod inspect;
mod lite_tools;
mod opt;
mod passes;
mod quantize;
mod run;
mod selection;
mod tf_translate;
mod verify;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use exit::Failure;

/// Its huge pages save most of the page faults, which are a fifth of the time on large inputs.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const USAGE: &str = "\
tfmill: TensorFlow's graph compiler

  tfmill convert INPUT -o OUTPUT   Convert a model
  tfmill inspect MODEL             Show a model's signatures, ops and weights
  tfmill run MODEL                 Run a model on arrays
  tfmill verify SOURCE CONVERTED   Check that two models compute the same
  tfmill opt [INPUT] [PASSES]      Run passes on MLIR or on a model, as tf-opt does
  tfmill passes [WORD]             List the passes
  tfmill --version

Each command has --help.
";

/// Upstream's tools that are all one pass driver.
const OPT_TOOLS: &[&str] = &[
    "tf-opt",
    "litert-opt",
    "tf-quant-opt",
    "stablehlo-quant-opt",
    "tf-tfrt-opt",
    "odml-to-stablehlo-opt",
    "odml-converter",
    "tac-opt-all-backends",
];

fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let outcome = tfmill_ir::parallel::with_large_stack(|| {
        tfmill::internal::register_dialects();
        dispatch(&arguments)
    });
    exit::code(outcome.unwrap_or_else(|error| Err(error.into())))
}

fn dispatch(arguments: &[OsString]) -> Result<(), Failure> {
    let Some((program, arguments)) = arguments.split_first() else {
        return Err(Failure::usage(USAGE));
    };
    let tool = Path::new(program).file_stem().and_then(|name| name.to_str()).unwrap_or_default();
    match tool {
        "tf-mlir-translate" => return tf_translate::run(arguments),
        "tf_tfl_translate" => return lite_tools::translate_from_tensorflow(arguments),
        "flatbuffer_translate" => return lite_tools::translate(arguments),
        "tf-to-stablehlo-translate" => return lite_tools::translate_to_stablehlo(arguments),
        "odml_to_stablehlo" => return lite_tools::odml_to_stablehlo(arguments),
        "tac-translate" => return lite_tools::partition(arguments),
        "flatbuffer_to_string" => return lite_tools::to_string(arguments),
        _ if OPT_TOOLS.contains(&tool) => return opt::run(arguments),
        _ => {}
    }
    let Some((command, arguments)) = arguments.split_first() else {
        return Err(Failure::usage(USAGE));
    };
    match &*command.to_string_lossy() {
        "convert" => convert::run(arguments),
        "inspect" => inspect::run(arguments),
        "run" => run::run(arguments),
        "verify" => verify::run(arguments),
        "opt" => opt::run(arguments),
        "passes" => passes::run(arguments),
        "--version" | "-V" => exit::print(format_args!("tfmill {}\n", env!("CARGO_PKG_VERSION"))),
        "--help" | "-h" | "help" => exit::print(USAGE),
        other => {
            let near = tfmill_rewrite::nearest(
                other,
                ["convert", "inspect", "run", "verify", "opt", "passes"],
            )
            .unwrap_or_default();
            Err(Failure::usage(format_args!(
                "unknown command {other:?}; did you mean '{near}'? See tfmill --help"
            )))
        }
    }
}
