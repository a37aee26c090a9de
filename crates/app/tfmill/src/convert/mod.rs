//! Converts a model to another format.
//!
//! Each target is a function from a [`Model`] to a [`Converted`]. Those that want constant weights
//! start with [`freeze::freeze`].

mod freeze;
mod graph_def;
mod tflite;
mod unsupported;

use std::io::{self, Write};
use std::path::Path;

use tfmill_syntax::{PrintOptions, print_op};

use crate::error::bail;
use crate::output::write_output;
use crate::{Format, Model, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    Tflite,
    StableHlo,
    GraphDef,
    /// A GraphDef in protobuf's text format.
    GraphDefText,
    SavedModel,
    Mlir,
}

type Writer = dyn Fn(&mut (dyn Write + Send)) -> io::Result<()>;

/// A finished model. Its weights are still those of the source, so writing it streams them.
pub struct Converted(Box<Writer>);

impl Converted {
    fn new(write: impl Fn(&mut (dyn Write + Send)) -> io::Result<()> + 'static) -> Self {
        Self(Box::new(write))
    }

    pub fn write_to(&self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        self.0(out)
    }

    /// Replaces the file at `path` only once all is written. `-` is standard output.
    pub fn save(&self, path: &Path) -> Result {
        write_output(path, |out| self.write_to(out))
    }
}

pub fn convert(model: Model, target: Target) -> Result<Converted> {
    let convert = || match target {
        Target::Mlir => Ok(to_mlir(&model)),
        Target::GraphDef => graph_def::to_binary(&model),
        Target::GraphDefText => graph_def::to_text(&model),
        Target::Tflite => tflite::convert(&model),
        Target::StableHlo => bail!("converting to StableHLO is not supported yet"),
        Target::SavedModel => bail!("converting to a SavedModel is not supported yet"),
    };
    convert().map_err(|error| error.in_file(&model.name))
}

fn to_mlir(model: &Model) -> Converted {
    // Locations carry the names of nodes. Those of parsed text would carry its path instead.
    let debug_info = model.format != Format::Mlir;
    let options = PrintOptions { debug_info, local_scope: true, ..PrintOptions::default() };
    let module = model.module;
    Converted::new(move |out| print_op(module, &options, out).and_then(|()| out.write_all(b"\n")))
}
