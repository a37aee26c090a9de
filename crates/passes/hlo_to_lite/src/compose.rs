//! Gives `!quant.uniform` types to layers that a JAX quantizer has written out in plain arithmetic.
//!
//! ```text
//! %q = call @uniform_quantize(%x, 1/s, z)
//! %y = (dot_general(%q, %w) - z * sum(%w)) * %scales
//! call @uniform_dequantize(call @uniform_quantize(%y, ..), ..)
//!   =>  uniform_dequantize(dot_general(uniform_quantize(%x), %w))
//! ```
//!
//! The functions are known by their names, and the term for the zero point by its place.

use tfmill_dialect_hlo::dimensions::{ConvDims, DotDims};
use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_dialect_standard::quant::{Storage, Uniform};
use tfmill_ir::{Attr, DType, Editor, Op, Result, Tensor, Type, Value, sym};
use tfmill_passes_lowering::build::Build;
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};

use crate::axes::{Origin, number};

pub const PASS: Pass = Pass::on_functions(
    "compose-uniform-quantized-type",
    "Gives quantized types to StableHLO layers that are quantized by arithmetic.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let rules =
        RuleSet::new().with_closure(None, 1, compose).with_closure(None, 1, erase_unused_call);
    apply_greedily(cx, function, &rules, Greedy::BOTTOM_UP);
    Ok(())
}

/// A call that takes a value, the reciprocal of a scale, and a zero point.
#[derive(Clone, Copy)]
struct Conversion {
    input: Value,
    inverse_scale: f64,
    zero_point: f64,
}

impl Conversion {
    fn of(call: Op, name: &str) -> Option<Self> {
        call.attr(sym!("callee"))?.as_symbol().filter(|callee| callee.as_str().contains(name))?;
        let [input, inverse_scale, zero_point] =
            call.operand_array().filter(|_| call.result_count() == 1)?;
        let elements = [input.ty().element(), call.ty().element()];
        (elements.contains(&Type::int(8)) && elements.contains(&Type::f32())).then_some(())?;
        let inverse_scale =
            number(inverse_scale).filter(|&number| number.is_normal() && number > 0.0)?;
        Some(Self { input, inverse_scale, zero_point: number(zero_point)? })
    }

    fn quantizing(bytes: Value) -> Option<Self> {
        Self::of(bytes.def()?, "uniform_quantize")
    }

    /// TensorFlow rounds the scales around a product to single precision.
    fn element(self, layer: Op) -> Type {
        let scale = 1.0 / self.inverse_scale;
        let scale = if layer.is(hlo::DotGeneral) { f64::from(scale as f32) } else { scale };
        bytes(None, vec![scale], self.zero_point as i64)
    }
}

fn bytes(axis: Option<usize>, scales: Vec<f64>, zero_point: i64) -> Type {
    let zero_points = vec![zero_point; scales.len()];
    Uniform { storage: Storage::new(8, true), expressed: Type::f32(), axis, scales, zero_points }
        .to_type()
}

/// A call is not known to be free of effects, but these are.
fn erase_unused_call(ed: &mut Editor, call: Op) -> Option<()> {
    Conversion::of(call, "uniform_quantize").filter(|_| call.is_unused()).map(|_| ed.erase(call))
}

enum Factor {
    Activation(Conversion),
    Weights(Tensor, Type),
}

fn unconverted(value: Value) -> Value {
    value.def_of(hlo::Convert).map_or(value, |convert| convert.operand(0))
}

fn compose(ed: &mut Editor, last: Op) -> Option<()> {
    let dequantize = Conversion::of(last, "uniform_dequantize")?;
    let output = Conversion::quantizing(dequantize.input)?;
    ((output.inverse_scale, output.zero_point)
        == (dequantize.inverse_scale, dequantize.zero_point))
        .then_some(())?;
    let [sums, scales] = output.input.def_of(hlo::Multiply)?.operand_array()?;
    let (layer, factors) = with_weights(sums, scales).or_else(|| of_activations(sums, scales))?;

    let b = Build::before(ed, last);
    let operands = factors.map(|factor| match factor {
        Factor::Activation(conversion) => {
            let ty = conversion.input.ty().with_element(conversion.element(layer));
            b.typed(b.op(hlo::UniformQuantize, &[conversion.input]), ty)
        }
        Factor::Weights(tensor, ty) => {
            b.typed(b.op(hlo::Constant, &[]).attr(sym!("value"), Attr::tensor(tensor)), ty)
        }
    });
    let result = b.typed(
        b.op(layer.kind(), &operands).attrs(layer.attrs()),
        layer.ty().with_element(output.element(layer)),
    );
    b.replace_with(last, b.op(hlo::UniformDequantize, &[result]))
}

/// `layer(q, w) - layer(z, w)`, where for a product the second term is already a constant.
fn with_weights(sums: Value, scales: Value) -> Option<(Op, [Factor; 2])> {
    let [product, correction] = sums.def_of(hlo::Subtract)?.operand_array()?;
    let layer =
        product.def().filter(|op| matches!(op.kind(), hlo::Convolution | hlo::DotGeneral))?;
    let (input, kernel) =
        (Conversion::quantizing(unconverted(layer.operand(0)))?, layer.operand(1));
    let (axis, result_axis) = match (ConvDims::of(layer), DotDims::of(layer)) {
        (Some(dims), _) => {
            correction.def_of(hlo::Convolution)?;
            (dims.kernel_output as usize, dims.output_feature as usize)
        }
        (_, dims) => {
            unconverted(Origin::of(correction)?.value).constant()?;
            dims.filter(|dims| {
                dims.rhs_contracting == [0]
                    && dims.rhs_batching.is_empty()
                    && kernel.ty().rank() == Some(2)
            })?;
            (1, product.ty().rank()? - 1)
        }
    };

    let channels = usize::try_from(kernel.ty().dim(axis)?).ok()?;
    let merged = Origin::of(scales)?;
    let numbers = merged.value.constant_tensor()?;
    let is_by_channel = numbers.len() == channels && merged.axes[result_axis].is_some();
    (is_by_channel || numbers.is_splat() || numbers.len() == 1).then_some(())?;
    let scale = |channel: usize| {
        let merged = numbers.float_at(if is_by_channel { channel } else { 0 })?;
        Some(f64::from(merged as f32 * input.inverse_scale as f32))
            .filter(|&scale| scale.is_normal() && scale > 0.0)
    };
    let element = bytes(Some(axis), (0..channels).map(scale).collect::<Option<_>>()?, 0);
    Some((
        layer,
        [
            Factor::Activation(input),
            Factor::Weights(as_bytes(kernel)?, kernel.ty().with_element(element)),
        ],
    ))
}

/// The conversion of the weights to floats may already have been folded.
fn as_bytes(kernel: Value) -> Option<Tensor> {
    let tensor = unconverted(kernel).constant_tensor()?;
    if tensor.dtype() == DType::I8 {
        return Some(tensor);
    }
    let numbers = tensor.to_floats().filter(|_| tensor.dtype().is_float())?;
    let are_bytes = numbers.iter().all(|&number| f64::from(number as i8) == number);
    are_bytes.then(|| {
        Tensor::from_ints(DType::I8, tensor.shape(), numbers.iter().map(|&number| number as i64))
    })
}

/// `dot_general(q1 - z1, q2 - z2)` in 32-bit integers.
fn of_activations(sums: Value, scales: Value) -> Option<(Op, [Factor; 2])> {
    let layer = unconverted(sums).def_of(hlo::DotGeneral)?;
    let centered = |value: Value| {
        let [bytes, zero_point] = value.def_of(hlo::Subtract)?.operand_array()?;
        let zero_point = number(unconverted(Origin::of(zero_point)?.value))?;
        Conversion::quantizing(unconverted(bytes))
            .filter(|conversion| conversion.zero_point == zero_point)
    };
    let [left, right] = [centered(layer.operand(0))?, centered(layer.operand(1))?];
    let is_product_of_scales =
        (number(scales)? * left.inverse_scale * right.inverse_scale - 1.0).abs() < 1e-5;
    is_product_of_scales.then_some((layer, [Factor::Activation(left), Factor::Activation(right)]))
}
