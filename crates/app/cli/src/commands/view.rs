//! `tfmill view`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use lexopt::prelude::*;
use tfmill::{Arrays, Selection, ViewOptions};

use super::Command;
use crate::exit::{self, Failure};
use crate::selection;

pub const COMMAND: Command = Command {
    name: "view",
    arguments: "MODEL [-o PAGE.html]",
    summary: "Draws a model's graph as one HTML file that works offline",
    details: &[FLAGS_HELP, selection::USAGE],
    example: "tfmill view small.tflite --against saved_model -o small.html",
    run,
};

const FLAGS_HELP: &str = "By default, the page goes to the current folder, under the model's name.

  --against SOURCE       Run this model too, and colour each op by its error
  --inputs IN.npz        Measure those errors on these arrays, not on seeded ones
";

fn run(arguments: &[OsString]) -> Result<(), Failure> {
    let (mut model, mut output) = (None, None);
    let (mut selection, mut options) = (Selection::default(), ViewOptions::default());
    let mut parser = lexopt::Parser::from_args(arguments);
    while let Some(argument) = parser.next()? {
        match argument {
            Short('h') | Long("help") => return COMMAND.print_help(),
            Short('o') => output = Some(PathBuf::from(parser.value()?)),
            Long("against") => options.against = Some((&parser.value()?).into()),
            Long("inputs") => options.verify.inputs.push(Arrays::load(&parser.value()?)?),
            Long(flag) if selection::FLAGS.contains(&flag) => {
                selection::set(&mut selection, &String::from(flag), parser.value()?.string()?)?;
            }
            Value(path) if model.is_none() => model = Some(PathBuf::from(path)),
            other => return Err(other.unexpected().into()),
        }
    }
    let model = model.ok_or_else(|| COMMAND.needs("a model"))?;
    if options.against.is_none() && !options.verify.inputs.is_empty() {
        return Err(Failure::usage("--inputs needs --against"));
    }
    let page = tfmill::view(&model, &selection, &options)?;
    if let Some(output) = output {
        return Ok(page.save(output)?);
    }
    let stem = model.file_stem().filter(|_| model != Path::new("-")).unwrap_or("model".as_ref());
    let output = PathBuf::from(stem).with_added_extension("html");
    page.save(&output)?;
    exit::report(format_args!("wrote {}; open it in a browser\n", output.display()));
    Ok(())
}
