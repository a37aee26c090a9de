//! `tfmill convert`.

use std::ffi::OsString;
use std::path::PathBuf;

use lexopt::prelude::*;
use tfmill::{Model, Options, Selection, Target, VerifyOptions};

use super::{Command, quantize, verify};
use crate::exit::{self, Failure};
use crate::selection;

pub const COMMAND: Command = Command {
    name: "convert",
    arguments: "INPUT -o OUTPUT",
    summary: "Converts a SavedModel, a GraphDef, a .tflite file, StableHLO or MLIR",
    details: &[FLAGS_HELP, verify::SHARED_USAGE, quantize::USAGE, selection::USAGE],
    example: "tfmill convert saved_model -o model.tflite --verify",
    run,
};

const FLAGS_HELP: &str = "Either path may be - for a standard stream.

  --to FORMAT            tflite, stablehlo, graphdef, saved-model or mlir. By default, the
                         output's extension tells: .tflite, .mlirbc, .pb, .pbtxt or .mlir
  --runtime 2.14         Refuse ops that this release of TensorFlow Lite lacks
  --allow-flex           Leave ops without builtins to TensorFlow's own kernels
  --allow-custom         Write other ops as custom ones, whose kernels your app supplies
  --fused-lstm           Use the runtime's LSTM op, whose state lasts between calls
  --devices GPU,CPU      Divide the ops among GPU, NNAPI and CPU, and record where each runs
  --verify               Run source and result, and write nothing if they differ
";

pub fn run(arguments: &[OsString]) -> Result<(), Failure> {
    let (mut input, mut output, mut format) = (None, None, None);
    let (mut selection, mut options) = (Selection::default(), Options::default());
    let (mut verifies, mut verification) = (false, None);
    let mut quantizing = quantize::Flags::default();
    let mut parser = lexopt::Parser::from_args(arguments);
    while let Some(argument) = parser.next()? {
        match argument {
            Short('h') | Long("help") => return COMMAND.print_help(),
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
        return Err(COMMAND.needs("an input and an output"));
    };
    let target = Target::choose(format.as_deref(), &output).map_err(Failure::usage)?;
    options.quantization = quantizing.finish()?;
    options.check(target).map_err(Failure::usage)?;
    quantizing.load_calibration(&mut options)?;
    selection.allow_unknown_ops = options.allow_custom;
    let (converted, report) = match (verifies, verification) {
        (false, None) => {
            (tfmill::convert(Model::load(&input, &selection)?, target, &options)?, None)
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
