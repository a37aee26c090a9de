//! `tfmill opt`, also known as `tf-opt`: parse, verify, run passes, print.

mod expected;
mod flags;
mod report;

use std::ffi::OsString;
use std::io::{self, Write};
use std::time::Instant;

use tfmill_ir::{Diagnostic, Op};
use tfmill_rewrite::{RunOptions, Timings};
use tfmill_syntax::{ParseOptions, parse_module, print_op};

use crate::exit::{self, Failure};
use flags::Flags;

pub fn run(arguments: &[OsString]) -> Result<(), Failure> {
    let start = Instant::now();
    let flags = Flags::parse(arguments)?;
    if flags.help {
        return exit::print(flags::USAGE);
    }
    if flags.list_passes {
        return exit::print(crate::passes::listing(""));
    }
    tfmill_ir::parallel::set_enabled(
        !(flags.disable_threading || flags.print_before || flags.print_after),
    );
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
        let (name, text) = match self.flags.input.as_ref().filter(|path| path.as_os_str() != "-") {
            Some(path) => (path.to_string_lossy().into_owned(), std::fs::read(path)),
            None => ("<stdin>".to_owned(), io::read_to_string(io::stdin()).map(String::into_bytes)),
        };
        let text = text.map_err(|error| Failure::error(format_args!("{name}: {error}")))?;
        let (modules, succeeded) = self.compile_parts(&name, &text);
        match self.flags.output.as_ref().filter(|path| path.as_os_str() != "-") {
            None => self.print(&modules, &mut io::stdout())?,
            Some(path) if succeeded => self.print(&modules, &mut std::fs::File::create(path)?)?,
            Some(_) => {}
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
fn split<'a>(text: &'a [u8], marker: Option<&str>) -> Vec<(&'a [u8], u32)> {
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
