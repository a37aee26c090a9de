//! `tf-to-stablehlo-translate`: lowers the MLIR of a TensorFlow model to StableHLO.

use std::ffi::OsString;

use tfmill::internal::PASSES;
use tfmill_rewrite::{Pipeline, RunOptions};

use super::{Common, Slot, Source, ToolFlags};
use crate::exit::{self, Failure};

const USAGE: &str = "\
tf-to-stablehlo-translate [INPUT|-] [-o OUTPUT]
  -input-arg-shapes=1,224,224,3:1   The shape of each argument of @main

It reads MLIR. For a SavedModel, use tfmill convert --to stablehlo.
";

#[derive(Default)]
struct Flags {
    shapes: String,
}

impl ToolFlags for Flags {
    fn slot(&mut self, name: &str) -> Option<Slot<'_>> {
        (name == "input-arg-shapes").then_some(Slot::Text(&mut self.shapes))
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
    let module = source.parse()?;

    let mut pipeline = Pipeline::new(&PASSES, "builtin.module");
    if !flags.shapes.is_empty() {
        let options = format!("input-arg-shapes={}", flags.shapes);
        pipeline.append("tf-shape-inference", &options).map_err(Failure::error)?;
    }
    pipeline.append("mill-translate-to-stablehlo", "").map_err(Failure::error)?;
    if let (false, errors) = pipeline.run(module, &RunOptions::default()) {
        return Err(source.report(&errors));
    }
    common.print(module)
}
