//! The flags of `tf-opt`, read as LLVM reads them: one dash or two, in any position, and with the
//! passes running in the order given.

use std::ffi::OsString;
use std::path::PathBuf;

use tfmill::Selection;
use tfmill::internal::PASSES;
use tfmill_rewrite::Pipeline;
use tfmill_syntax::{ParseOptions, PrintOptions};

use crate::exit::Failure;
use crate::selection;

pub const USAGE: &str = "\
It prints MLIR. `tfmill passes` lists the passes.

  -pass-pipeline='builtin.module(func.func(cse),inline)'
  -split-input-file              Treat the parts between `// -----` lines as separate files
  -verify-diagnostics            Check diagnostics against `// expected-error {{...}}` comments
  -verify-each=false             Do not verify after each pass
  -allow-unregistered-dialect
  -mlir-disable-threading
  -mlir-timing                   Report the time of each stage and pass
  -mlir-print-op-generic
  -mlir-print-debuginfo
  -mlir-print-local-scope
  -mlir-print-ir-before-all
  -mlir-print-ir-after-all
  -mlir-elide-elementsattrs-if-larger=N
  -mlir-print-elementsattrs-with-hex-if-larger=N
  -list-passes
";

pub struct Flags {
    pub input: Option<PathBuf>,
    pub output: Option<PathBuf>,
    pub selection: Selection,
    pub pipeline: Pipeline,
    pub parse: ParseOptions,
    pub print: PrintOptions,
    pub split_marker: Option<String>,
    pub verify_diagnostics: bool,
    pub verify_each: bool,
    pub print_before: bool,
    pub print_after: bool,
    pub timing: bool,
    pub disable_threading: bool,
    pub help: bool,
    pub list_passes: bool,
}

impl Flags {
    pub fn parse(arguments: &[OsString]) -> Result<Self, Failure> {
        let mut flags = Self {
            input: None,
            output: None,
            selection: Selection::default(),
            pipeline: Pipeline::new(&PASSES, "builtin.module"),
            parse: ParseOptions::default(),
            print: PrintOptions::default(),
            split_marker: None,
            verify_diagnostics: false,
            verify_each: true,
            print_before: false,
            print_after: false,
            timing: false,
            disable_threading: false,
            help: false,
            list_passes: false,
        };
        // Upstream takes this option of one pass as a flag of its own, before or after the pass.
        let stats = arguments.iter().find_map(|argument| match split_flag(argument.to_str()?) {
            ("quant-test-stats", Some(text)) => Some(format!("stats={{{text}}}")),
            _ => None,
        });
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            let text = argument.to_string_lossy();
            match text.strip_prefix("--").or_else(|| text.strip_prefix('-')) {
                Some("") if text == "--" => arguments.try_for_each(|path| flags.set_input(path))?,
                None | Some("") => flags.set_input(argument)?,
                Some(flag) => {
                    let (name, value) = flag
                        .split_once('=')
                        .map_or((flag, None), |(name, value)| (name, Some(value)));
                    let value = value.or(stats.as_deref().filter(|_| name == "quant-import-stats"));
                    flags.set(name, value, &mut arguments)?;
                }
            }
        }
        Ok(flags)
    }

    fn set_input(&mut self, path: &OsString) -> Result<(), Failure> {
        match self.input.replace(path.into()) {
            Some(first) => Err(Failure::usage(format_args!(
                "opt takes one input, but got {first:?} and {path:?}"
            ))),
            None => Ok(()),
        }
    }

    fn set(
        &mut self,
        name: &str,
        value: Option<&str>,
        rest: &mut std::slice::Iter<'_, OsString>,
    ) -> Result<(), Failure> {
        if let Some(switch) = self.switch(name) {
            *switch = parse_switch(name, value)?;
            return Ok(());
        }
        let mut required = || {
            let given = value.map(OsString::from).or_else(|| rest.next().cloned());
            given.ok_or_else(|| Failure::usage(format_args!("-{name} needs a value")))
        };
        let limit = |text: OsString| {
            let number = text.to_string_lossy().parse::<i64>();
            let number =
                number.map_err(|_| Failure::usage(format_args!("-{name} takes a number")))?;
            Ok::<_, Failure>(Some(usize::try_from(number).unwrap_or(usize::MAX)))
        };
        match name {
            "o" => self.output = Some(required()?.into()),
            "quant-test-stats" => {}
            "split-input-file" => self.split_marker = Some(value.unwrap_or("// -----").to_owned()),
            "mlir-elide-elementsattrs-if-larger" => self.print.elide_above = limit(required()?)?,
            "mlir-print-elementsattrs-with-hex-if-larger" => {
                self.print.hex_above = limit(required()?)?
            }
            "pass-pipeline" | "p" => self
                .pipeline
                .append_anchored(&required()?.to_string_lossy())
                .map_err(Failure::error)?,
            _ if selection::FLAGS.contains(&name) => {
                selection::set(&mut self.selection, name, required()?.to_string_lossy().into())?;
            }
            _ => self.pipeline.append(name, value.unwrap_or_default()).map_err(Failure::error)?,
        }
        Ok(())
    }

    fn switch(&mut self, name: &str) -> Option<&mut bool> {
        Some(match name {
            "allow-unregistered-dialect" => &mut self.parse.allow_unregistered_dialects,
            "verify-diagnostics" => &mut self.verify_diagnostics,
            "verify-each" => &mut self.verify_each,
            "mlir-disable-threading" => &mut self.disable_threading,
            "mlir-timing" => &mut self.timing,
            "mlir-print-op-generic" => &mut self.print.generic,
            "mlir-print-debuginfo" => &mut self.print.debug_info,
            "mlir-print-local-scope" => &mut self.print.local_scope,
            "mlir-print-ir-before-all" => &mut self.print_before,
            "mlir-print-ir-after-all" => &mut self.print_after,
            "help" | "h" => &mut self.help,
            "list-passes" => &mut self.list_passes,
            _ => return None,
        })
    }
}

/// The value of `-name` or `-name=value`.
pub fn parse_switch(name: &str, value: Option<&str>) -> Result<bool, Failure> {
    match value {
        None | Some("1" | "true" | "True" | "TRUE") => Ok(true),
        Some("0" | "false" | "False" | "FALSE") => Ok(false),
        Some(other) => {
            Err(Failure::usage(format_args!("-{name} takes true or false, not {other:?}")))
        }
    }
}

/// `-name=value` or `--name`. The name of anything else is empty.
pub fn split_flag(text: &str) -> (&str, Option<&str>) {
    let flag = text.strip_prefix("--").or(text.strip_prefix('-')).unwrap_or_default();
    flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)))
}
