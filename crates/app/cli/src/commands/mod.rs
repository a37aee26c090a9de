//! The commands, each with its help.

mod completions;
pub mod convert;
mod diff;
mod inspect;
mod links;
pub mod passes;
mod quantize;
mod reduce;
mod run;
mod verify;
mod view;

use std::ffi::OsString;

use crate::exit::{self, Failure};
use crate::{Run, opt};

pub struct Command {
    pub name: &'static str,
    pub arguments: &'static str,
    pub summary: &'static str,
    /// What follows the summary in the help. Completions are read from it.
    pub details: &'static [&'static str],
    pub example: &'static str,
    pub run: Run,
}

const COMMANDS: [&Command; 11] = [
    &convert::COMMAND,
    &inspect::COMMAND,
    &run::COMMAND,
    &verify::COMMAND,
    &view::COMMAND,
    &diff::COMMAND,
    &reduce::COMMAND,
    &opt::COMMAND,
    &passes::COMMAND,
    &links::COMMAND,
    &completions::COMMAND,
];

impl Command {
    fn usage(&self) -> String {
        format!("tfmill {} {}", self.name, self.arguments)
    }

    pub fn print_help(&self) -> Result<(), Failure> {
        let Self { summary, details, example, .. } = self;
        let paragraphs = [
            format!("{}\n", self.usage()),
            format!("{summary}.\n"),
            details.concat(),
            format!("Example:\n  {example}\n"),
        ];
        exit::print(
            Vec::from_iter(paragraphs.into_iter().filter(|text| !text.is_empty())).join("\n"),
        )
    }

    /// For a call that lacks `what`.
    fn needs(&self, what: &str) -> Failure {
        Failure::usage(format_args!("{} needs {what}: {}", self.name, self.usage()))
    }
}

fn overview() -> String {
    let lines =
        COMMANDS.map(|command| format!("  {:12} {}\n", command.name, command.summary)).concat();
    let example = convert::COMMAND.example;
    format!(
        "tfmill: TensorFlow's graph compiler\n\n{lines}\nEach command has --help. To start:\n  {example}\n"
    )
}

pub fn dispatch(arguments: &[OsString]) -> Result<(), Failure> {
    let Some((name, arguments)) = arguments.split_first() else {
        return Err(Failure::usage(overview()));
    };
    match (&*name.to_string_lossy(), arguments) {
        ("--version" | "-V", _) => {
            exit::print(format_args!("tfmill {}\n", env!("CARGO_PKG_VERSION")))
        }
        ("--help" | "-h" | "help", []) => exit::print(overview()),
        ("--help" | "-h" | "help", [name, ..]) => find(&name.to_string_lossy())?.print_help(),
        (name, _) => (find(name)?.run)(arguments),
    }
}

fn find(name: &str) -> Result<&'static Command, Failure> {
    COMMANDS.into_iter().find(|command| command.name == name).ok_or_else(|| {
        let near =
            tfmill_rewrite::nearest(name, COMMANDS.map(|command| command.name)).unwrap_or_default();
        Failure::usage(format_args!(
            "unknown command {name:?}; did you mean '{near}'? See tfmill --help"
        ))
    })
}
