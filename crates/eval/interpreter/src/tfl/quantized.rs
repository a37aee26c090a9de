//! Ops with quantized operands or results.
//!
//! An op with weights sums products of integers, adds an integer bias, and rescales once. Any other
//! computes on the real numbers and rounds, which is what the runtime's lookup tables hold, and
//! within one step of its fixed-point kernels.

use tfmill_dialect_standard::quant::Uniform;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{DType, Op, Tensor};
use tfmill_semantics::{BinaryOp, Reducer, Tensors, UnaryOp};

use super::layers;
use crate::math::Math;
use crate::shared::quantization::{dequantize, from_steps, quantize, steps};
use crate::{Fault, Result};

pub fn compute(op: Op, x: &[Tensor]) -> Result<Tensors> {
    let uniform = |index: usize| Uniform::of(op.operand(index).ty());
    let output = op.results().get(0).and_then(|result| Uniform::of(result.ty()));
    let input = layers::input_and_bias(op).map(|(input, _)| input);
    let result = match (input, output) {
        (Some(input), Some(output)) => match (uniform(input), uniform(1)) {
            (Some(of_input), Some(of_weights)) => {
                in_integers(op, x, input, [&of_input, &of_weights, &output])?
            }
            _ => return Err(Fault::unsupported("a quantized layer with float operands")),
        },
        (None, Some(output)) if op.is(tfl::AveragePool2D) => average(op, &x[0], &output)?,
        _ => {
            let real = x.iter().zip(op.operands()).map(|(x, value)| dequantize(x, value.ty()));
            let mut real: Vec<Tensor> = real.collect::<Result<_>>()?;
            if let Some(input) = input.filter(|&input| uniform(input).is_none()) {
                real[input] = rounded_on_the_fly(op, &real[input], x[1].size(-1)?)?;
            }
            let results = super::compute(op, &real)?.into_iter().zip(op.results());
            return results.map(|(result, value)| quantize(&result, value.ty())).collect();
        }
    };
    Ok(Tensors::from_elem(result, 1))
}

/// The integers are held in floats, where sums are exact up to 2^24 and as good as exact above.
fn in_integers(
    op: Op,
    x: &[Tensor],
    input: usize,
    [of_input, of_weights, output]: [&Uniform; 3],
) -> Result<Tensor> {
    let mut operands = x.to_vec();
    operands[input] = steps(&x[input], of_input)?;
    operands[1] = steps(&x[1], of_weights)?;
    let sums = layers::product(op, &operands)?.ok_or_else(Fault::unknown_op)?;
    let factor = |&scale: &f64| of_input.scales[0] as f32 * scale as f32 / output.scales[0] as f32;
    let factors = Tensor::vector(&Vec::from_iter(of_weights.scales.iter().map(factor)));
    finish(op, &layers::add_bias(op, sums, x)?.times(&factors)?, output)
}

/// The runtime averages the stored integers, and rounds halves away from zero.
fn average(op: Op, x: &Tensor, output: &Uniform) -> Result<Tensor> {
    let (prim, operands) = super::decode::decode(op, &[x.cast(DType::F32)?])?;
    let mean = crate::math::apply(prim, [&operands[0]])?;
    let rounded = mean.map(UnaryOp::Abs)?.shifted(0.5)?.map(UnaryOp::Floor)?;
    let stored = rounded.times(&mean.map(UnaryOp::Sign)?)?;
    finish(op, &steps(&stored, output)?, output)
}

/// Applies the activation to a number of the output's steps, and stores that.
fn finish(op: Op, steps: &Tensor, output: &Uniform) -> Result<Tensor> {
    let range = layers::activation_range(op);
    let (low, high) = range.ok_or_else(|| Fault::unsupported("this activation on integers"))?;
    let scale = output.scales[0];
    from_steps(&steps.clamped(low / scale, high / scale)?, output, op.result(0).ty())
}

/// With quantized weights and float inputs, the runtime rounds each row or image of the input to
/// 8 bits of its own range.
fn rounded_on_the_fly(op: Op, x: &Tensor, depth: i64) -> Result<Tensor> {
    let rows = match op.kind() {
        _ if x.is_empty() => return Ok(x.clone()),
        tfl::FullyConnected => x.reshape(&[-1, depth])?,
        tfl::BatchMatMul => x.reshape(&[-1, x.size(-1)?])?,
        _ => x.reshape(&[x.size(0)?, -1])?,
    };
    let zero = x.number(0.0)?;
    let low = rows.reduced(Reducer::Min, &[1])?.with(BinaryOp::Min, &zero)?;
    let high = rows.reduced(Reducer::Max, &[1])?.with(BinaryOp::Max, &zero)?;
    let scale = high.minus(&low)?.scaled(1.0 / 255.0)?;
    let steps = rows.with(BinaryOp::DivNoNan, &scale)?.map(UnaryOp::RoundToEven)?;
    steps.times(&scale)?.reshape(x.shape())
}
