//! `convert --quantize`: the last stage before a `.tflite` file or StableHLO is written.

mod calibration;
mod kept;
mod summary;

use std::str::FromStr;

use tfmill_dialect_standard::quant;
use tfmill_ir::{Editor, release_unused_tensors};
use tfmill_model_tflite::Release;
use tfmill_passes_quantize::post_training::marks;

use crate::error::bail;
use crate::verify::spot_check;
use crate::{Arrays, Error, Model, Result, RunOptions, Target};

const PREPARE_WEIGHTS: &str = "mill-prepare-quantize for-integers=false";

/// What is stored, and computed, in fewer bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scheme {
    /// Weights in half precision.
    Float16,
    /// Weights in 8 bits, and activations rounded as the model runs.
    Dynamic,
    /// Weights and activations in 8 bits.
    Int8,
    /// Weights in 8 bits, and activations in 16.
    Int16,
}

/// The type of a quantized model's inputs or outputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum IoType {
    #[default]
    Float32,
    Int8,
    Uint8,
    Int16,
}

/// How to quantize.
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
    /// Limits on the runs that calibrate.
    pub run: RunOptions,
}

impl Quantization {
    pub fn new(scheme: Scheme) -> Self {
        let (calibration, keep_float, io_types, run) = Default::default();
        Self { scheme, calibration, keep_float, io_types, integer_only: false, run }
    }

    pub(super) fn check(&self, target: Target) -> Result {
        let has_integer_settings = self.integer_only
            || !self.calibration.is_empty()
            || self.io_types != <[IoType; 2]>::default();
        if has_integer_settings && !self.scheme.needs_calibration() {
            bail!("--calibration, --io-type and --integer-only need --quantize int8 or int16");
        }
        if self.scheme == Scheme::Int16 && self.io_types.contains(&IoType::Uint8) {
            bail!("the runtime cannot turn int16 into uint8; use int8 or int16");
        }
        match target {
            Target::Tflite => Ok(()),
            Target::GraphDef | Target::GraphDefText | Target::Mlir => {
                bail!("--quantize applies only to tflite, stablehlo and saved-model")
            }
            _ if matches!(self.scheme, Scheme::Float16 | Scheme::Int16) => {
                bail!("--quantize float16 and int16 apply only to .tflite files")
            }
            _ if self.integer_only || self.io_types != <[IoType; 2]>::default() => {
                bail!("--io-type and --integer-only apply only to .tflite files")
            }
            _ => Ok(()),
        }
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

impl FromStr for Scheme {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let choices = [
            ("float16", Self::Float16),
            ("dynamic", Self::Dynamic),
            ("int8", Self::Int8),
            ("int16", Self::Int16),
        ];
        Error::choose("scheme", name, &choices)
    }
}

impl FromStr for IoType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = [Self::Int8, Self::Uint8, Self::Int16, Self::Float32];
        Error::choose("type", name, &all.map(|ty| (ty.name(), ty)))
    }
}

impl Scheme {
    fn needs_calibration(self) -> bool {
        matches!(self, Self::Int8 | Self::Int16)
    }
}

impl IoType {
    fn name(self) -> &'static str {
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
    let mut first_call = None;
    match how.scheme {
        Scheme::Float16 => model.run(&[PREPARE_WEIGHTS, "mill-quantize-float16"])?,
        Scheme::Dynamic => model.run(&[&format!("{PREPARE_WEIGHTS} scale-rows=true"), &weights])?,
        Scheme::Int8 | Scheme::Int16 => {
            let is_trained =
                model.module.walk().flat_map(|op| op.operands().types()).any(quant::is_quantized);
            if how.calibration.is_empty() && !is_trained {
                bail!("{}", calibration::advice(model));
            }
            model.run(&["mill-prepare-quantize"])?;
            first_call = calibration::run(model, how)?;
            let bits = if how.scheme == Scheme::Int8 { 8 } else { 16 };
            let ([inputs, outputs], only) = (how.io_types.map(IoType::name), how.integer_only);
            let options =
                format!("bits={bits} inputs={inputs} outputs={outputs} integer-only={only}");
            // Layers that stay in float can still have small weights.
            model.run(&[&format!("mill-quantize-integers {options} {dense}"), &weights])?;
        }
    }
    release_unused_tensors(model.module);
    let mut lines = summary::of(model, how)?;
    lines.extend(first_call.and_then(|call| spot_check(model, &call, &how.run)));
    Ok(lines)
}

/// The same for a module of StableHLO ops, where only products have integers.
pub(super) fn apply_to_stablehlo(model: &Model, how: &Quantization) -> Result<Vec<String>> {
    kept::mark(model.module, &how.keep_float)?;
    if how.scheme.needs_calibration() && how.calibration.is_empty() {
        bail!("{}", calibration::advice(model));
    }
    let first_call = if how.calibration.is_empty() { None } else { calibration::run(model, how)? };
    model.run(&["mill-quantize-stablehlo", "mill-tf-to-stablehlo", "cse"])?;
    release_unused_tensors(model.module);
    let mut lines = summary::of_products(model);
    lines.extend(first_call.and_then(|call| spot_check(model, &call, &how.run)));
    marks::drop_all(&mut Editor::new(), model.module);
    Ok(lines)
}
