//! `tfmill inspect`.

use std::ffi::OsString;
use std::path::PathBuf;

use lexopt::prelude::*;
use tfmill::Selection;

use super::Command;
use crate::exit::{self, Failure};
use crate::selection;

pub const COMMAND: Command = Command {
    name: "inspect",
    arguments: "MODEL",
    summary: "Shows a model's signatures, ops and weights",
    details: &[FLAGS_HELP, selection::USAGE],
    example: "tfmill inspect model.tflite",
    run,
};

const FLAGS_HELP: &str = "  --json                 Print all of it as JSON
";

pub fn run(arguments: &[OsString]) -> Result<(), Failure> {
    let (mut input, mut as_json, mut selection) = (None, false, Selection::default());
    let mut parser = lexopt::Parser::from_args(arguments);
    while let Some(argument) = parser.next()? {
        match argument {
            Short('h') | Long("help") => return COMMAND.print_help(),
            Long("json") => as_json = true,
            Long(flag) if selection::FLAGS.contains(&flag) => {
                selection::set(&mut selection, &String::from(flag), parser.value()?.string()?)?;
            }
            Value(path) if input.is_none() => input = Some(PathBuf::from(path)),
            other => return Err(other.unexpected().into()),
        }
    }
    let input = input.ok_or_else(|| COMMAND.needs("a model"))?;
    let summary = tfmill::inspect(&input, &selection)?;
    match as_json {
        true => exit::print(format_args!("{}\n", summary.to_json())),
        false => exit::print(summary.to_string()),
    }
}
