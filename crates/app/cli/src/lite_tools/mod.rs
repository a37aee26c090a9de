//! TensorFlow Lite's own tools, under their names and with their flags.

mod emit;
mod flatbuffers;
mod from_tensorflow;
mod odml;
mod partition;
mod to_stablehlo;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub use flatbuffers::{to_string, translate};
pub use from_tensorflow::run as translate_from_tensorflow;
pub use odml::run as odml_to_stablehlo;
pub use partition::run as partition;
use tfmill::internal::{Input, write_output};
use tfmill_ir::{Diagnostic, Op, verify};
use tfmill_syntax::{ParseOptions, PrintOptions, inline_resources, parse_module, print_op};
pub use to_stablehlo::run as translate_to_stablehlo;

use crate::exit::{self, Failure};
use crate::opt::{parse_switch, report, split_flag};

/// Where a flag's value goes.
enum Slot<'a> {
    Switch(&'a mut bool),
    Text(&'a mut String),
    /// The flag may be repeated.
    Texts(&'a mut Vec<String>),
}

trait ToolFlags {
    fn slot(&mut self, name: &str) -> Option<Slot<'_>>;
}

/// What all the tools take.
#[derive(Default)]
struct Common {
    input: Option<PathBuf>,
    output: String,
    print: PrintOptions,
    help: bool,
}

impl ToolFlags for Common {
    fn slot(&mut self, name: &str) -> Option<Slot<'_>> {
        Some(match name {
            "o" => Slot::Text(&mut self.output),
            "mlir-print-debuginfo" => Slot::Switch(&mut self.print.debug_info),
            "mlir-print-op-generic" => Slot::Switch(&mut self.print.generic),
            "mlir-print-local-scope" => Slot::Switch(&mut self.print.local_scope),
            "help" | "h" => Slot::Switch(&mut self.help),
            _ => return None,
        })
    }
}

impl Common {
    fn parse(arguments: &[OsString], own: &mut dyn ToolFlags) -> Result<Self, Failure> {
        let mut common = Self::default();
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            let text = argument.to_string_lossy();
            let (name, value) = split_flag(&text);
            if name.is_empty() {
                if common.input.replace(argument.into()).is_some() {
                    return Err(Failure::usage("there can be only one input"));
                }
                continue;
            }
            let mut required = || {
                let next = || Some(arguments.next()?.to_string_lossy().into_owned());
                let given = value.map(str::to_owned).or_else(next);
                given.ok_or_else(|| Failure::usage(format_args!("-{name} needs a value")))
            };
            match common.slot(name).or_else(|| own.slot(name)) {
                Some(Slot::Switch(switch)) => *switch = parse_switch(name, value)?,
                Some(Slot::Text(text)) => *text = required()?,
                Some(Slot::Texts(texts)) => texts.push(required()?),
                None => {
                    let problem = format_args!("-{name} is not supported; see -help");
                    return Err(Failure::usage(problem));
                }
            }
        }
        Ok(common)
    }

    fn input(&self) -> Result<Input, Failure> {
        Ok(Input::open(self.input.as_deref().unwrap_or(Path::new("-")))?)
    }

    fn output(&self) -> &Path {
        Path::new(if self.output.is_empty() { "-" } else { &self.output })
    }

    fn print(&self, module: Op) -> Result<(), Failure> {
        // Custom syntax relies on the verifier.
        let generic = self.print.generic || !verify(module).is_empty();
        let options = PrintOptions { generic, ..self.print };
        Ok(write_output(self.output(), |out| {
            print_op(module, &options, out).and_then(|()| writeln!(out))
        })?)
    }
}

/// The file that diagnostics point into.
#[derive(Clone, Copy)]
struct Source<'a> {
    name: &'a str,
    text: &'a [u8],
}

impl<'a> Source<'a> {
    fn of(input: &'a Input) -> Self {
        Self { name: input.name(), text: input.mlir_text().unwrap_or_default() }
    }

    fn error(self, problem: impl std::fmt::Display) -> Failure {
        Failure::error(format_args!("{}: {problem}", self.name))
    }

    fn report(self, diagnostics: &[Diagnostic]) -> Failure {
        exit::report(report::diagnostics(diagnostics, self.name, self.text));
        Failure::Reported
    }

    fn check(self, errors: &[Diagnostic]) -> Result<(), Failure> {
        if errors.is_empty() { Ok(()) } else { Err(self.report(errors)) }
    }

    fn parse(self) -> Result<Op, Failure> {
        if self.text.is_empty() {
            return Err(self.error("this is not MLIR"));
        }
        let module = parse_module(self.text, self.name, &ParseOptions::default())
            .and_then(|module| inline_resources(module, self.text).map(|()| module))
            .map_err(|error| self.report(&[error]))?;
        self.check(&verify(module)).map(|()| module)
    }
}
