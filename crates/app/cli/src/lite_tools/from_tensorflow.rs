//! `tf_tfl_translate`: a GraphDef or a module of `tf` ops to a `.tflite` file.

use std::ffi::OsString;
use std::path::Path;

use tfmill::internal::{Input, PASSES, Resizes, lower_for_tflite, lower_to_stablehlo};
use tfmill_dialect_tensorflow::{executor, tf};
use tfmill_ir::{Attr, Editor, HashSet, Loc, LocKind, Name, Op, Point, sym, verify};
use tfmill_model_tensorflow::{TranslateOptions, translate_graph};
use tfmill_model_tflite::KEEPS_CONSTANTS;
use tfmill_rewrite::{Pipeline, RunOptions};
use tfmill_wire::protobuf;
use tfmill_wire::tensorflow::{GraphDebugInfo, StackFrame};

use super::emit::{self, Emit};
use super::{Common, Slot, Source, ToolFlags};
use crate::exit::{self, Failure};
use crate::tf_translate::feeds;

const USAGE: &str = "\
tf_tfl_translate [INPUT|-] [-o OUTPUT]
  -tf-input-arrays=a,b  -tf-input-data-types=DT_FLOAT,DT_INT32  -tf-input-shapes=1,?:*
  -tf-output-arrays=c  -tf-control-output-arrays=d  -tf-custom-opdefs=TEXT  -tf-debug-info=FILE
  -tf-inference-type=DT_QINT8  -tf-input-min-values=0,-1  -tf-input-max-values=1,1  -quant-stats=FILE
  -tf-upgrade-legacy=false  -input-mlir  -output-mlir  -unfold_batchmatmul
  -enable-hlo-to-tf-conversion  -enable-stablehlo-conversion  -post-training-quantization
";

#[derive(Default)]
struct Flags {
    arrays: String,
    data_types: String,
    shapes: String,
    outputs: String,
    control_outputs: String,
    op_defs: Vec<String>,
    debug_info: String,
    inference_type: String,
    minima: String,
    maxima: String,
    stats_file: String,
    upgrades_legacy: bool,
    reads_mlir: bool,
    writes_mlir: bool,
    unfolds_products: bool,
    keeps_hlo: bool,
    makes_stablehlo: bool,
    is_post_training: bool,
    /// Takes the switches that change nothing here.
    ignored: bool,
    emit: Emit,
}

impl ToolFlags for Flags {
    fn slot(&mut self, name: &str) -> Option<Slot<'_>> {
        Some(match name {
            "tf-input-arrays" => Slot::Text(&mut self.arrays),
            "tf-input-data-types" => Slot::Text(&mut self.data_types),
            "tf-input-shapes" => Slot::Text(&mut self.shapes),
            "tf-output-arrays" => Slot::Text(&mut self.outputs),
            "tf-control-output-arrays" => Slot::Text(&mut self.control_outputs),
            "tf-custom-opdefs" => Slot::Texts(&mut self.op_defs),
            "tf-debug-info" => Slot::Text(&mut self.debug_info),
            "tf-inference-type" => Slot::Text(&mut self.inference_type),
            "tf-input-min-values" => Slot::Text(&mut self.minima),
            "tf-input-max-values" => Slot::Text(&mut self.maxima),
            "quant-stats" => Slot::Text(&mut self.stats_file),
            "tf-upgrade-legacy" => Slot::Switch(&mut self.upgrades_legacy),
            "input-mlir" => Slot::Switch(&mut self.reads_mlir),
            "output-mlir" => Slot::Switch(&mut self.writes_mlir),
            "unfold_batchmatmul" => Slot::Switch(&mut self.unfolds_products),
            "enable-hlo-to-tf-conversion" => Slot::Switch(&mut self.keeps_hlo),
            "enable-stablehlo-conversion" => Slot::Switch(&mut self.makes_stablehlo),
            "post-training-quantization" => Slot::Switch(&mut self.is_post_training),
            "tf-enable-shape-inference-on-import" | "mlir-pretty-debuginfo" => {
                Slot::Switch(&mut self.ignored)
            }
            _ => return self.emit.slot(name),
        })
    }
}

pub fn run(arguments: &[OsString]) -> Result<(), Failure> {
    let mut flags = Flags { upgrades_legacy: true, ..Flags::default() };
    let common = Common::parse(arguments, &mut flags)?;
    if common.help {
        return exit::print(format_args!("{USAGE}  {}", emit::USAGE));
    }
    let input = common.input()?;
    if flags.reads_mlir {
        let source = Source::of(&input);
        return convert(&common, &flags, source.parse()?, source);
    }
    let name = input.name().to_owned();
    let source = Source { name: &name, text: b"" };
    let module = import_graph(&flags, input, source)?;
    source.check(&verify(module))?;
    convert(&common, &flags, module, source)
}

fn import_graph(flags: &Flags, input: Input, source: Source<'_>) -> Result<Op, Failure> {
    let op_defs = flags.op_defs.iter().map(|text| protobuf::parse(text.as_bytes()));
    let op_defs = op_defs.collect::<Result<_, _>>();
    let options = TranslateOptions {
        inputs: feeds::parse(&flags.arrays, &flags.data_types, &flags.shapes)
            .map_err(Failure::error)?,
        outputs: feeds::names(&flags.outputs),
        control_outputs: feeds::names(&flags.control_outputs),
        custom_ops: op_defs
            .map_err(|error| Failure::error(format!("-tf-custom-opdefs: {error}")))?,
        prunes: true,
        converts_legacy_inputs: true,
        ..TranslateOptions::default()
    };
    let module =
        translate_graph(input.into_graph_def()?, &options).map_err(|error| source.error(error))?;
    if !flags.debug_info.is_empty() {
        attach_stacks(module, &read_debug_info(Path::new(&flags.debug_info))?);
    }
    Ok(module)
}

fn read_debug_info(path: &Path) -> Result<GraphDebugInfo, Failure> {
    let in_file = |problem: String| Failure::error(format_args!("{}: {problem}", path.display()));
    let bytes = std::fs::read(path).map_err(|error| in_file(error.to_string()))?;
    let info = protobuf::parse(&bytes).or_else(|_| protobuf::decode(&bytes.into()));
    info.map_err(|error| in_file(error.to_string()))
}

/// Points each op at the Python code that made its node.
fn attach_stacks(module: Op, info: &GraphDebugInfo) {
    let frame = |frame: &StackFrame| {
        let file = Name::new(info.files.get(usize::try_from(frame.file_index).ok()?)?);
        Some(Loc::file(file, frame.line.max(0) as u32, frame.col.max(1) as u32))
    };
    let located = |name: Name| {
        let stack = info.traces.get(&format!("{name}@")).or(info.traces.get(name.as_str()))?;
        let frames = stack.file_line_cols.iter().rev().filter_map(frame);
        let child = frames.reduce(|caller, callee| Loc::call_site(callee, caller))?;
        Some(Loc::new(LocKind::Name { name, child }))
    };
    for op in module.walk() {
        if let Some(loc) = op.loc().layer_name().and_then(located) {
            Editor::new().set_loc(op, loc);
        }
    }
}

fn convert(common: &Common, flags: &Flags, module: Op, source: Source<'_>) -> Result<(), Failure> {
    let is_legacy = |op: Op| matches!(op.kind(), executor::Switch | executor::Merge);
    if !flags.upgrades_legacy && module.walk().any(is_legacy) {
        return Err(source.report(&[module.bare_error(
            "The graph has Control Flow V1 ops. TFLite converter doesn't support Control Flow V1 \
             ops. Consider using Control Flow V2 ops instead.",
        )]));
    }
    // A bare graph holds no values for the variables that such a call would use.
    let is_stateful_call = |op: Op| op.is(tf::StatefulPartitionedCall);
    if !flags.reads_mlir && module.walk().any(is_stateful_call) {
        return Err(source.report(&[module.bare_error(
            "The Graph contains unsupported `StatefulPartionedCallOp`(s); `tfmill convert` takes them",
        )]));
    }
    if flags.makes_stablehlo {
        return convert_to_stablehlo(common, flags, module, source);
    }
    lower_for_tflite(module, flags.unfolds_products, flags.keeps_hlo)
        .map_err(|error| source.error(error))?;
    run_passes(module, &quantization_passes(flags)?, source)?;
    order_by_first_use(module);
    if !flags.writes_mlir {
        return flags.emit.write(module, source, common.output());
    }
    let passes = ["tfl-legalize-tf-while", "tfl-raise-custom-ops"];
    run_passes(module, &passes.map(|pass| (pass, String::new())), source)?;
    common.print(module)
}

fn convert_to_stablehlo(
    common: &Common,
    flags: &Flags,
    module: Op,
    source: Source<'_>,
) -> Result<(), Failure> {
    let resizes = Resizes { are_skipped: true, are_smuggled: true };
    lower_to_stablehlo(module, resizes).map_err(|error| source.error(error))?;
    if flags.writes_mlir {
        return common.print(module);
    }
    let metadata = module.attr(sym!("tfl.metadata")).and_then(Attr::as_dict).unwrap_or_default();
    let metadata = metadata.with(KEEPS_CONSTANTS.into(), Attr::string("true"));
    Editor::new().set_attr(module, sym!("tfl.metadata"), metadata.as_attr());
    flags.emit.write(module, source, common.output())
}

/// Each with its options.
fn quantization_passes(flags: &Flags) -> Result<Vec<(&'static str, String)>, Failure> {
    let is_signed = match flags.inference_type.as_str() {
        "" | "DT_FLOAT" => return Ok(vec![("mill-use-trained-ranges", String::new())]),
        "DT_INT8" | "DT_QINT8" => true,
        "DT_QUINT8" | "DT_UINT8" => false,
        other => {
            return Err(Failure::error(format_args!(
                "-tf-inference-type takes DT_FLOAT, DT_QINT8 or DT_QUINT8, not {other}"
            )));
        }
    };
    let stats = match flags.stats_file.as_str() {
        "" => String::new(),
        path => std::fs::read_to_string(path)
            .map_err(|error| Failure::error(format_args!("{path}: {error}")))?,
    };
    let bounds = flags.minima.split_terminator(',').zip(flags.maxima.split_terminator(','));
    let ranges: Vec<String> = bounds.map(|(min, max)| format!("{min}|{max}")).collect();
    Ok(vec![
        ("quant-import-stats", format!("stats={{{stats}}}")),
        (
            "tfl-prepare-quantize",
            format!(
                "quantize-signed={is_signed} post-training-quantize={} input-ranges={{{}}}",
                flags.is_post_training,
                ranges.join(",")
            ),
        ),
        ("tfl-quantize", String::new()),
        ("tfl-post-quantize", String::new()),
    ])
}

fn run_passes(module: Op, passes: &[(&str, String)], source: Source<'_>) -> Result<(), Failure> {
    let mut pipeline = Pipeline::new(&PASSES, "builtin.module");
    for (pass, options) in passes {
        pipeline.append(pass, options).map_err(Failure::error)?;
    }
    match pipeline.run(module, &RunOptions::default()) {
        (true, _) => Ok(()),
        (false, errors) => Err(source.report(&errors)),
    }
}

/// TensorFlow imports a function when it first meets a use.
fn order_by_first_use(module: Op) {
    let mut placed = HashSet::default();
    let mut order = Vec::new();
    for op in module.walk() {
        op.for_each_symbol_ref(&mut |symbol| order.extend(op.resolve(symbol)));
    }
    for function in order.into_iter().filter(|&op| !op.is_public() && placed.insert(op)) {
        Editor::new().move_op(function, Point::End(module.body()));
    }
}
