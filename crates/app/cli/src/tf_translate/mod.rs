//! `tf-mlir-translate`: GraphDefs and SavedModels to MLIR, and MLIR to a GraphDef.

pub mod feeds;
mod flags;

use std::ffi::OsString;
use std::path::Path;

use flags::{Flags, Translation};
use tfmill::internal::{Input, PASSES, import, import_unverified, write_output};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Diagnostic, Editor, Op, sym, verify};
use tfmill_model_tensorflow::{export_faithful_graph, translate_graph};
use tfmill_rewrite::{Pipeline, RunOptions};
use tfmill_syntax::{ParseOptions, PrintOptions, parse_module, print_op};
use tfmill_wire::protobuf;

use crate::exit::{self, Failure};
use crate::opt::{report, split};

pub fn run(arguments: &[OsString]) -> Result<(), Failure> {
    let flags = Flags::parse(arguments)?;
    let Some(translation) = flags.translation.filter(|_| !flags.help) else {
        return if flags.help {
            exit::print(flags::USAGE)
        } else {
            Err(Failure::usage(flags::USAGE))
        };
    };
    let [input, output] =
        [&flags.input, &flags.output].map(|path| path.as_deref().unwrap_or(Path::new("-")));
    let module = match translation {
        Translation::ExportGraph => return export(&flags, &Input::open(input)?, output),
        Translation::ImportSavedModel { verifies: true } => {
            import(Input::open(input)?, &flags.selection)?
        }
        Translation::ImportSavedModel { .. } => {
            import_unverified(Input::open(input)?, &flags.selection)?
        }
        Translation::ImportGraph { splats_constants } => {
            let module = import_graph(&flags, input)?;
            if splats_constants {
                splat_constants(module);
            }
            module
        }
    };
    // Custom syntax relies on the verifier.
    let print =
        PrintOptions { generic: flags.print.generic || !verify(module).is_empty(), ..flags.print };
    Ok(write_output(output, |out| print_op(module, &print, out).and_then(|()| writeln!(out)))?)
}

fn import_graph(flags: &Flags, path: &Path) -> Result<Op, Failure> {
    let unreadable = |error| {
        Failure::error(format_args!("Error parsing Protobuf: {error}\nCould not parse input proto"))
    };
    let input = Input::open(path).map_err(unreadable)?;
    let name = input.name().to_owned();
    let graph = input.into_graph_def().map_err(unreadable)?;
    let module = translate_graph(graph, &flags.import)
        .map_err(|error| Failure::error(format_args!("{name}: {error}")))?;
    check(&verify(module), &name, b"")?;

    let mut pipeline = Pipeline::new(&PASSES, "builtin.module");
    let steps = [
        (flags.upgrades_legacy, "mill-functionalize-graphs"),
        (flags.infers_shapes, "tf-shape-inference"),
    ];
    for (_, pass) in steps.into_iter().filter(|step| step.0) {
        pipeline.append(pass, "").map_err(Failure::error)?;
    }
    match pipeline.run(module, &RunOptions::default()) {
        (true, _) => Ok(module),
        (false, diagnostics) => check(&diagnostics, &name, b"").and(Err(Failure::Reported)),
    }
}

/// Makes a model small enough to share: each tensor of floats repeats its first element.
fn splat_constants(module: Op) {
    let ed = &mut Editor::new();
    for op in module.walk().filter(|op| op.is(tf::Const) && op.ty().element().is_float()) {
        let tensor = op.attr(sym!("value")).and_then(Attr::as_tensor);
        if let Some(splat) = tensor.and_then(|tensor| tensor.splat_to(tensor.shape())) {
            ed.set_attr(op, sym!("value"), Attr::dense(op.ty(), splat));
        }
    }
}

fn export(flags: &Flags, input: &Input, output: &Path) -> Result<(), Failure> {
    let name = input.name();
    let text = input
        .mlir_text()
        .ok_or_else(|| Failure::error(format_args!("{name}: this is not MLIR")))?;
    let export_part = |(part, line_offset)| {
        let failed = |error| check(&[error], name, text).err().unwrap_or(Failure::Reported);
        let module = parse_module(part, name, &ParseOptions { line_offset, ..flags.parse })
            .map_err(failed)?;
        check(&verify(module), name, text)?;
        export_faithful_graph(module, flags.export).map_err(failed)
    };
    // Every part gets to report its error.
    let parts = split(text, flags.splits_input.then_some("// -----"));
    let graphs: Vec<_> = parts.into_iter().map(export_part).collect();
    let graphs = graphs.into_iter().collect::<Result<Vec<_>, Failure>>()?;
    Ok(write_output(output, |out| graphs.iter().try_for_each(|graph| protobuf::print(graph, out)))?)
}

/// Reports the errors, and fails if there are any.
fn check(errors: &[Diagnostic], file: &str, text: &[u8]) -> Result<(), Failure> {
    exit::report(report::diagnostics(errors, file, text));
    if errors.is_empty() { Ok(()) } else { Err(Failure::Reported) }
}
