//! `tfmill diff`.

use std::ffi::OsString;
use std::path::PathBuf;

use lexopt::prelude::*;
use tfmill::Selection;

use super::Command;
use crate::exit::{self, Failure};
use crate::selection;

pub const COMMAND: Command = Command {
    name: "diff",
    arguments: "A B",
    summary: "Shows what changed between two models in signatures, op counts, sizes and weights",
    details: &[FLAGS_HELP, selection::USAGE],
    example: "tfmill diff model.tflite small.tflite",
    run,
};

const FLAGS_HELP: &str = "It exits with 0 whether or not they differ.

  --json                 Print all of it as JSON
";

fn run(arguments: &[OsString]) -> Result<(), Failure> {
    let (mut paths, mut as_json, mut selection) = (Vec::new(), false, Selection::default());
    let mut parser = lexopt::Parser::from_args(arguments);
    while let Some(argument) = parser.next()? {
        match argument {
            Short('h') | Long("help") => return COMMAND.print_help(),
            Long("json") => as_json = true,
            Long(flag) if selection::FLAGS.contains(&flag) => {
                selection::set(&mut selection, &String::from(flag), parser.value()?.string()?)?;
            }
            Value(path) if paths.len() < 2 => paths.push(PathBuf::from(path)),
            other => return Err(other.unexpected().into()),
        }
    }
    let [before, after] = &paths[..] else { return Err(COMMAND.needs("two models")) };
    let difference = tfmill::diff(before, after, &selection)?;
    exit::print(if as_json { difference.to_json() + "\n" } else { difference.to_string() })
}
