//! Folds constant arithmetic that follows a layer into its weights and bias.

use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{DType, Editor, Loc, Op, Rule, Tensor, Type, Value, rule, sym};
use tfmill_semantics::BinaryOp;

use crate::build::Build;
use crate::weights::{combine, floats, per_channel};

pub static RULES: &[Rule] = &[
    rule(tfl::Add, |ed, op| shift(ed, op, BinaryOp::Add)).benefit(2),
    rule(tfl::Sub, |ed, op| shift(ed, op, BinaryOp::Sub)).benefit(2),
    rule(tfl::Mul, |ed, op| scale(ed, op, BinaryOp::Mul)).benefit(2),
    rule(tfl::Div, |ed, op| scale(ed, op, BinaryOp::Div)).benefit(2),
];

/// An op that multiplies by weights and adds a bias, with nothing after that.
#[derive(Clone, Copy)]
pub struct Layer {
    pub op: Op,
    /// The axis of the weights, which are operand 1, that runs over the output's channels.
    pub channel_axis: usize,
    pub channels: i64,
    pub bias_index: usize,
}

impl Layer {
    pub fn of(op: Op) -> Option<Self> {
        let (channel_axis, bias_index) = match op.kind() {
            tfl::Conv2D => (0, 2),
            tfl::FullyConnected if op.str_attr(sym!("weights_format"))? == "DEFAULT" => (0, 2),
            tfl::DepthwiseConv2D => (3, 2),
            tfl::Conv3D => (4, 2),
            tfl::TransposeConv => (0, 3),
            _ => return None,
        };
        let channels = *op.operand(1).ty().static_shape()?.get(channel_axis)?;
        let is_float = op.result_count() == 1 && op.ty().element() == Type::f32();
        is_float.then_some(Self { op, channel_axis, channels, bias_index })
    }

    /// The layer whose only user is the one that `x` is an operand of.
    fn behind(x: Value) -> Option<Self> {
        Self::of(x.def().filter(|&op| x.has_one_use() && tfl::has_no_activation(op))?)
    }

    pub fn has_bias(self) -> bool {
        !self.op.operand(self.bias_index).ty().is_none()
    }

    /// The bias, if it is constant or left out.
    pub fn bias(self) -> Option<Tensor> {
        match self.has_bias() {
            true => per_channel(self.op.operand(self.bias_index), self.op.result(0), self.channels),
            false => Tensor::filled(DType::F32, &[self.channels], 0.0),
        }
    }

    /// Replaces `user` with the layer, changed by `operands`, and with the activation of `user`.
    fn absorb(self, ed: &mut Editor, user: Op, changes: Vec<(usize, Tensor)>) -> Option<()> {
        let mut b = Build::plain(ed, user);
        let mut operands = self.op.operands().to_vec();
        for (index, tensor) in changes {
            b.loc = if operands[index].ty().is_none() { user.loc() } else { operands[index].loc() };
            operands[index] = b.tensor(tensor);
        }
        b.loc = Loc::fused([user.loc(), self.op.loc()]);
        let layer = b.op(self.op.kind(), &operands).attrs(self.op.attrs());
        b.replace_with(
            user,
            layer.optional_attr(attrs::activation(), user.attr(attrs::activation())),
        )
    }
}

/// `layer(x, w, b) + c  =>  layer(x, w, b + c)`
fn shift(ed: &mut Editor, op: Op, how: BinaryOp) -> Option<()> {
    let [x, constant] = op.operand_array()?;
    let layer = Layer::behind(x)?;
    let bias = combine(how, layer.bias()?, per_channel(constant, x, layer.channels)?)?;
    layer.absorb(ed, op, vec![(layer.bias_index, bias)])
}

/// `layer(x, w, b) * c  =>  layer(x, w * c, b * c)`
fn scale(ed: &mut Editor, op: Op, how: BinaryOp) -> Option<()> {
    let [x, constant] = op.operand_array()?;
    let layer = Layer::behind(x)?;
    let factors = per_channel(constant, x, layer.channels)?;
    let (weights, bias) = (floats(layer.op.operand(1))?, layer.bias()?);
    // An infinite factor would turn the zeros among the weights into NaN.
    let is_safe = |&factor: &f32| factor.is_finite() && (how == BinaryOp::Mul || factor != 0.0);
    factors.values::<f32>().iter().all(is_safe).then_some(())?;

    let mut along_channels = vec![1; weights.rank()];
    along_channels[layer.channel_axis] = layer.channels;
    let mut changes = vec![(1, combine(how, weights, factors.reshaped(&along_channels)?)?)];
    if layer.has_bias() {
        changes.push((layer.bias_index, combine(how, bias, factors)?));
    }
    layer.absorb(ed, op, changes)
}
