//! `tfmill convert`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use lexopt::prelude::*;
use tfmill::{Model, Options, Selection, Target, VerifyOptions};

use crate::exit::{self, Failure};
use crate::{quantize, selection, verify};

const USAGE: &str = "\
tfmill convert INPUT -o OUTPUT [--to FORMAT]

Converts a SavedModel, a GraphDef, a .tflite file or MLIR. Either path may be - for a standard stream.

  --to FORMAT            tflite, stablehlo, graphdef, saved-model or mlir. By default, the
                         output's extension tells: .tflite, .mlirbc, .pb, .pbtxt or .mlir
  --runtime 2.14         refuses ops that this release of TensorFlow Lite lacks
  --allow-flex           leaves ops without builtins to TensorFlow's own kernels
  --fused-lstm           uses the runtime's LSTM op, whose state lasts between calls
  --allow-custom         writes other ops as custom ones, whose kernels your app supplies
  --devices GPU,CPU      divides the ops among GPU, NNAPI and CPU, and records where each runs
  --verify               runs source and result, and writes nothing if they differ
";

const FORMATS: [(&str, Target); 5] = [
    ("tflite", Target::Tflite),
    ("stablehlo", Target::StableHlo),
    ("graphdef", Target::GraphDef),
    ("saved-model", Target::SavedModel),
    ("mlir", Target::Mlir),
];

pub fn run(arguments: &[OsString]) -> Result<(), Failure> {
    let (mut input, mut output, mut format) = (None, None, None);
    let (mut selection, mut options) = (Selection::default(), Options::default());
    let (mut verifies, mut verification) = (false, None);
    let mut quantizing = quantize::Flags::default();
    let mut parser = lexopt::Parser::from_args(arguments);
    while let Some(argument) = parser.next()? {
        match argument {
            Short('h') | Long("help") => {
                return exit::print(format_args!(
                    "{USAGE}  {}  {}  {}",
                    verify::SHARED_USAGE,
                    quantize::USAGE,
                    selection::USAGE
                ));
            }
            Short('o') => output = Some(PathBuf::from(parser.value()?)),
            Long("to") => format = Some(parser.value()?.string()?),
            Long("allow-flex") => options.allow_flex = true,
            Long("allow-custom") => options.allow_custom = true,
            Long("fused-lstm") => options.fused_lstm = true,
            Long("runtime") => options.runtime = Some(parser.value()?.parse()?),
            Long("integer-only") => quantizing.integer_only = true,
            Long(flag) if quantize::FLAGS.contains(&flag) => {
                quantizing.set(&String::from(flag), parser.value()?)?;
            }
            Long("verify") => verifies = true,
            Long(flag) if verify::FLAGS.contains(&flag) => {
                let options = verification.get_or_insert_with(VerifyOptions::default);
                verify::set(options, &String::from(flag), parser.value()?)?;
            }
            Long(flag) if selection::FLAGS.contains(&flag) => {
                selection::set(&mut selection, &String::from(flag), parser.value()?.string()?)?;
            }
            Long("devices") => {
                let list = parser.value()?.string()?;
                let devices = list.split(',').map(str::parse).collect::<Result<_, String>>();
                options.devices = devices.map_err(Failure::usage)?;
            }
            Value(path) if input.is_none() => input = Some(PathBuf::from(path)),
            other => return Err(other.unexpected().into()),
        }
    }
    let (Some(input), Some(output)) = (input, output) else {
        return Err(Failure::usage(
            "convert needs an input and an output: tfmill convert INPUT -o OUTPUT",
        ));
    };
    let target = target(format.as_deref(), &output)?;
    options.quantization = quantizing.finish()?;
    if !options.devices.is_empty() && target != Target::Tflite {
        return Err(Failure::usage("--devices applies only to .tflite files"));
    }
    if options.quantization.is_some() && target != Target::Tflite {
        return Err(Failure::usage("--quantize applies only to .tflite files"));
    }
    selection.allow_unknown_ops = options.allow_custom;
    let (converted, report) = match (verifies, verification) {
        (false, None) => {
            (tfmill::convert_with(Model::load(&input, &selection)?, target, &options)?, None)
        }
        (false, Some(_)) => {
            return Err(Failure::usage("--inputs, --tolerance and --max-iterations need --verify"));
        }
        (true, verification) => {
            let verification = verification.unwrap_or_default();
            let (converted, report) =
                tfmill::convert_verified(&input, &selection, target, &options, &verification)?;
            (converted, Some(report))
        }
    };
    converted.save(&output)?;
    converted.summary().inspect(|summary| exit::report(format_args!("{summary}\n")));
    report.inspect(|report| exit::report(format_args!("{}\n", report.summary())));
    Ok(())
}

fn target(format: Option<&str>, output: &Path) -> Result<Target, Failure> {
    let extension = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let choices = FORMATS.map(|format| format.0).join(", ");
    let name = match (format, extension.as_str()) {
        (None | Some("graphdef"), "pbtxt") => return Ok(Target::GraphDefText),
        (None | Some("stablehlo"), "mlirbc") => return Ok(Target::StableHloArtifact),
        (Some(name), _) | (None, name @ ("tflite" | "mlir")) => name,
        (None, "pb") => "graphdef",
        (None, _) => {
            let problem = format_args!("the name {output:?} does not tell the format");
            return Err(Failure::usage(format_args!("{problem}; add --to with one of {choices}")));
        }
    };
    let found = FORMATS.iter().find(|format| format.0 == name).map(|format| format.1);
    found.ok_or_else(|| {
        Failure::usage(format_args!("unknown format {name:?}; --to takes {choices}"))
    })
}
