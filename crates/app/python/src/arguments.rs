//! The dictionaries that the package passes, and the library's options that they stand for.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use tfmill::{Arrays, Feed, Options, Quantization, RunOptions, Selection, Source, VerifyOptions};

use crate::worker::Outcome;

#[derive(FromPyObject)]
pub enum File {
    Content(PyBackedBytes),
    Path(PathBuf),
}

impl From<File> for Source {
    fn from(file: File) -> Self {
        match file {
            File::Content(bytes) => Self::bytes(bytes),
            File::Path(path) => Self::from(&path),
        }
    }
}

fn load_all(files: Vec<File>) -> tfmill::Result<Vec<Arrays>> {
    files.into_iter().map(Arrays::load).collect()
}

pub fn limited(max_iterations: Option<u64>) -> RunOptions {
    let mut options = RunOptions::default();
    options.max_iterations = max_iterations.unwrap_or(options.max_iterations);
    options
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Part {
    signatures: Vec<String>,
    tags: Vec<String>,
    inputs: Vec<(String, Option<Vec<i64>>)>,
    outputs: Vec<String>,
}

impl Part {
    pub fn into_selection(self) -> Selection {
        let mut selection = Selection::default();
        selection.signatures = self.signatures;
        selection.tags = self.tags;
        selection.inputs =
            self.inputs.into_iter().map(|(name, shape)| Feed { name, shape }).collect();
        selection.outputs = self.outputs;
        selection
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Conversion {
    pub to: Option<String>,
    quantize: Option<String>,
    calibration: Vec<File>,
    keep_float: Vec<String>,
    io_type: [String; 2],
    integer_only: bool,
    allow_flex: bool,
    allow_custom: bool,
    fused_lstm: bool,
    runtime: Option<String>,
    devices: Vec<String>,
    max_iterations: Option<u64>,
}

impl Conversion {
    pub fn into_options(self) -> Outcome<Options> {
        let mut options = Options::default();
        options.allow_flex = self.allow_flex;
        options.allow_custom = self.allow_custom;
        options.fused_lstm = self.fused_lstm;
        options.runtime = self.runtime.map(|text| text.parse()).transpose()?;
        options.devices = self.devices.iter().map(|name| name.parse()).collect::<Result<_, _>>()?;
        if let Some(scheme) = self.quantize {
            let mut how = Quantization::new(scheme.parse()?);
            how.calibration = load_all(self.calibration)?;
            how.keep_float = self.keep_float;
            how.io_types = [self.io_type[0].parse()?, self.io_type[1].parse()?];
            how.integer_only = self.integer_only;
            how.run = limited(self.max_iterations);
            options.quantization = Some(how);
        }
        Ok(options)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Verification {
    inputs: Vec<File>,
    tolerance: Option<f64>,
    layers: bool,
    max_iterations: Option<u64>,
}

impl Verification {
    pub fn into_options(self) -> Outcome<VerifyOptions> {
        let mut options = VerifyOptions::default();
        options.inputs = load_all(self.inputs)?;
        options.tolerance = self.tolerance;
        options.layers = self.layers;
        options.run = limited(self.max_iterations);
        Ok(options)
    }
}
