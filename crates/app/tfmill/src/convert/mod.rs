//! Converts a model to another format.
//!
//! Each target is a function from a [`Model`] to a [`Converted`]. Those that want constant weights
//! start with [`freeze::freeze`].

mod compiled_call;
mod devices;
pub mod foreign;
pub(crate) mod freeze;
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
use std::str::FromStr;

use bytes::Bytes;
pub use quantize::{IoType, Quantization, Scheme};
use tfmill_ir::Arena;
use tfmill_model_tflite::Release;
use tfmill_passes_partition::Device;
use tfmill_syntax::{PrintOptions, print_op};

use crate::error::{bail, escaped};
use crate::input::{Folder, Input};
use crate::output::{NewFolder, write_folder, write_output};
use crate::{Error, Format, Model, Result, job};

/// The formats that can be written.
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

const TARGETS: [(&str, Target); 5] = [
    ("tflite", Target::Tflite),
    ("stablehlo", Target::StableHlo),
    ("graphdef", Target::GraphDef),
    ("saved-model", Target::SavedModel),
    ("mlir", Target::Mlir),
];

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Error::choose("format", name, &TARGETS)
    }
}

impl Target {
    /// The target that `--to FORMAT` asks for, or else that the extension of `output` implies.
    pub fn choose(format: Option<&str>, output: &Path) -> Result<Self> {
        let extension = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match (format, extension.as_str()) {
            (None | Some("graphdef"), "pbtxt") => Ok(Self::GraphDefText),
            (None | Some("stablehlo"), "mlirbc") => Ok(Self::StableHloArtifact),
            (Some(name), _) | (None, name @ ("tflite" | "mlir")) => name.parse(),
            (None, "pb") => Ok(Self::GraphDef),
            (None, _) => {
                let choices = TARGETS.map(|target| target.0).join(", ");
                bail!(
                    "the name {output:?} does not tell the format; add --to with one of {choices}"
                )
            }
        }
    }
}

/// Choices for a conversion. All but `quantization` are for the `.tflite` target.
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

impl Options {
    /// Fails if the options do not go together, or with the target. Converting checks this too.
    pub fn check(&self, target: Target) -> Result {
        if !self.devices.is_empty() && target != Target::Tflite {
            bail!("--devices applies only to .tflite files");
        }
        self.quantization.as_ref().map_or(Ok(()), |how| how.check(target))
    }
}

type FileWriter = dyn Fn(&mut (dyn Write + Send)) -> io::Result<()> + Send + Sync;
type FolderWriter = dyn Fn(&NewFolder) -> io::Result<()> + Send + Sync;

/// A finished model. Its weights are still those of the source, so writing it streams them.
pub struct Converted {
    writer: Writer,
    summary: Option<String>,
    /// Holds the IR that the writer reads.
    arena: Arena,
}

enum Writer {
    File(Box<FileWriter>),
    Folder(Box<FolderWriter>),
}

impl Converted {
    pub(crate) fn new(
        write: impl Fn(&mut (dyn Write + Send)) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self { writer: Writer::File(Box::new(write)), summary: None, arena: Arena::current() }
    }

    fn with_summary(self, lines: &[String]) -> Self {
        Self { summary: (!lines.is_empty()).then(|| escaped(&lines.join("\n"))), ..self }
    }

    /// A few lines about the result, for the user.
    pub fn summary(&self) -> Option<&str> {
        self.summary.as_deref()
    }

    fn folder(write: impl Fn(&NewFolder) -> io::Result<()> + Send + Sync + 'static) -> Self {
        Self { writer: Writer::Folder(Box::new(write)), summary: None, arena: Arena::current() }
    }

    /// Fails for a SavedModel, which can only be saved.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        job::inside(&self.arena, || Ok(self.write_to(&mut bytes)?)).map(|()| bytes)
    }

    fn write_to(&self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        match &self.writer {
            Writer::File(write) => write(out),
            Writer::Folder(_) => Err(io::Error::other("a SavedModel is a folder, not a stream")),
        }
    }

    /// Writes into memory. Gives a model that saves those very bytes, and the same as an input.
    pub(crate) fn written(self, name: &str, assets: &Folder) -> Result<(Self, Input)> {
        let (copy, input) = match &self.writer {
            Writer::File(_) => {
                let bytes = Bytes::from(self.to_bytes()?);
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
    pub fn save(&self, path: impl AsRef<Path>) -> Result {
        let path = path.as_ref();
        job::report("writing", None);
        job::inside(&self.arena, || match &self.writer {
            Writer::Folder(write) if path != Path::new("-") => write_folder(path, write),
            _ => write_output(path, |out| self.write_to(out)),
        })
    }
}

/// Converts a model. Nothing is written until the result is saved.
pub fn convert(model: Model, target: Target, options: &Options) -> Result<Converted> {
    options.check(target)?;
    job::report("converting", None);
    let convert = || match target {
        Target::Mlir => Ok(to_mlir(&model)),
        Target::Tflite => tflite::convert(&model, options),
        _ if tfmill_model_tflite::is_imported(model.module) => {
            bail!("a TensorFlow Lite model converts only to .tflite and to MLIR")
        }
        Target::GraphDef => graph_def::to_binary(in_tensorflow_ops(&model)?),
        Target::GraphDefText => graph_def::to_text(in_tensorflow_ops(&model)?),
        Target::StableHlo => stablehlo::to_text(&model, options),
        Target::StableHloArtifact => stablehlo::to_artifact(&model, options),
        Target::SavedModel if options.quantization.is_some() => {
            compiled_call::convert(&model, options)
        }
        Target::SavedModel => saved_model::convert(in_tensorflow_ops(&model)?),
    };
    job::inside(&model.arena, convert).map_err(|error| error.in_file(&model.name))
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
