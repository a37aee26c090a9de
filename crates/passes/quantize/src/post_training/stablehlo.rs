//! Stores the weights of StableHLO products in bytes and, given ranges, multiplies in integers.
//!
//! ```text
//! dot(x, w)  =>  dot(x, float(bytes) * scales)
//!            =>  float(dot(int8(x / step + zero), bytes) - zero * sum(bytes)) * (step * scales)
//! ```
//!
//! The types are plain integers, which every consumer takes. The scaling is left as `tf` ops,
//! since `mill-tf-to-stablehlo` knows how to broadcast to dynamic shapes.

use tfmill_dialect_hlo::dimensions::{ConvDims, DotDims, Sliding};
use tfmill_dialect_hlo::infer::other_axes;
use tfmill_dialect_hlo::{Family, stablehlo as hlo};
use tfmill_dialect_standard::quant::Uniform;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite::quantization;
use tfmill_ir::{Attr, DType, Editor, HashMap, Op, Point, Result, Tensor, Type, Value, sym};
use tfmill_passes_lowering::build::Build;
use tfmill_rewrite::{Pass, PassContext};
use tfmill_semantics::{Prim, Reducer, evaluate};

use super::constants::{self, FEWEST_WEIGHTS, is_real};
use super::marks;

pub const PASS: Pass = Pass::on_module(
    "mill-quantize-stablehlo",
    "Quantizes the weights and products of StableHLO.",
    run,
);

/// No sum of this many products of bytes overflows 32 bits.
const MAX_TERMS: usize = 1 << 16;

/// Where an op has its weights, and along which of their axes and its result's the channels lie.
#[derive(Clone, Copy)]
struct Layer {
    weights: usize,
    channels: Option<[usize; 2]>,
}

/// Weights in bytes, with a scale for each channel.
struct Stored {
    constant: Value,
    bytes: Tensor,
    uniform: Uniform,
}

fn layer_of(op: Op) -> Option<Layer> {
    let channels = match op.kind() {
        hlo::Gather | hlo::DynamicGather => {
            return Some(Layer { weights: 0, channels: Some([0, 0]) });
        }
        hlo::Convolution | hlo::DynamicConv => {
            let axes = ConvDims::of(op)?;
            Some([axes.kernel_output as usize, axes.output_feature as usize])
        }
        hlo::DotGeneral => {
            let axes = DotDims::of(op)?;
            let taken = [axes.rhs_batching, axes.rhs_contracting].concat();
            let last_free = other_axes(op.operand(1).ty().rank()?, &taken).pop();
            last_free.zip(op.ty().rank()).map(|(axis, rank)| [axis as usize, rank - 1])
        }
        _ => return None,
    };
    Some(Layer { weights: 1, channels })
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mut made: HashMap<(Value, Option<usize>), Stored> = HashMap::default();
    let is_open = |op: &Op| op.results().any(is_real) && !op.has_attr(marks::keep_float());
    for (op, layer) in
        module.walk_post_order().filter(is_open).filter_map(|op| Some((op, layer_of(op)?)))
    {
        let weights = op.operand(layer.weights);
        let Some(numbers) = constants::floats(weights) else { continue };
        let input = input_scale(op, layer, &numbers);
        if input.is_none() && numbers.len() < FEWEST_WEIGHTS {
            marks::explain(cx, op, "it has fewer than 1024 weights");
            continue;
        }
        let key = (weights, layer.channels.map(|axes| axes[0]));
        let Some(stored) = made.remove(&key).or_else(|| store(cx, weights, key.1)) else {
            marks::explain(cx, op, "a weight is not finite");
            continue;
        };
        let b = Build::before(cx, op);
        match input.and_then(|input| in_integers(&b, op, layer, &stored, &input)) {
            Some(result) => _ = b.replace(op, result),
            None => {
                let real = b.mul(
                    converted(&b, stored.constant, Type::f32()),
                    along(
                        &b,
                        &stored.uniform.scales,
                        DType::F32,
                        stored.uniform.axis,
                        numbers.rank(),
                    ),
                );
                cx.set_operand(op, layer.weights, real);
            }
        }
        made.insert(key, stored);
    }
    marks::drop_ranges(cx, module);
    constants::sweep(cx, module);
    Ok(())
}

fn store(ed: &mut Editor, weights: Value, axis: Option<usize>) -> Option<Stored> {
    let numbers = constants::floats(weights)?;
    let uniform = constants::for_weights(&numbers, axis)?;
    let bytes = quantization::quantize(&numbers, &uniform)?;
    let constant = Family::Stable.constant(
        ed.at(Point::after_value(weights)),
        weights.loc(),
        Attr::tensor(bytes.clone()),
    );
    Some(Stored { constant, bytes, uniform })
}

/// `None` if the op cannot compute in integers, or calibration gave its input no range.
fn input_scale(op: Op, layer: Layer, weights: &Tensor) -> Option<Uniform> {
    let is_plain = match op.kind() {
        hlo::Convolution => true,
        hlo::DotGeneral => {
            let axes = DotDims::of(op)?;
            axes.rhs_batching.is_empty() && axes.rhs_contracting.len() + 1 == weights.rank()
        }
        _ => false,
    };
    let terms = weights.len() / *weights.shape().get(layer.channels?[0])? as usize;
    let range =
        marks::range_of(op.operand(0)).filter(|range| (range.max - range.min).is_finite())?;
    (is_plain && terms <= MAX_TERMS).then(|| {
        quantization::for_range(range.including(0.0), quantization::storage(8, true, false))
    })
}

fn converted(b: &Build<'_>, x: Value, element: Type) -> Value {
    b.typed(b.op(hlo::Convert, &[x]), x.ty().with_element(element))
}

/// A constant that broadcasts these numbers along one axis of a tensor.
fn along(b: &Build<'_>, numbers: &[f64], dtype: DType, axis: Option<usize>, rank: usize) -> Value {
    let shape = axis.map(|axis| [vec![numbers.len() as i64], vec![1; rank - axis - 1]].concat());
    b.tensor(Tensor::from_floats(dtype, &shape.unwrap_or_default(), numbers.iter().copied()))
}

fn in_integers(
    b: &Build<'_>,
    op: Op,
    layer: Layer,
    stored: &Stored,
    input: &Uniform,
) -> Option<Value> {
    let ([axis, result_axis], rank) = (layer.channels?, op.ty().rank()?);
    let (step, zero) = (input.scales[0], input.zero_points[0] as f64);
    let wide =
        evaluate(&Prim::Cast(DType::I32), std::slice::from_ref(&stored.bytes)).ok()?.pop()?;
    let others = Tensor::vector(&other_axes(wide.rank(), &[axis as i64]));
    let sums = evaluate(&Prim::Reduce { reducer: Reducer::Sum, keep_dims: false }, &[wide, others]);
    let offsets = Vec::from_iter(sums.ok()?.pop()?.to_floats()?.into_iter().map(|sum| sum * zero));

    let x = if op.is(hlo::Convolution) { padded(b, op)? } else { op.operand(0) };
    let steps = b.plus(b.tf(tf::Round, &[b.times(x, 1.0 / step)]), zero);
    let steps =
        b.tf(tf::Minimum, &[b.tf(tf::Maximum, &[steps, b.like(x, -128.0)]), b.like(x, 127.0)]);
    let attrs = op.attrs().without(sym!("padding")).without(sym!("lhs_dilation"));
    let product =
        b.op(op.kind(), &[converted(b, steps, Type::int(8)), stored.constant]).attrs(attrs);
    let product = b.typed(product, op.ty().with_element(Type::i32()));

    let centred = b.sub(product, along(b, &offsets, DType::I32, Some(result_axis), rank));
    let scales = Vec::from_iter(stored.uniform.scales.iter().map(|scale| scale * step));
    let scales = along(b, &scales, DType::F32, stored.uniform.axis.and(Some(result_axis)), rank);
    Some(b.typed(b.op(tf::Mul, &[converted(b, centred, Type::f32()), scales]), op.ty()))
}

/// A convolution pads with the integer 0, which does not stand for zero. So its input is padded first.
fn padded(b: &Build<'_>, convolution: Op) -> Option<Value> {
    let (x, axes) = (convolution.operand(0), ConvDims::of(convolution)?.input_spatial);
    let mut shape = x.ty().shape()?.to_vec();
    let [mut low, mut high, mut inner] = [(); 3].map(|()| vec![0; shape.len()]);
    for (&axis, sliding) in axes.iter().zip(Sliding::of(convolution, axes.len())?) {
        let axis = axis as usize;
        ([low[axis], high[axis]], inner[axis]) = (sliding.padding, sliding.base_dilation - 1);
        shape[axis] = Sliding { stride: 1, ..sliding }.positions(shape[axis], 1);
    }
    if [&low, &high, &inner].into_iter().flatten().all(|&amount| amount == 0) {
        return Some(x);
    }
    let pad = b
        .op(hlo::Pad, &[x, b.like(x, 0.0)])
        .attr(sym!("edge_padding_low"), Family::Stable.dims(&low))
        .attr(sym!("edge_padding_high"), Family::Stable.dims(&high))
        .attr(sym!("interior_padding"), Family::Stable.dims(&inner));
    Some(b.typed(pad, x.ty().with_shape(&shape)))
}
