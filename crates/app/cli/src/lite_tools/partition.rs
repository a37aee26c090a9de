//! `tac-translate`: divides a `.tflite` file, or its MLIR, among devices.

use std::ffi::OsString;

use tfmill::internal::{PASSES, write_output};
use tfmill_model_tflite::{ExportOptions, export, import};
use tfmill_rewrite::{Pipeline, RunOptions};

use super::{Common, Slot, Source, ToolFlags};
use crate::exit::{self, Failure};

const USAGE: &str = "\
tac-translate [INPUT|-] -device-specs=GPU,CPU [-o OUTPUT]
  -input-mlir  -output-mlir
";

#[derive(Default)]
struct Flags {
    devices: String,
    reads_mlir: bool,
    writes_mlir: bool,
}

impl ToolFlags for Flags {
    fn slot(&mut self, name: &str) -> Option<Slot<'_>> {
        Some(match name {
            "device-specs" => Slot::Text(&mut self.devices),
            "input-mlir" => Slot::Switch(&mut self.reads_mlir),
            "output-mlir" => Slot::Switch(&mut self.writes_mlir),
            _ => return None,
        })
    }
}

pub fn run(arguments: &[OsString]) -> Result<(), Failure> {
    let mut flags = Flags::default();
    let common = Common::parse(arguments, &mut flags)?;
    if common.help {
        return exit::print(USAGE);
    }
    let input = common.input()?;
    let source = Source::of(&input);
    let module = match flags.reads_mlir {
        true => source.parse()?,
        false => import(input.tflite_bytes()?).map_err(|problem| source.error(problem))?,
    };

    let mut pipeline = Pipeline::new(&PASSES, "builtin.module");
    let options =
        format!("device-specs={} dequantize=true record={}", flags.devices, !flags.writes_mlir);
    pipeline.append("mill-partition", &options).map_err(Failure::error)?;
    // Merging reshapes would lose their devices, which a file must keep.
    if flags.writes_mlir {
        pipeline.append("canonicalize", "").map_err(Failure::error)?;
    }
    if let (false, errors) = pipeline.run(module, &RunOptions::default()) {
        return Err(source.report(&errors));
    }
    if flags.writes_mlir {
        return common.print(module);
    }
    let file = export(module, ExportOptions::default()).map_err(|error| source.report(&[error]))?;
    Ok(write_output(common.output(), |out| file.write_to(out))?)
}
