//! How far apart two tensors are, and how far they may be.

use tfmill_dialect_hlo::stablehlo;
use tfmill_dialect_standard::quant;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{DType, Op, Tensor, Value, sym};
use tfmill_semantics::Prim;

pub const INTEGER_LIMIT: f64 = 0.15;

/// How an error is measured. Both ways are relative to the same measure of the source's output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Largest,
    /// The root of the mean square, which quantized models are judged by.
    Rms,
}

/// From the most exact to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precision {
    Single,
    Half,
    HalfWeights,
    IntegerWeights,
    Integer,
}

/// The measure and the limit for the less exact of two modules.
pub fn choose(modules: [Op; 2]) -> (Measure, f64) {
    match precision_within(modules[0]).max(precision_within(modules[1])) {
        Precision::Single => (Measure::Largest, 1e-4),
        Precision::Half => (Measure::Largest, 5e-3),
        Precision::HalfWeights => (Measure::Rms, 5e-3),
        Precision::IntegerWeights => (Measure::Rms, 0.05),
        Precision::Integer => (Measure::Rms, INTEGER_LIMIT),
    }
}

fn precision_within(module: Op) -> Precision {
    let artifact = |op: Op| {
        let bytes = op.attr(sym!("module")).filter(|_| op.is(tf::XlaCallModule))?.as_bytes()?;
        Some(tfmill_dialect_vhlo::read(&bytes::Bytes::from_static(bytes)).ok()?.module)
    };
    let ops = module.walk().chain(module.walk().filter_map(artifact).flat_map(Op::walk));
    ops.flat_map(Op::results).map(precision).max().unwrap_or(Precision::Single)
}

fn precision(result: Value) -> Precision {
    let Some(op) = result.def() else { return Precision::Single };
    let is_half = matches!(result.ty().storage(), Some(DType::F16 | DType::BF16));
    let is_weight = op.operand_count() == 0 || op.is(tfl::Densify);
    let is_lookup = op.is(tfl::Gather) && op.operand(0).def_of(tfl::QConst).is_some();
    let bytes = op.operands().next().filter(|x| x.ty().storage() == Some(DType::I8));
    match quant::is_quantized(result.ty()) {
        false
            if bytes.is_some()
                && matches!(op.kind(), stablehlo::Convolution | stablehlo::DotGeneral) =>
        {
            Precision::Integer
        }
        false if op.is(stablehlo::Convert) && bytes.and_then(Value::constant).is_some() => {
            Precision::IntegerWeights
        }
        true if is_weight || is_lookup => Precision::IntegerWeights,
        true => Precision::Integer,
        false if op.name().starts_with("tf.FakeQuant") || op.is(tfl::FakeQuant) => {
            Precision::Integer
        }
        false if is_half && result.users().any(|user| user.is(tfl::Dequantize)) => {
            Precision::HalfWeights
        }
        false if is_half => Precision::Half,
        false => Precision::Single,
    }
}

pub fn is_inexact(x: &Tensor) -> bool {
    x.dtype().is_float() || x.dtype().is_complex()
}

/// The elements, with each complex one as two. Strings have none.
pub fn numbers(x: &Tensor) -> Vec<f64> {
    if x.dtype() == DType::F32 {
        return x.values::<f32>().iter().map(|&x| x.into()).collect();
    }
    let wide = if x.dtype().is_complex() { DType::C128 } else { DType::F64 };
    let cast = tfmill_kernels::eval(&Prim::Cast(wide), std::slice::from_ref(x));
    let bytes = cast.map(|cast| cast[0].bytes()).unwrap_or_default();
    bytes.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect()
}

impl Measure {
    /// The tensors have equally many elements. Unless they are floats, this is the share of those
    /// that differ. A NaN or an infinity must be matched exactly.
    pub(crate) fn error(self, wanted: &Tensor, found: &Tensor) -> f64 {
        if !is_inexact(wanted) && wanted.dtype() == found.dtype() {
            let differs = |&index: &usize| wanted.element(index) != found.element(index);
            return (0..wanted.len()).filter(differs).count() as f64 / wanted.len().max(1) as f64;
        }
        let (wanted, found) = (numbers(wanted), numbers(found));
        if wanted.len() != found.len() {
            return f64::INFINITY;
        }
        let (mut distance, mut size) = (0f64, 0f64);
        for (wanted, found) in wanted.into_iter().zip(found) {
            if !(wanted.is_finite() && found.is_finite()) {
                match wanted == found || wanted.is_nan() && found.is_nan() {
                    true => continue,
                    false => return f64::INFINITY,
                }
            }
            (distance, size) = match self {
                Self::Largest => (distance.max((found - wanted).abs()), size.max(wanted.abs())),
                Self::Rms => {
                    (distance + (found - wanted) * (found - wanted), size + wanted * wanted)
                }
            };
        }
        match self {
            Self::Largest => distance / size.max(1e-30),
            Self::Rms => distance.sqrt() / size.sqrt().max(1e-30),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Largest => "largest relative error",
            Self::Rms => "relative RMS error",
        }
    }
}
