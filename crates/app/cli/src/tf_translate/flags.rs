//! The flags of `tf-mlir-translate`, read as LLVM reads them.

use std::ffi::OsString;
use std::path::PathBuf;

use tfmill_model_tensorflow::{FaithfulOptions, TranslateOptions};
use tfmill_syntax::{ParseOptions, PrintOptions};

use super::feeds;
use crate::exit::Failure;

pub const USAGE: &str = "\
tf-mlir-translate TRANSLATION [INPUT|-] [-o OUTPUT]

-graphdef-to-mlir, or -graphdef-to-splatted-mlir for constants of one value
  -tf-input-arrays=a,b:1  -tf-input-data-types=DT_FLOAT,DT_INT32  -tf-input-shapes=1,?:*
  -tf-output-arrays=c  -tf-control-output-arrays=d  -tf-prune-unused-nodes
  -tf-graph-as-function  -tf-enable-soft-placement-on-import  -tf-xla-compile-device-type=GPU
  -tf-upgrade-legacy  -tf-convert-legacy-fed-inputs  -tf-set-original-tf-func-name-on-import
  -tf-enable-shape-inference-on-import
  -tf-enable-unconditionally-use-set-output-shapes-on-import

-savedmodel-signaturedefs-to-mlir, or the same with -lite
  -tf-savedmodel-tags=serve  -tf-savedmodel-exported-names=a,b

-mlir-to-graphdef, or -mlir-to-graph
  -tf-export-entry-func-to-flib  -tf-export-original-func-name  -split-input-file

-mlir-print-debuginfo  -mlir-print-local-scope  -mlir-print-op-generic
";

#[derive(Clone, Copy)]
pub enum Translation {
    ImportGraph { splats_constants: bool },
    ImportSavedModel { verifies: bool },
    ExportGraph,
}

#[derive(Default)]
pub struct Flags {
    pub translation: Option<Translation>,
    pub input: Option<PathBuf>,
    pub output: Option<PathBuf>,
    pub import: TranslateOptions,
    pub export: FaithfulOptions,
    pub selection: tfmill::Selection,
    pub parse: ParseOptions,
    pub print: PrintOptions,
    pub upgrades_legacy: bool,
    pub infers_shapes: bool,
    pub splits_input: bool,
    pub help: bool,
    /// Takes the switches that change nothing here.
    ignored: bool,
}

impl Flags {
    pub fn parse(arguments: &[OsString]) -> Result<Self, Failure> {
        let mut flags = Self::default();
        let [mut arrays, mut data_types, mut shapes] = [const { String::new() }; 3];
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            let text = argument.to_string_lossy();
            let (name, value) = crate::opt::split_flag(&text);
            if let Some(switch) = flags.switch(name) {
                *switch = crate::opt::parse_switch(name, value)?;
                continue;
            }
            let mut required = || {
                let given = value
                    .map(str::to_owned)
                    .or_else(|| Some(arguments.next()?.to_string_lossy().into()));
                given.ok_or_else(|| Failure::usage(format_args!("-{name} needs a value")))
            };
            match name {
                "" if flags.input.is_some() => {
                    return Err(Failure::usage("there can be only one input"));
                }
                "" => flags.input = Some(argument.into()),
                "o" => flags.output = Some(required()?.into()),
                "tf-input-arrays" => arrays = required()?,
                "tf-input-data-types" => data_types = required()?,
                "tf-input-shapes" => shapes = required()?,
                "tf-output-arrays" => flags.import.outputs = feeds::names(&required()?),
                "tf-control-output-arrays" => {
                    flags.import.control_outputs = feeds::names(&required()?)
                }
                "tf-xla-compile-device-type" => flags.import.xla_device_type = required()?,
                "tf-savedmodel-tags" => flags.selection.tags = feeds::names(&required()?),
                "tf-savedmodel-exported-names" => {
                    flags.selection.signatures = feeds::names(&required()?)
                }
                _ => flags.translation = Some(translation(name)?),
            }
        }
        if !arrays.is_empty() {
            flags.import.inputs =
                feeds::parse(&arrays, &data_types, &shapes).map_err(Failure::error)?;
        }
        flags.import.names_resources = flags.upgrades_legacy;
        Ok(flags)
    }

    fn switch(&mut self, name: &str) -> Option<&mut bool> {
        Some(match name {
            "tf-prune-unused-nodes" => &mut self.import.prunes,
            "tf-graph-as-function" => &mut self.import.as_function,
            "tf-convert-legacy-fed-inputs" => &mut self.import.converts_legacy_inputs,
            "tf-upgrade-legacy" => &mut self.upgrades_legacy,
            "tf-enable-shape-inference-on-import" => &mut self.infers_shapes,
            "tf-enable-unconditionally-use-set-output-shapes-on-import" => {
                &mut self.import.trusts_recorded_shapes
            }
            "tf-enable-soft-placement-on-import" => &mut self.import.allows_soft_placement,
            "tf-set-original-tf-func-name-on-import" => &mut self.import.records_function_names,
            "tf-export-entry-func-to-flib" => &mut self.export.main_in_library,
            "tf-export-original-func-name" => &mut self.export.original_names,
            "split-input-file" => &mut self.splits_input,
            "allow-unregistered-dialect" => &mut self.parse.allow_unregistered_dialects,
            "mlir-print-op-generic" => &mut self.print.generic,
            "mlir-print-debuginfo" => &mut self.print.debug_info,
            "mlir-print-local-scope" => &mut self.print.local_scope,
            // The first is for LLVM's own passes, of which none is run.
            "print-after-all" | "mlir-disable-threading" => &mut self.ignored,
            "help" | "h" => &mut self.help,
            _ => return None,
        })
    }
}

fn translation(flag: &str) -> Result<Translation, Failure> {
    Ok(match flag {
        "graphdef-to-mlir" => Translation::ImportGraph { splats_constants: false },
        "graphdef-to-splatted-mlir" => Translation::ImportGraph { splats_constants: true },
        "savedmodel-signaturedefs-to-mlir" => Translation::ImportSavedModel { verifies: true },
        "savedmodel-signaturedefs-to-mlir-lite" => {
            Translation::ImportSavedModel { verifies: false }
        }
        "mlir-to-graphdef" | "mlir-to-graph" => Translation::ExportGraph,
        _ => return Err(Failure::usage(format_args!("-{flag} is not supported; see -help"))),
    })
}
