//! Weights that were trained with quantization: `dequantize(quantize(constant))`, perhaps transposed.

use tfmill_dialect_standard::quant::Uniform;
use tfmill_dialect_tflite::{self as tfl, quantization};
use tfmill_ir::{Op, Tensor, Value};
use tfmill_semantics::BinaryOp;

use crate::build::Build;
use crate::fake_quant::{as_round_trip, round_trip};
use crate::matching::permutation;
use crate::weights::{combine, floats};

pub struct QuantizedWeights {
    constant: Tensor,
    uniform: Uniform,
    transpose: Option<Op>,
}

impl QuantizedWeights {
    pub fn of(weights: Value) -> Option<Self> {
        let transpose = weights.def_of(tfl::Transpose);
        let real = transpose.map_or(weights, |op| op.operand(0));
        let (constant, uniform) = as_round_trip(real)?;
        Some(Self { constant: floats(constant)?, uniform, transpose })
    }

    /// The numbers that the layer multiplies by.
    pub fn values(&self) -> Option<Tensor> {
        let levels = quantization::quantize(&self.constant, &self.uniform)?;
        let rounded = quantization::dequantize(&levels, &self.uniform)?;
        self.transpose.map_or(Some(rounded.clone()), |op| rounded.transposed(&permutation(op)?))
    }

    /// Scales each slice along `axis` and its step alike, so that the stored integers keep their size.
    pub fn scaled(mut self, axis: usize, factors: &Tensor) -> Option<Self> {
        let axis = self.transpose.map_or(Some(axis), |op| permutation(op)?.get(axis).copied())?;
        let numbers = factors.to_floats()?;
        let is_uniform = numbers.iter().all(|&factor| factor == numbers[0]);
        let lines_up = self.uniform.axis == Some(axis) || is_uniform;
        let Uniform { storage, zero_points, .. } = &self.uniform;
        let is_symmetric = storage.min == -storage.max && zero_points.iter().all(|&zero| zero == 0);
        let is_usable = |&factor: &f64| factor > 0.0 || (factor < 0.0 && is_symmetric);
        (lines_up && numbers.iter().all(is_usable)).then_some(())?;
        for (scale, factor) in self.uniform.scales.iter_mut().zip(numbers.iter().cycle()) {
            *scale *= factor.abs();
        }
        let mut along_axis = vec![1; self.constant.rank()];
        along_axis[axis] = numbers.len() as i64;
        self.constant = combine(BinaryOp::Mul, self.constant, factors.reshaped(&along_axis)?)?;
        Some(self)
    }

    pub fn create(self, b: &Build<'_>) -> Value {
        let real = round_trip(b, b.tensor(self.constant), &self.uniform);
        let transposed = |op: Op| b.typed(b.op(tfl::Transpose, &[real, op.operand(1)]), op.ty());
        self.transpose.map_or(real, transposed)
    }
}
