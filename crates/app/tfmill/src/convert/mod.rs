//! Converts a model to another format.
//!
//! Each target is a function from a [`Model`] to a [`Converted`]. Those that want constant weights
//! start with [`freeze::freeze`].

mod devices;
pub mod foreign;
mod freeze;
mod fused_lstm;
mod graph_def;
mod hlo;
pub mod lite_hlo;
mod loop_shapes;
mod quantize;
mod saved_model;
mod stablehlo;
pub(crate) mod tflite;
mod unsupported;

use std::io::{self, Write};
use std::path::Path;

use bytes::Bytes;
pub use quantize::{IoType, Quantization, Scheme};
use tfmill_model_tflite::Release;
use tfmill_passes_partition::Device;
use tfmill_syntax::{PrintOptions, print_op};

use crate::error::bail;
use crate::input::{Folder, Input};
use crate::output::{NewFolder, write_folder, write_output};
use crate::{Format, Model, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    Tflite,
    /// As text.
    StableHlo,
    /// As a portable artifact, in MLIR bytecode.
    StableHloArtifact,
    GraphDef,
    /// A GraphDef in protobuf's text format.
    GraphDefText,
    SavedModel,
    Mlir,
}

/// Choices for the `.tflite` target.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Writes as custom ops those that have no other form. The app must supply their kernels.
    pub allow_custom: bool,
    /// Leaves to TensorFlow's own kernels the ops that builtins cannot express.
    pub allow_flex: bool,
    /// Uses the runtime's own LSTM op, whose state lasts until the app resets it.
    pub fused_lstm: bool,
    /// Refuses ops that need a later runtime than this.
    pub runtime: Option<Release>,
    pub quantization: Option<Quantization>,
    /// Divides the ops among these and the CPU, and records the result in the file's metadata.
    pub devices: Vec<Device>,
}

type FileWriter = dyn Fn(&mut (dyn Write + Send)) -> io::Result<()>;
type FolderWriter = dyn Fn(&NewFolder) -> io::Result<()>;

/// A finished model. Its weights are still those of the source, so writing it streams them.
pub struct Converted {
    writer: Writer,
    summary: Option<String>,
}

enum Writer {
    File(Box<FileWriter>),
    Folder(Box<FolderWriter>),
}

impl Converted {
    fn new(write: impl Fn(&mut (dyn Write + Send)) -> io::Result<()> + 'static) -> Self {
        Self { writer: Writer::File(Box::new(write)), summary: None }
    }

    /// A few lines about the result, for the user.
    pub fn summary(&self) -> Option<&str> {
        self.summary.as_deref()
    }

    fn folder(write: impl Fn(&NewFolder) -> io::Result<()> + 'static) -> Self {
        Self { writer: Writer::Folder(Box::new(write)), summary: None }
    }

    /// Fails for a SavedModel, which can only be saved.
    pub fn write_to(&self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        match &self.writer {
            Writer::File(write) => write(out),
            Writer::Folder(_) => Err(io::Error::other("a SavedModel is a folder, not a stream")),
        }
    }

    /// Writes into memory. Gives a model that saves those very bytes, and the same as an input.
    pub(crate) fn written(self, name: &str, assets: &Folder) -> Result<(Self, Input)> {
        let (copy, input) = match &self.writer {
            Writer::File(write) => {
                let mut bytes = Vec::new();
                write(&mut bytes)?;
                let bytes = Bytes::from(bytes);
                let input = Input::of_file(name, bytes.clone(), assets)?;
                (Self::new(move |out| out.write_all(&bytes)), input)
            }
            Writer::Folder(write) => {
                let folder = NewFolder::Memory(Default::default());
                write(&folder)?;
                let NewFolder::Memory(files) = folder else { unreachable!("it was just made") };
                let files = files.into_inner();
                let input = Input::of_files(name, files.clone())?;
                let write = move |folder: &NewFolder| {
                    files
                        .iter()
                        .try_for_each(|(name, x)| folder.write(name, |out| out.write_all(x)))
                };
                (Self::folder(write), input)
            }
        };
        Ok((Self { summary: self.summary, ..copy }, input))
    }

    /// Replaces what is at `path` only once all is written. `-` is standard output.
    pub fn save(&self, path: &Path) -> Result {
        match &self.writer {
            Writer::Folder(write) if path != Path::new("-") => write_folder(path, write),
            _ => write_output(path, |out| self.write_to(out)),
        }
    }
}

pub fn convert(model: Model, target: Target) -> Result<Converted> {
    convert_with(model, target, &Options::default())
}

pub fn convert_with(model: Model, target: Target, options: &Options) -> Result<Converted> {
    let convert = || match target {
        _ if options.quantization.is_some() && target != Target::Tflite => {
            bail!("only a .tflite file can be quantized")
        }
        Target::Mlir => Ok(to_mlir(&model)),
        Target::Tflite => tflite::convert(&model, options),
        _ if tfmill_model_tflite::is_imported(model.module) => {
            bail!("a TensorFlow Lite model converts only to .tflite and to MLIR")
        }
        Target::GraphDef => graph_def::to_binary(in_tensorflow_ops(&model)?),
        Target::GraphDefText => graph_def::to_text(in_tensorflow_ops(&model)?),
        Target::StableHlo => stablehlo::to_text(&model),
        Target::StableHloArtifact => stablehlo::to_artifact(&model),
        Target::SavedModel => saved_model::convert(in_tensorflow_ops(&model)?),
    };
    convert().map_err(|error| error.in_file(&model.name))
}

/// An `XlaCallModule` is one of those, and stays.
fn in_tensorflow_ops(model: &Model) -> Result<&Model> {
    hlo::to_tensorflow(model, false)?;
    let left = model.module.walk().filter(|&op| hlo::is_hlo(op));
    unsupported::refuse(left, "TensorFlow's ops", "`--to stablehlo` keeps them").map(|()| model)
}

fn to_mlir(model: &Model) -> Converted {
    // Locations carry the names of nodes. Those of parsed text would carry its path instead.
    let debug_info = model.format != Format::Mlir;
    let options = PrintOptions { debug_info, local_scope: true, ..PrintOptions::default() };
    let module = model.module;
    Converted::new(move |out| print_op(module, &options, out).and_then(|()| out.write_all(b"\n")))
}
