//! `convert --quantize`: the last stage before a `.tflite` file is written.

mod calibration;
mod kept;
mod summary;

use tfmill_dialect_standard::quant;
use tfmill_ir::release_unused_tensors;
use tfmill_model_tflite::Release;

use crate::error::bail;
use crate::{Arrays, Model, Result, RunOptions};

const PREPARE_WEIGHTS: &str = "mill-prepare-quantize for-integers=false";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scheme {
    /// Weights in half precision.
    Float16,
    /// Weights in 8 bits, and activations rounded as the model runs.
    Dynamic,
    Int8,
    /// Weights in 8 bits, and activations in 16.
    Int16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum IoType {
    #[default]
    Float32,
    Int8,
    Uint8,
    Int16,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Quantization {
    pub scheme: Scheme,
    /// Each has an array for every input of a signature, with a first axis for the samples.
    pub calibration: Vec<Arrays>,
    /// Patterns for the layers or kinds of op to leave as they are.
    pub keep_float: Vec<String>,
    /// The types of the inputs and of the outputs that are floats in the source.
    pub io_types: [IoType; 2],
    /// Fails if any op would stay in float.
    pub integer_only: bool,
    /// Is told how many samples are done, of how many.
    pub progress: Option<fn(usize, usize)>,
    pub run: RunOptions,
}

impl Quantization {
    pub fn new(scheme: Scheme) -> Self {
        let (calibration, keep_float, io_types, run) = Default::default();
        Self { scheme, calibration, keep_float, io_types, integer_only: false, progress: None, run }
    }

    /// A few of the calibration samples. Others might lie outside the ranges that it found.
    pub(crate) fn sample_inputs(&self) -> Result<Vec<Arrays>> {
        const COUNT: usize = 4;
        let samples = |arrays| calibration::samples(arrays).map(|all| all.take(COUNT));
        Ok(self
            .calibration
            .iter()
            .map(samples)
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect())
    }
}

impl Scheme {
    pub fn needs_calibration(self) -> bool {
        matches!(self, Self::Int8 | Self::Int16)
    }
}

impl IoType {
    pub const ALL: [Self; 4] = [Self::Int8, Self::Uint8, Self::Int16, Self::Float32];

    pub fn name(self) -> &'static str {
        match self {
            Self::Float32 => "float32",
            Self::Int8 => "int8",
            Self::Uint8 => "uint8",
            Self::Int16 => "int16",
        }
    }
}

/// Gives the lines that say what stayed in float.
pub(super) fn apply(
    model: &Model,
    how: &Quantization,
    runtime: Option<Release>,
) -> Result<Vec<String>> {
    let first_with_dense_channels: Release = "2.17".parse().expect("a release");
    let dense =
        format!("per-channel-dense={}", runtime.is_none_or(|x| x >= first_with_dense_channels));
    let weights = format!("mill-quantize-weights {dense}");

    tfmill_model_tflite::forget_float_details(model.module);
    kept::mark(model.module, &how.keep_float)?;
    match how.scheme {
        Scheme::Float16 => model.run(&[PREPARE_WEIGHTS, "mill-quantize-float16"])?,
        Scheme::Dynamic => model.run(&[PREPARE_WEIGHTS, &weights])?,
        Scheme::Int8 | Scheme::Int16 => {
            let is_trained =
                model.module.walk().flat_map(|op| op.operands().types()).any(quant::is_quantized);
            if how.calibration.is_empty() && !is_trained {
                bail!("{}", calibration::advice(model));
            }
            model.run(&["mill-prepare-quantize"])?;
            calibration::run(model, how)?;
            let bits = if how.scheme == Scheme::Int8 { 8 } else { 16 };
            let ([inputs, outputs], only) = (how.io_types.map(IoType::name), how.integer_only);
            let options =
                format!("bits={bits} inputs={inputs} outputs={outputs} integer-only={only}");
            // Layers that stay in float can still have small weights.
            model.run(&[&format!("mill-quantize-integers {options} {dense}"), &weights])?;
        }
    }
    release_unused_tensors(model.module);
    summary::of(model, how)
}
