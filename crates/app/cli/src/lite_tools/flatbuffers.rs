//! `flatbuffer_translate` and `flatbuffer_to_string`: `.tflite` files to and from text.

use std::ffi::OsString;

use tfmill::internal::{PASSES, write_output};
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, sym};
use tfmill_model_tflite::{Listing, UpstreamForm, import};
use tfmill_rewrite::{Pipeline, RunOptions};

use super::emit::{self, Emit};
use super::{Common, Slot, Source, ToolFlags};
use crate::exit::{self, Failure};
use crate::tf_translate::feeds::names;

const USAGE: &str = "\
flatbuffer_to_string INPUT|-

flatbuffer_translate -tflite-flatbuffer-to-mlir [INPUT|-] [-o OUTPUT]
  -input-arrays=a,b  -output-arrays=c  -experimental-prune-unreachable-nodes-unconditionally
  -use-external-constant  -disable-vhlo-to-stablehlo  -mlir-print-debuginfo  -mlir-print-op-generic

flatbuffer_translate -mlir-to-tflite-flatbuffer [INPUT|-] [-o OUTPUT]
";

#[derive(Default)]
struct Flags {
    exports: bool,
    imports: bool,
    inputs: String,
    outputs: String,
    form: UpstreamForm,
    emit: Emit,
}

impl ToolFlags for Flags {
    fn slot(&mut self, name: &str) -> Option<Slot<'_>> {
        Some(match name {
            "mlir-to-tflite-flatbuffer" => Slot::Switch(&mut self.exports),
            "tflite-flatbuffer-to-mlir" => Slot::Switch(&mut self.imports),
            "input-arrays" => Slot::Text(&mut self.inputs),
            "output-arrays" => Slot::Text(&mut self.outputs),
            "disable-vhlo-to-stablehlo" => Slot::Switch(&mut self.form.keeps_versions),
            "use-external-constant" => Slot::Switch(&mut self.form.external_constants),
            "experimental-prune-unreachable-nodes-unconditionally" => {
                Slot::Switch(&mut self.form.prunes)
            }
            _ => return self.emit.slot(name),
        })
    }
}

pub fn translate(arguments: &[OsString]) -> Result<(), Failure> {
    let mut flags = Flags::default();
    let common = Common::parse(arguments, &mut flags)?;
    let usage = format!("{USAGE}  {}", emit::USAGE);
    match (flags.exports, flags.imports) {
        _ if common.help => exit::print(usage),
        (true, false) => {
            let input = common.input()?;
            let source = Source::of(&input);
            flags.emit.write(source.parse()?, source, common.output())
        }
        (false, true) => to_mlir(&common, flags),
        _ => Err(Failure::usage(usage)),
    }
}

pub fn to_string(arguments: &[OsString]) -> Result<(), Failure> {
    let common = Common::parse(arguments, &mut Flags::default())?;
    if common.help {
        return exit::print("flatbuffer_to_string INPUT|-\n");
    }
    let input = common.input()?;
    let listing =
        Listing::of(input.tflite_bytes()?).map_err(|problem| Source::of(&input).error(problem))?;
    Ok(write_output(common.output(), |out| listing.write_to(out))?)
}

fn to_mlir(common: &Common, flags: Flags) -> Result<(), Failure> {
    let input = common.input()?;
    let source = Source::of(&input);
    let module = import(input.tflite_bytes()?).map_err(|problem| source.error(problem))?;
    let (inputs, outputs) = (names(&flags.inputs), names(&flags.outputs));
    let form = UpstreamForm { inputs, outputs, ..flags.form };
    form.apply(module, source.name).map_err(|problem| source.error(problem))?;

    let mut pipeline = Pipeline::new(&PASSES, "builtin.module");
    pipeline.append("tfl-legalize-tf-while", "").map_err(Failure::error)?;
    if let (false, errors) = pipeline.run(module, &RunOptions::default()) {
        return Err(source.report(&errors));
    }
    // A file does not say whether a loop has state.
    for op in module.walk().filter(|op| op.is(tfl::While)) {
        Editor::new().remove_attr(op, sym!("is_stateless"));
    }
    common.print(module)
}
