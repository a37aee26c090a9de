//! `tfmill run`.

use std::ffi::OsString;
use std::path::PathBuf;

use lexopt::prelude::*;
use tfmill::{Arrays, Model, RunOptions, Selection};

use super::Command;
use crate::exit::Failure;
use crate::selection;

pub const COMMAND: Command = Command {
    name: "run",
    arguments: "MODEL --inputs IN.npz -o OUT.npz",
    summary: "Calls one signature of a model, from the state that it was saved in",
    details: &[FLAGS_HELP, selection::USAGE],
    example: "tfmill run model.tflite --inputs inputs.npz -o outputs.npz",
    run,
};

const FLAGS_HELP: &str =
    "  --inputs IN.npz        An array for each input, as numpy.savez writes them
  --max-iterations N     How often loops may go round; 100000 by default
";

pub fn run(arguments: &[OsString]) -> Result<(), Failure> {
    let (mut model, mut inputs, mut output) = (None, None, None);
    let (mut selection, mut options) = (Selection::default(), RunOptions::default());
    let mut parser = lexopt::Parser::from_args(arguments);
    while let Some(argument) = parser.next()? {
        match argument {
            Short('h') | Long("help") => return COMMAND.print_help(),
            Short('o') => output = Some(PathBuf::from(parser.value()?)),
            Long("inputs") => inputs = Some(PathBuf::from(parser.value()?)),
            Long("max-iterations") => options.max_iterations = parser.value()?.parse()?,
            Long(flag) if selection::FLAGS.contains(&flag) => {
                selection::set(&mut selection, &String::from(flag), parser.value()?.string()?)?;
            }
            Value(path) if model.is_none() => model = Some(PathBuf::from(path)),
            other => return Err(other.unexpected().into()),
        }
    }
    let (Some(model), Some(output)) = (model, output) else {
        return Err(COMMAND.needs("a model and an output"));
    };
    let model = Model::load(&model, &selection)?;
    let inputs = inputs.map_or_else(|| Ok(Arrays::from_iter([])), |path| Arrays::load(&path))?;
    Ok(tfmill::run(model, &inputs, &options)?.save(&output)?)
}
