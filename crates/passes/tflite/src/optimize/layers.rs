//! Folds constant arithmetic that comes before or after a layer into its weights and bias.

use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Editor, Loc, Op, OpKind, Rule, Tensor, Value, rule, sym};
use tfmill_semantics::{BinaryOp, Prim, Reducer, evaluate};

use super::quantized_weights::QuantizedWeights;
use crate::build::Build;
use crate::matching::{both_orders, fits_into, plain};
use crate::weights::{combine, floats, per_channel};

pub static RULES: &[Rule] = &[
    rule(tfl::Add, |ed, op| shift(ed, op, BinaryOp::Add)).benefit(2),
    rule(tfl::Sub, |ed, op| shift(ed, op, BinaryOp::Sub)).benefit(2),
    rule(tfl::Mul, |ed, op| scale(ed, op, BinaryOp::Mul)).benefit(2),
    rule(tfl::Div, |ed, op| scale(ed, op, BinaryOp::Div)).benefit(2),
    rule(tfl::Add, shift_across_reshape).benefit(2),
    rule(tfl::Conv2D, shift_input),
    rule(tfl::FullyConnected, shift_input),
];

pub const SCALE_INPUT: Rule = rule(tfl::FullyConnected, scale_input);

/// Scaling copies the weights. Past this size, that costs more memory than the fusion is worth.
const MAX_SCALED_BYTES: usize = 1 << 29;

/// An op that multiplies by weights and adds a bias.
#[derive(Clone, Copy)]
struct Layer {
    op: Op,
    /// The axis of the weights, which are operand 1, that runs over the output's channels.
    channel_axis: usize,
    channels: i64,
    bias_index: usize,
}

impl Layer {
    fn of(op: Op) -> Option<Self> {
        let (channel_axis, bias_index) = match op.kind() {
            tfl::Conv2D => (0, 2),
            tfl::FullyConnected if op.str_attr(sym!("weights_format"))? == "DEFAULT" => (0, 2),
            tfl::DepthwiseConv2D => (3, 2),
            tfl::Conv3D => (4, 2),
            tfl::TransposeConv => (0, 3),
            _ => return None,
        };
        let channels = *op.operand(1).ty().static_shape()?.get(channel_axis)?;
        let is_float = op.result_count() == 1 && op.ty().element().is_float();
        is_float.then_some(Self { op, channel_axis, channels, bias_index })
    }

    /// The layer that makes `x` for just one user, and applies no activation.
    fn behind(x: Value) -> Option<Self> {
        Self::of(x.def().filter(|&op| x.has_one_use() && tfl::has_no_activation(op))?)
    }

    fn has_bias(self) -> bool {
        !self.op.operand(self.bias_index).ty().is_none()
    }

    /// The bias, if it is constant or left out.
    fn bias(self) -> Option<Tensor> {
        let bias = self.op.operand(self.bias_index);
        match bias.constant_tensor() {
            Some(tensor) if tensor.is_splat() => tensor.splat_to(&[self.channels]),
            Some(_) => per_channel(bias, self.op.result(0), self.channels),
            None if self.has_bias() => None,
            None => Tensor::filled(self.op.ty().storage()?, &[self.channels], 0.0),
        }
    }

    fn weights(self) -> Option<Tensor> {
        floats(self.op.operand(1)).filter(|weights| weights.byte_len() <= MAX_SCALED_BYTES)
    }

    /// A copy of the layer with other constants, and with the activation of `user`.
    fn changed(self, mut b: Build<'_>, user: Op, changes: Vec<(usize, Tensor)>) -> Value {
        let mut operands = self.op.operands().to_vec();
        for (index, tensor) in changes {
            b.loc = if operands[index].ty().is_none() { user.loc() } else { operands[index].loc() };
            operands[index] = b.tensor(tensor);
        }
        b.loc = Loc::fused([user.loc(), self.op.loc()]);
        let layer = b.op(self.op.kind(), &operands).attrs(self.op.attrs());
        b.typed(
            layer.optional_attr(attrs::activation(), user.attr(attrs::activation())),
            self.op.ty(),
        )
    }
}

fn replace_keeping_type(ed: &mut Editor, op: Op, value: Value) -> Option<()> {
    ed.set_type(value, op.ty());
    ed.replace_op(op, [value]);
    Some(())
}

/// `layer(x, w, b) + c  =>  layer(x, w, b + c)`
fn shift(ed: &mut Editor, op: Op, how: BinaryOp) -> Option<()> {
    let [x, constant] = op.operand_array()?;
    let layer = Layer::behind(x)?;
    let bias = combine(how, layer.bias()?, per_channel(constant, x, layer.channels)?)?;
    let fused = layer.changed(Build::plain(ed, op), op, vec![(layer.bias_index, bias)]);
    replace_keeping_type(ed, op, fused)
}

/// `reshape(layer(x, w, b)) + c`, where the last axes that `c` spans are the layer's channels.
fn shift_across_reshape(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, constant] = op.operand_array()?;
    let reshape = x.def_of(tfl::Reshape).filter(|_| x.has_one_use() && fits_into(constant, x))?;
    let (layer, offsets) = (Layer::behind(reshape.operand(0))?, floats(constant)?);
    let leading_ones = offsets.shape().iter().take_while(|&&size| size == 1).count();
    x.ty().shape()?.ends_with(&offsets.shape()[leading_ones..]).then_some(())?;
    let bias = combine(BinaryOp::Add, layer.bias()?, offsets.reshaped(&[layer.channels])?)?;
    let fused = layer.changed(Build::plain(ed, op), op, vec![(layer.bias_index, bias)]);
    tfl::Reshape.at(reshape.loc()).operands([fused, reshape.operand(1)]).replace(ed, op);
    Some(())
}

/// An infinite factor would turn the zeros among the weights into NaN.
fn are_safe(factors: &Tensor, how: BinaryOp) -> Option<()> {
    let is_safe = |&factor: &f32| factor.is_finite() && (how == BinaryOp::Mul || factor != 0.0);
    factors.values::<f32>().iter().all(is_safe).then_some(())
}

/// `layer(x, w, b) * c  =>  layer(x, w * c, b * c)`
fn scale(ed: &mut Editor, op: Op, how: BinaryOp) -> Option<()> {
    let [x, constant] = op.operand_array()?;
    let layer = Layer::behind(x)?;
    let factors = floats(constant).and(per_channel(constant, x, layer.channels))?;
    let mut bias = are_safe(&factors, how).and(layer.bias())?;
    if let Some(weights) = QuantizedWeights::of(layer.op.operand(1))
        .filter(|_| how == BinaryOp::Mul && !layer.op.is(tfl::FullyConnected))
    {
        let weights = weights.scaled(layer.channel_axis, &factors)?;
        let bias = combine(how, bias, factors)?;
        let weights = weights.create(&Build::plain(ed, layer.op));
        ed.set_operand(layer.op, 1, weights);
        let fused = layer.changed(Build::plain(ed, op), op, vec![(layer.bias_index, bias)]);
        return replace_keeping_type(ed, op, fused);
    }
    let weights = layer.weights()?;

    let mut along_channels = vec![1; weights.rank()];
    along_channels[layer.channel_axis] = layer.channels;
    let mut changes = vec![(1, combine(how, weights, factors.reshaped(&along_channels)?)?)];
    if layer.has_bias() {
        if factors.len() == 1 {
            bias = floats(layer.op.operand(layer.bias_index))?;
        }
        changes.push((layer.bias_index, combine(how, bias, factors)?));
    }
    let b =
        if layer.op.is(tfl::FullyConnected) { Build::lite(ed, op) } else { Build::plain(ed, op) };
    let fused = layer.changed(b, op, changes);
    replace_keeping_type(ed, op, fused)
}

/// The `x` and `c` of a layer's input `kind(x, c)`, where `c` varies at most by input channel.
fn input_operands(layer: Layer, kind: OpKind) -> Option<(Value, Tensor)> {
    let input = layer.op.operand(0);
    let depth = *layer.op.operand(1).ty().shape()?.last()?;
    (input.has_one_use() && input.ty().shape()?.last() == Some(&depth)).then_some(())?;
    both_orders(plain(input, kind)?).into_iter().find_map(|[x, constant]| {
        floats(constant)?;
        Some((x, per_channel(constant, x, depth).filter(|_| fits_into(constant, x))?))
    })
}

fn replace_input(
    ed: &mut Editor,
    layer: Layer,
    x: Value,
    index: usize,
    tensor: Tensor,
) -> Option<()> {
    // Which constant op is made shows in the text, so it is the one that upstream makes.
    let is_scalar = has_scalar_operand(layer.op.operand(0));
    let b = if is_scalar { Build::lite(ed, layer.op) } else { Build::plain(ed, layer.op) };
    let constant = b.tensor(tensor);
    ed.set_operand(layer.op, 0, x);
    ed.set_operand(layer.op, index, constant);
    Some(())
}

fn has_scalar_operand(value: Value) -> bool {
    value
        .def()
        .is_some_and(|op| op.operands().any(|operand| operand.ty().element_count() == Some(1)))
}

/// `layer(x * c, w)  =>  layer(x, w * c)`
fn scale_input(ed: &mut Editor, op: Op) -> Option<()> {
    let layer = Layer::of(op).filter(|_| op.operand(1).has_one_use())?;
    let (x, factors) = input_operands(layer, tfl::Mul)?;
    let weights =
        combine(BinaryOp::Mul, are_safe(&factors, BinaryOp::Mul).and(layer.weights())?, factors)?;
    replace_input(ed, layer, x, 1, weights)
}

/// `layer(x + c, w, b)  =>  layer(x, w, b + w . c)`. Padding would add zeros that lack the offset.
fn shift_input(ed: &mut Editor, op: Op) -> Option<()> {
    /// A larger offset cancels most of `x`, and would take its precision along.
    const MAX_OFFSET: f32 = 16.0;
    let layer = Layer::of(op).filter(|_| op.str_attr(sym!("padding")) != Some("SAME"))?;
    let (x, offsets) = input_operands(layer, tfl::Add).filter(|_| layer.has_bias())?;
    offsets.values::<f32>().iter().all(|offset| offset.abs() <= MAX_OFFSET).then_some(())?;
    let weights = layer.weights().or_else(|| QuantizedWeights::of(op.operand(1))?.values())?;
    let (bias, terms) = (layer.bias()?, combine(BinaryOp::Mul, weights, offsets)?);
    let axes = Tensor::vector(&(1..terms.rank() as i32).collect::<Vec<_>>());
    let sums = evaluate(&Prim::Reduce { reducer: Reducer::Sum, keep_dims: false }, &[terms, axes]);
    let bias = combine(BinaryOp::Add, bias, sums.ok()?.pop()?)?;
    replace_input(ed, layer, x, layer.bias_index, bias)
}
