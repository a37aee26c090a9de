//! `odml_to_stablehlo`: a module of `tf` ops to one of `stablehlo` ops.

use std::ffi::OsString;

use tfmill::internal::{Resizes, lower_to_stablehlo};

use super::{Common, Slot, Source, ToolFlags};
use crate::exit::{self, Failure};

const USAGE: &str = "\
odml_to_stablehlo [INPUT|-] [-o OUTPUT]
  -skip-resize  -smuggle-disallowed-ops
";

impl ToolFlags for Resizes {
    fn slot(&mut self, name: &str) -> Option<Slot<'_>> {
        Some(Slot::Switch(match name {
            "skip-resize" => &mut self.are_skipped,
            "smuggle-disallowed-ops" => &mut self.are_smuggled,
            _ => return None,
        }))
    }
}

pub fn run(arguments: &[OsString]) -> Result<(), Failure> {
    let mut resizes = Resizes { are_skipped: false, are_smuggled: false };
    let common = Common::parse(arguments, &mut resizes)?;
    if common.help {
        return exit::print(USAGE);
    }
    let input = common.input()?;
    let source = Source::of(&input);
    let module = source.parse()?;
    lower_to_stablehlo(module, resizes).map_err(|error| source.error(error))?;
    common.print(module)
}
