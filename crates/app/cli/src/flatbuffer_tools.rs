//! `flatbuffer_translate` and `flatbuffer_to_string`: `.tflite` files to and from text.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use tfmill::internal::{Input, PASSES, write_output};
use tfmill_ir::verify;
use tfmill_model_tflite::{ExportOptions, Listing, UpstreamLayout, export, forget_stored, import};
use tfmill_rewrite::{Pipeline, RunOptions};
use tfmill_syntax::{ParseOptions, PrintOptions, parse_module, print_op};

use crate::exit::{self, Failure};
use crate::opt::{parse_switch, report};

const USAGE: &str = "\
flatbuffer_translate -mlir-to-tflite-flatbuffer [INPUT|-] [-o OUTPUT]
  -strip-debug-info  -disable-buffer-deduping  -use-buffer-offset

flatbuffer_translate -tflite-flatbuffer-to-mlir [INPUT|-] [-o OUTPUT]
  -mlir-print-debuginfo  -mlir-print-op-generic

flatbuffer_to_string INPUT|-
";

#[derive(Default)]
struct Flags {
    input: Option<PathBuf>,
    output: Option<PathBuf>,
    exports: bool,
    imports: bool,
    strips_names: bool,
    repeats_buffers: bool,
    weights_follow: bool,
    print: PrintOptions,
    help: bool,
}

impl Flags {
    fn parse(arguments: &[OsString]) -> Result<Self, Failure> {
        let mut flags = Self::default();
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            let text = argument.to_string_lossy();
            let (name, value) = crate::opt::split_flag(&text);
            match name {
                "" if flags.input.is_some() => {
                    return Err(Failure::usage("there can be only one input"));
                }
                "" => flags.input = Some(argument.into()),
                "o" => {
                    let path =
                        value.map(PathBuf::from).or_else(|| arguments.next().map(PathBuf::from));
                    flags.output = Some(path.ok_or_else(|| Failure::usage("-o needs a value"))?);
                }
                _ => {
                    let switch = flags.switch(name)?;
                    *switch = parse_switch(name, value)?;
                }
            }
        }
        Ok(flags)
    }

    fn switch(&mut self, name: &str) -> Result<&mut bool, Failure> {
        Ok(match name {
            "mlir-to-tflite-flatbuffer" => &mut self.exports,
            "tflite-flatbuffer-to-mlir" => &mut self.imports,
            "strip-debug-info" => &mut self.strips_names,
            "disable-buffer-deduping" => &mut self.repeats_buffers,
            "use-buffer-offset" => &mut self.weights_follow,
            "mlir-print-debuginfo" => &mut self.print.debug_info,
            "mlir-print-op-generic" => &mut self.print.generic,
            "help" | "h" => &mut self.help,
            _ => return Err(Failure::usage(format_args!("-{name} is not supported; see -help"))),
        })
    }

    fn input(&self) -> Result<Input, Failure> {
        Ok(Input::open(self.input.as_deref().unwrap_or(Path::new("-")))?)
    }

    fn output(&self) -> &Path {
        self.output.as_deref().unwrap_or(Path::new("-"))
    }
}

pub fn translate(arguments: &[OsString]) -> Result<(), Failure> {
    let flags = Flags::parse(arguments)?;
    match (flags.exports, flags.imports) {
        _ if flags.help => exit::print(USAGE),
        (true, false) => from_mlir(&flags),
        (false, true) => to_mlir(&flags),
        _ => Err(Failure::usage(USAGE)),
    }
}

pub fn to_string(arguments: &[OsString]) -> Result<(), Failure> {
    let flags = Flags::parse(arguments)?;
    if flags.help {
        return exit::print(USAGE);
    }
    let input = flags.input()?;
    let listing =
        Listing::of(input.tflite_bytes()?).map_err(|problem| in_file(&input, &problem))?;
    Ok(write_output(flags.output(), |out| listing.write_to(out))?)
}

fn in_file(input: &Input, problem: &str) -> Failure {
    Failure::error(format_args!("{}: {problem}", input.name()))
}

fn to_mlir(flags: &Flags) -> Result<(), Failure> {
    let input = flags.input()?;
    let module = import(input.tflite_bytes()?).map_err(|problem| in_file(&input, &problem))?;
    forget_stored(module);
    let mut pipeline = Pipeline::new(&PASSES, "builtin.module");
    pipeline.append("tfl-legalize-tf-while", "").map_err(Failure::error)?;
    if let (false, errors) = pipeline.run(module, &RunOptions::default()) {
        exit::report(report::diagnostics(&errors, input.name(), b""));
        return Err(Failure::Reported);
    }
    // Custom syntax relies on the verifier.
    let print =
        PrintOptions { generic: flags.print.generic || !verify(module).is_empty(), ..flags.print };
    Ok(write_output(flags.output(), |out| {
        print_op(module, &print, out).and_then(|()| writeln!(out))
    })?)
}

fn from_mlir(flags: &Flags) -> Result<(), Failure> {
    let input = flags.input()?;
    let text = input.mlir_text().ok_or_else(|| in_file(&input, "this is not MLIR"))?;
    let failed = |errors: &[_]| {
        exit::report(report::diagnostics(errors, input.name(), text));
        Failure::Reported
    };
    let module = parse_module(text, input.name(), &ParseOptions::default())
        .map_err(|error| failed(&[error]))?;
    let errors = verify(module);
    if !errors.is_empty() {
        return Err(failed(&errors));
    }
    let layout =
        UpstreamLayout { strips_names: flags.strips_names, shares_buffers: !flags.repeats_buffers };
    let options = ExportOptions {
        weights_follow: flags.weights_follow,
        upstream_layout: Some(layout),
        ..ExportOptions::default()
    };
    let exported = export(module, options).map_err(|error| failed(&[error]))?;
    Ok(write_output(flags.output(), |out| exported.write_to(out))?)
}
