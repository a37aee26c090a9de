//! Products and convolutions with quantized weights.

use tfmill_dialect_hlo::dimensions::{ConvDims, DotDims};
use tfmill_dialect_hlo::recognize::pads_as_same;
use tfmill_dialect_hlo::{Family, stablehlo as hlo};
use tfmill_dialect_standard::quant::Uniform;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Editor, NewOp, Op, Type, Value, sym};
use tfmill_passes_lowering::build::Build;

use super::weights::Weights;
use super::{activation, width};
use crate::axes::{are_zero, padded};
use crate::conv::{Conv, layout};
use crate::lite;

/// A product or a convolution of bytes that ends in bytes.
struct Layer {
    op: Op,
    input: Uniform,
    /// What is added to its 32-bit sums.
    addend: Option<Value>,
}

impl Layer {
    /// `last` is the layer itself, or the op that brings its sums back to bytes.
    fn ending_in(last: Op) -> Option<Self> {
        activation(last.ty())?;
        let is_layer = |op: &Op| matches!(op.kind(), hlo::Convolution | hlo::DotGeneral);
        let sums = |value: Value| {
            value.def().filter(|_| width(value.ty()) == Some(32) && value.has_one_use())
        };
        let (op, addend) = match last.is(hlo::UniformQuantize).then(|| sums(last.operand(0))) {
            None => (last, None),
            Some(Some(add)) if add.is(hlo::Add) => {
                let side = |side: usize| {
                    Some((sums(add.operand(side)).filter(is_layer)?, Some(add.operand(1 - side))))
                };
                side(0).or_else(|| side(1))?
            }
            Some(op) => (op.filter(is_layer)?, None),
        };
        Some(Self { op, input: activation(op.operand(0).ty())?, addend })
    }
}

pub fn integer_layer(ed: &mut Editor, last: Op) -> Option<()> {
    let layer = Layer::ending_in(last)?;
    let b = Build::plain(ed, last);
    let new = match DotDims::of(layer.op) {
        Some(dims) if dims.lhs_batching.is_empty() => fully_connected(&b, &layer, &dims)?,
        Some(dims) => batch_matmul(&b, &layer, &dims)?,
        None => convolution(&b, &layer)?,
    };
    b.replace_with(last, new)
}

fn batch_matmul(b: &Build<'_>, layer: &Layer, dims: &DotDims) -> Option<NewOp> {
    let [x, y] = layer.op.operand_array()?;
    let count = dims.lhs_batching.len();
    let ([left], [right]) = (&dims.lhs_contracting[..], &dims.rhs_contracting[..]) else {
        return None;
    };
    let is_batch_of_matrices = |value: Value, batch: &[i64]| {
        value.ty().rank() == Some(count + 2) && batch.iter().copied().eq(0..count as i64)
    };
    let fits = count <= 3
        && is_batch_of_matrices(x, &dims.lhs_batching)
        && is_batch_of_matrices(y, &dims.rhs_batching);
    activation(y.ty()).filter(|_| fits && layer.addend.is_none())?;
    let rows = count as i64;
    Some(
        b.op(tfl::BatchMatMul, &[x, y])
            .attr(sym!("adj_x"), *left == rows)
            .attr(sym!("adj_y"), *right != rows),
    )
}

fn fully_connected(b: &Build<'_>, layer: &Layer, dims: &DotDims) -> Option<NewOp> {
    let [x, matrix] =
        layer.op.operand_array().filter(|pair| pair.iter().all(|x| x.ty().rank() == Some(2)))?;
    let [summed] = dims.rhs_contracting[..] else { return None };
    let flip = matrix
        .def_of(hlo::Transpose)
        .filter(|op| op.ints_attr(sym!("permutation")) == Some(vec![1, 0]));
    let weights = Weights::of(flip.map_or(matrix, |flip| flip.operand(0)))?;
    let weights =
        if flip.is_some() == (summed == 0) { weights } else { weights.transposed(&[1, 0])? };
    (dims.lhs_contracting == [1] && weights.is_symmetric_by_channel(0)).then_some(())?;
    let bias = weights.bias(&layer.input, layer.addend)?;
    let new = lite::without_activation(
        b.op(tfl::FullyConnected, &[x, weights.constant(b), bias.constant(b)]),
    );
    Some(new.attr(sym!("keep_num_dims"), false).attr(sym!("weights_format"), "DEFAULT"))
}

/// A convolution of NHWC images with an HWIO constant, and the layout that `tfl` wants for that.
fn with_lite_kernel(op: Op) -> Option<(Conv, Weights, &'static [i64])> {
    let conv = Conv::of(op).filter(|conv| conv.is_laid_out(layout::HWIO))?;
    let layout = if conv.groups > 1 && conv.is_depthwise() { layout::IHWO } else { layout::OHWI };
    let weights = Weights::of(conv.kernel)?.transposed(&conv.kernel_order(layout))?;
    Some((conv, weights, layout))
}

fn convolution(b: &Build<'_>, layer: &Layer) -> Option<NewOp> {
    let (conv, weights, layout) = with_lite_kernel(layer.op)?;
    weights.is_symmetric_by_channel(layout[3] as usize).then_some(())?;
    let bias = weights.bias(&layer.input, layer.addend)?;
    if conv.is_transposed() {
        let padding = conv.transposed_padding_name().filter(|_| conv.groups == 1)?;
        let (shape, weights) = (conv.result.static_shape()?, weights.mirrored()?);
        let new = b.op(
            tfl::TransposeConv,
            &[b.ints(shape), weights.constant(b), conv.input, bias.constant(b)],
        );
        return Some(lite::strided(
            new,
            padding,
            conv.sliding.iter().map(|axis| axis.base_dilation),
        ));
    }

    let (edges, is_same) =
        (conv.edges(), pads_as_same(&conv.sliding, &conv.lengths(), &conv.window()));
    let padded_type = padded(conv.input.ty(), &edges)
        .filter(|_| edges.as_flattened().iter().all(|&amount| amount >= 0))?;
    let mut operands = [conv.input, weights.constant(b), bias.constant(b)];
    if !is_same && !are_zero(&edges) {
        let amounts = Attr::dense_ints(Type::i32(), &[4, 2], edges.as_flattened());
        let amounts = b.typed(
            b.op(tfl::Const, &[]).attr(sym!("value"), amounts),
            Type::tensor(&[4, 2], Type::i32()),
        );
        operands[0] = b.typed(b.op(tfl::Pad, &[conv.input, amounts]), padded_type);
    }
    let new = if layout == layout::IHWO {
        let multiplier = lite::int(conv.output_channels() / conv.groups);
        b.op(tfl::DepthwiseConv2D, &operands).attr(sym!("depth_multiplier"), multiplier)
    } else {
        b.op(tfl::Conv2D, &operands)
    };
    Some(lite::convolving(new, if is_same { "SAME" } else { "VALID" }, &conv.sliding))
}

/// Whether only the weights are quantized. The op then stays, and takes them as floats.
fn is_hybrid(op: Op) -> bool {
    [op.operand(0).ty(), op.ty()].iter().all(|ty| ty.element() == Type::f32())
        && width(op.operand(1).ty()).is_some()
}

fn dequantize_weights(b: &Build<'_>, op: Op, weights: Value) {
    let floats = b.typed(b.op(tfl::Dequantize, &[weights]), weights.ty().with_element(Type::f32()));
    b.edit(|ed| ed.set_operand(op, 1, floats));
}

pub fn hybrid_product(ed: &mut Editor, op: Op) -> Option<()> {
    is_hybrid(op).then(|| dequantize_weights(&Build::plain(ed, op), op, op.operand(1)))
}

/// The kernel is transposed now, since no later pass can do that through the dequantization.
pub fn hybrid_convolution(ed: &mut Editor, op: Op) -> Option<()> {
    let (_, weights, layout) = is_hybrid(op).then(|| with_lite_kernel(op))??;
    let dims = ConvDims::from_orders([&[0, 1, 2, 3], layout, &[0, 1, 2, 3]]);
    ed.set_attr(op, ConvDims::attr_name(), dims.to_attr(Family::Stable));
    let b = Build::plain(ed, op);
    dequantize_weights(&b, op, weights.constant(&b));
    Some(())
}
