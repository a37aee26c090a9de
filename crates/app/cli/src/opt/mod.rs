//! `tfmill opt`, also known as `tf-opt`: parse, verify, run passes, print.

mod expected;
mod flags;
pub mod report;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use tfmill::internal::{Input, import, write_output};
use tfmill_ir::{Diagnostic, Op};
use tfmill_rewrite::{RunOptions, Timings};
use tfmill_syntax::{ParseOptions, parse_module, print_op};

use crate::commands::Command;
use crate::exit::{self, Failure};
use flags::Flags;
pub use flags::{parse_switch, split_flag};

pub const COMMAND: Command = Command {
    name: "opt",
    arguments: "[INPUT|-] [-PASS[='OPTION=VALUE ...']]... [-o OUTPUT]",
    summary: "Runs passes on MLIR or on a model, as tf-opt does",
    details: &[flags::USAGE, "\nFor a model file:\n", crate::selection::USAGE],
    example: "tfmill opt saved_model -tf-executor-to-functional-conversion -inline -cse",
    run,
};

pub fn run(arguments: &[OsString]) -> Result<(), Failure> {
    let start = Instant::now();
    let flags = Flags::parse(arguments)?;
    if flags.help {
        return COMMAND.print_help();
    }
    if flags.list_passes {
        return exit::print(crate::commands::passes::listing(""));
    }
    tfmill_ir::parallel::set_enabled(
        !(flags.disable_threading || flags.print_before || flags.print_after),
    );
    tfmill_ir::Loc::track_call_sites(flags.print.debug_info || flags.verify_diagnostics);
    let timings = flags.timing.then(Timings::default);
    let outcome = Driver { flags: &flags, timings: timings.as_ref() }.run();
    if let Some(timings) = timings {
        exit::report(report::timings(timings, start.elapsed()));
    }
    outcome
}

struct Driver<'a> {
    flags: &'a Flags,
    timings: Option<&'a Timings>,
}

impl Driver<'_> {
    fn run(&self) -> Result<(), Failure> {
        let standard = Path::new("-");
        let input = Input::open(self.flags.input.as_deref().unwrap_or(standard))?;
        let name = input.name().to_owned();
        let (modules, succeeded) = match input.mlir_text() {
            Some(text) => self.compile_parts(&name, text),
            None => {
                let load = || import(input, &self.flags.selection);
                let (module, diagnostics) =
                    self.compile(Timings::measure(self.timings, "Import", load)?);
                exit::report(report::diagnostics(&diagnostics, &name, b""));
                (vec![module], module.is_some())
            }
        };
        let output = self.flags.output.as_deref().unwrap_or(standard);
        if succeeded || output == standard {
            write_output(output, |out| self.print(&modules, out))?;
        }
        if succeeded { Ok(()) } else { Err(Failure::Reported) }
    }

    /// The module that each part of the text became, and whether all went as expected.
    fn compile_parts(&self, name: &str, text: &[u8]) -> (Vec<Option<Op>>, bool) {
        let mut succeeded = true;
        let compile = |(part, line_offset)| {
            let options = ParseOptions { line_offset, ..self.flags.parse };
            let parsed =
                Timings::measure(self.timings, "Parser", || parse_module(part, name, &options));
            let (module, mut diagnostics) =
                parsed.map_or_else(|error| (None, vec![error]), |module| self.compile(module));
            if self.flags.verify_diagnostics {
                diagnostics = expected::check(&diagnostics, name, part, line_offset);
            }
            succeeded &= if self.flags.verify_diagnostics {
                diagnostics.is_empty()
            } else {
                module.is_some()
            };
            exit::report(report::diagnostics(&diagnostics, name, text));
            module
        };
        let modules =
            split(text, self.flags.split_marker.as_deref()).into_iter().map(compile).collect();
        (modules, succeeded)
    }

    fn compile(&self, module: Op) -> (Option<Op>, Vec<Diagnostic>) {
        let verify = || tfmill_ir::verify_with_warnings(module);
        let mut found = Timings::measure(self.timings, "Verifier", verify);
        if !found.iter().all(Diagnostic::is_only_warnings) {
            return (None, found);
        }
        let options = RunOptions {
            verify_each: self.flags.verify_each,
            print_before: self.flags.print_before,
            print_after: self.flags.print_after,
            print_options: self.flags.print,
            timings: self.timings,
        };
        let (succeeded, diagnostics) = self.flags.pipeline.run(module, &options);
        found.extend(diagnostics);
        (succeeded.then_some(module), found)
    }

    fn print(&self, modules: &[Option<Op>], out: &mut (dyn Write + Send)) -> io::Result<()> {
        for (index, &module) in modules.iter().enumerate() {
            if index > 0 {
                out.write_all(b"// -----\n")?;
            }
            if let Some(module) = module {
                let mut options = self.flags.print;
                options.generic |= !self.flags.verify_each && !tfmill_ir::verify(module).is_empty();
                Timings::measure(self.timings, "Output", || print_op(module, &options, out))?;
                out.write_all(b"\n")?;
            }
        }
        out.flush()
    }
}

/// The parts between markers, each with the number of lines before it.
pub fn split<'a>(text: &'a [u8], marker: Option<&str>) -> Vec<(&'a [u8], u32)> {
    let Some(marker) = marker.filter(|marker| !marker.is_empty()) else { return vec![(text, 0)] };
    let is_marker = |line: &[u8]| line.trim_ascii() == marker.as_bytes();
    let (mut parts, mut start, mut offset, mut first_line) = (Vec::new(), 0, 0, 0);
    for (number, line) in (1..).zip(text.split_inclusive(|&byte| byte == b'\n')) {
        if is_marker(line) {
            parts.push((&text[start..offset], first_line));
            (start, first_line) = (offset + line.len(), number);
        }
        offset += line.len();
    }
    parts.push((&text[start..], first_line));
    parts
}
