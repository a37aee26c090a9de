//! What TensorFlow Lite's kernels demand, for the solver that spreads parameters.

use tfmill_dialect_standard::quant::Uniform;
use tfmill_dialect_tflite::{self as tfl, quantization};
use tfmill_ir::{Editor, Op, Use, sym};
use tfmill_passes_lowering::quantization::{self as shared, Casts, Kernels, Product};
pub use tfmill_passes_lowering::quantization::{Inference, Settings, bias_params};

use crate::pairs;

pub fn propagate(ed: &mut Editor, function: Op, settings: Settings) {
    shared::propagate(ed, function, &Builtins, settings);
}

pub struct Builtins;

impl Kernels for Builtins {
    fn casts(&self) -> Casts {
        Casts::LITE
    }

    fn has_integer_kernel(&self, op: Op) -> bool {
        pairs::has_integer_kernel(op)
    }

    fn keeps_scale(&self, op: Op, is_signed: bool) -> bool {
        quantization::keeps_scale(op, is_signed)
    }

    fn product(&self, op: Op) -> Option<Product> {
        let quantization::Affine { input, weights, bias, .. } = quantization::affine(op)?;
        Some(Product { input, weights, bias })
    }

    fn as_weights(&self, operand: Use) -> Option<Option<usize>> {
        match quantization::affine(operand.user()) {
            Some(affine) if affine.weights == operand.index() => Some(Some(affine.channel_axis)),
            _ => (operand.user().is(tfl::PRelu) && operand.index() == 1).then_some(None),
        }
    }

    fn own_ops(&self, function: Op) -> Vec<Op> {
        pairs::own_ops(function)
    }

    fn biases(&self, op: Op) -> Vec<usize> {
        const PROJECTION_WEIGHTS: usize = 16;
        let positions = match op.kind() {
            tfl::LSTM | tfl::UnidirectionalSequenceLSTM => 12..18,
            tfl::SVDF => 3..4,
            _ => quantization::affine(op).map_or(0..0, |affine| affine.bias..affine.bias + 1),
        };
        positions
            .filter(|&index| index != PROJECTION_WEIGHTS && index < op.operand_count())
            .collect()
    }

    fn factors(
        &self,
        op: Op,
        bias: usize,
        of: &mut dyn FnMut(usize) -> Option<Uniform>,
    ) -> Option<(Uniform, Uniform)> {
        Some(match (quantization::affine(op), op.kind(), bias) {
            (Some(affine), ..) => (of(affine.input)?, of(affine.weights)?),
            (_, tfl::SVDF, _) => (of(4)?, of(2)?),
            (_, _, 17) => {
                (Uniform::of(op.type_attr(sym!("effective_hidden_scale_intermediate"))?)?, of(16)?)
            }
            // With layer normalization, a gate's bias is added to numbers of ten fractional bits.
            _ => match of(bias + 8) {
                Some(norm) => (Uniform { scales: vec![1.0 / 1024.0], ..norm.clone() }, norm),
                None => (of(0)?, of(bias - 11)?),
            },
        })
    }

    fn fixed_output(&self, op: Op, width: u32, is_signed: bool) -> Option<Uniform> {
        let mut fixed = quantization::fixed_output(op, width, is_signed)?;
        // TensorFlow's pass gives this op the whole range at 16 bits too, though its kernel does not.
        if op.is(tfl::Logistic) {
            (fixed.scales, fixed.zero_points) =
                (vec![0.5f64.powi(width as i32)], vec![fixed.storage.min]);
        }
        Some(fixed)
    }

    fn carried_through(&self, op: Op, uniform: Uniform) -> Option<Uniform> {
        pairs::carried_through(op, uniform)
    }
}
