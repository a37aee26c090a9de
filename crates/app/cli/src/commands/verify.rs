//! `tfmill verify`, and the flags that it shares with `convert --verify`.

use std::ffi::OsString;
use std::path::PathBuf;

use lexopt::prelude::*;
use tfmill::{Arrays, Selection, VerifyOptions};

use super::Command;
use crate::exit::{self, Failure};
use crate::selection;

pub const COMMAND: Command = Command {
    name: "verify",
    arguments: "SOURCE CONVERTED",
    summary: "Checks that two models compute the same",
    details: &[FLAGS_HELP, SHARED_USAGE, selection::USAGE],
    example: "tfmill verify saved_model model.tflite --layers",
    run,
};

const FLAGS_HELP: &str = "If they differ, it exits with 1 and names the first layer that does.

  --layers               Also print each layer's error, worst first
  --json                 Print JSON
";

pub const SHARED_USAGE: &str =
    "  --inputs IN.npz        Verify on these arrays, not on seeded ones; may be repeated
  --tolerance T          The relative error to accept
  --max-iterations N     How often loops may go round; 100000 by default
";

pub const FLAGS: [&str; 3] = ["inputs", "tolerance", "max-iterations"];

/// `flag` is one of [`FLAGS`].
pub fn set(options: &mut VerifyOptions, flag: &str, value: OsString) -> Result<(), Failure> {
    match flag {
        "inputs" => options.inputs.push(Arrays::load(&value)?),
        "max-iterations" => options.run.max_iterations = value.parse()?,
        _ => match value.parse::<f64>()? {
            limit if limit >= 0.0 && limit.is_finite() => options.tolerance = Some(limit),
            _ => return Err(Failure::usage("--tolerance takes a number that is not negative")),
        },
    }
    Ok(())
}

pub fn run(arguments: &[OsString]) -> Result<(), Failure> {
    let (mut paths, mut as_json) = (Vec::new(), false);
    let (mut selection, mut options) = (Selection::default(), VerifyOptions::default());
    let mut parser = lexopt::Parser::from_args(arguments);
    while let Some(argument) = parser.next()? {
        match argument {
            Short('h') | Long("help") => return COMMAND.print_help(),
            Long("layers") => options.layers = true,
            Long("json") => as_json = true,
            Long(flag) if FLAGS.contains(&flag) => {
                set(&mut options, &String::from(flag), parser.value()?)?;
            }
            Long(flag) if selection::FLAGS.contains(&flag) => {
                selection::set(&mut selection, &String::from(flag), parser.value()?.string()?)?;
            }
            Value(path) if paths.len() < 2 => paths.push(PathBuf::from(path)),
            other => return Err(other.unexpected().into()),
        }
    }
    let [source, converted] = &paths[..] else {
        return Err(COMMAND.needs("two models"));
    };
    let report = tfmill::verify(source, converted, &selection, &options)?;
    let printed = match as_json {
        true => exit::print(format_args!("{}\n", report.to_json())),
        false => exit::print(format_args!("{report}\n")),
    };
    // A closed pipe must not hide a mismatch.
    if report.passed() { printed } else { Err(Failure::error("the models differ")) }
}
