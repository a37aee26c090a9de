//! `mill-fold-batch-norms`: folds what scales and shifts the channels of a convolution or a matrix
//! product into its weights and one bias.
//!
//! ```mlir
//! %0 = "tf.Conv2D"(%x, %weights)
//! %1 = "tf.Mul"(%0, %scale)
//! %2 = "tf.FusedBatchNormV3"(%1, ..) {is_training = false}
//! ```
//! becomes
//! ```mlir
//! %0 = "tf.Conv2D"(%x, %scaled_weights)
//! %2 = "tf.BiasAdd"(%0, %bias)
//! ```
//!
//! Weights that have another user are not scaled, since the model would hold them twice.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Op, Result, Tensor, Type, Value, sym};
use tfmill_rewrite::{Pass, PassContext};
use tfmill_semantics::{BinaryOp, Prim, evaluate};

pub const PASS: Pass = Pass::on_functions(
    "mill-fold-batch-norms",
    "Folds batch norms, and other constant scales and shifts, into the weights before them.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for layer in function.walk().filter_map(Layer::of).collect::<Vec<_>>() {
        fold(cx, &layer);
    }
    Ok(())
}

/// An op that is linear in its second operand, which is a constant.
struct Layer {
    op: Op,
    /// The shape in which one factor for each channel broadcasts over the weights.
    factor_shape: Vec<i64>,
    channels: usize,
    /// Of the result.
    rank: usize,
    channel_axis: usize,
}

impl Layer {
    fn of(op: Op) -> Option<Self> {
        let weights = op.operands().get(1)?.def_of(tf::Const)?.ty();
        let (rank, factor_shape) = match (op.kind(), weights.static_shape()?) {
            (tf::Conv2D, &[_, _, _, out]) => (4, vec![out]),
            (tf::Conv3D, &[_, _, _, _, out]) => (5, vec![out]),
            (tf::DepthwiseConv2dNative, &[_, _, inputs, multiplier]) => {
                (4, vec![inputs, multiplier])
            }
            (tf::Conv2DBackpropInput, &[_, _, out, _]) => (4, vec![out, 1]),
            (tf::MatMul, &[out, _]) if op.flag(sym!("transpose_b")) => (2, vec![out, 1]),
            (tf::MatMul, &[_, out]) => (2, vec![out]),
            (tf::BatchMatMulV2, &[_, out]) if !op.flag(sym!("adj_y")) => {
                (op.ty().rank()?, vec![out])
            }
            _ => return None,
        };
        let channels = factor_shape.iter().product::<i64>() as usize;
        // A grouped transposed convolution has more channels than its weights show.
        let channel_axis = channel_axis(op, rank);
        let fits =
            !op.is(tf::Conv2DBackpropInput) || op.ty().dim(channel_axis) == Some(channels as i64);
        let is_stored = op.operand(1).constant_tensor()?.stored_len() >= channels;
        (weights.element() == Type::f32() && channels > 0 && fits && is_stored).then_some(Self {
            op,
            factor_shape,
            channels,
            rank,
            channel_axis,
        })
    }

    /// The value for each channel, of a constant that broadcasts over the result and varies by
    /// channel only.
    fn per_channel(&self, value: Value) -> Option<Vec<f64>> {
        let shape = value.ty().static_shape()?;
        let axes = self.rank.checked_sub(shape.len())?..;
        axes.zip(shape).all(|(axis, &size)| size == 1 || axis == self.channel_axis).then_some(())?;
        self.listed(value)
    }

    fn listed(&self, value: Value) -> Option<Vec<f64>> {
        let tensor =
            value.constant_tensor().filter(|tensor| [1, self.channels].contains(&tensor.len()))?;
        Some(tensor.to_floats()?.into_iter().cycle().take(self.channels).collect())
    }

    /// What `op` does to `input`.
    fn affine(&self, op: Op, input: Value) -> Option<Affine> {
        let all = |value: f64| vec![value; self.channels];
        let mapped = |values: Vec<f64>, map: fn(f64) -> f64| values.into_iter().map(map).collect();
        let is_first = op.operand(0) == input;
        let other = || self.per_channel(op.operand(usize::from(is_first)));
        let has_same_layout = is_first && channel_axis(op, self.rank) == self.channel_axis;
        let (scale, shift) = match op.kind() {
            tf::Mul => (other()?, all(0.0)),
            tf::RealDiv if is_first => (mapped(other()?, f64::recip), all(0.0)),
            tf::Add | tf::AddV2 => (all(1.0), other()?),
            tf::Sub if is_first => (all(1.0), mapped(other()?, |value| -value)),
            tf::BiasAdd if has_same_layout => (all(1.0), self.listed(op.operand(1))?),
            tf::FusedBatchNorm | tf::FusedBatchNormV2 | tf::FusedBatchNormV3 if has_same_layout => {
                return self.batch_norm(op);
            }
            _ => return None,
        };
        Some(Affine { scale, shift })
    }

    fn batch_norm(&self, op: Op) -> Option<Affine> {
        let is_inference = op.bool_attr(sym!("is_training")) == Some(false);
        (is_inference && op.results().skip(1).all(Value::is_unused)).then_some(())?;
        let [gamma, beta, mean, variance] =
            [1, 2, 3, 4].map(|index| self.listed(op.operand(index)));
        let epsilon = op.float_attr(sym!("epsilon"))?;
        let scale: Vec<f64> = gamma?
            .iter()
            .zip(variance?)
            .map(|(gamma, variance)| gamma / (variance + epsilon).sqrt())
            .collect();
        let shift = beta?
            .iter()
            .zip(mean?)
            .zip(&scale)
            .map(|((beta, mean), scale)| beta - mean * scale)
            .collect();
        Some(Affine { scale, shift })
    }
}

fn channel_axis(op: Op, rank: usize) -> usize {
    match op.str_attr(sym!("data_format")) {
        Some("NCHW" | "NCDHW") => 1,
        _ => rank.saturating_sub(1),
    }
}

/// `x * scale + shift`, for each channel.
struct Affine {
    scale: Vec<f64>,
    shift: Vec<f64>,
}

impl Affine {
    fn followed_by(&self, next: &Self) -> Self {
        let scale = self.scale.iter().zip(&next.scale).map(|(a, b)| a * b).collect();
        let shift = self
            .shift
            .iter()
            .zip(&next.scale)
            .zip(&next.shift)
            .map(|((a, scale), b)| a * scale + b)
            .collect();
        Self { scale, shift }
    }

    fn scales(&self) -> bool {
        self.scale.iter().any(|&factor| factor != 1.0)
    }

    fn is_finite(&self) -> bool {
        self.scale.iter().chain(&self.shift).all(|&value| (value as f32).is_finite())
    }
}

fn fold(ed: &mut Editor, layer: &Layer) -> Option<()> {
    let (weights, result) = (layer.op.operand(1), layer.op.result(0));
    let mut total = Affine { scale: vec![1.0; layer.channels], shift: vec![0.0; layer.channels] };
    let (mut chain, mut end) = (Vec::new(), result);
    while let Some(user) = end.only_use().map(|only| only.user()) {
        let next = layer.affine(user, end).map(|step| total.followed_by(&step));
        let Some(next) =
            next.filter(|next| next.is_finite() && (weights.has_one_use() || !next.scales()))
        else {
            break;
        };
        (total, end) = (next, user.result(0));
        chain.push(user);
    }
    (total.scales() || chain.len() > 1).then_some(())?;

    let floats = |shape: &[i64], values: &[f64]| {
        Tensor::from_vec(shape, values.iter().map(|&value| value as f32).collect())
    };
    if total.scales() {
        let operands = [weights.constant_tensor()?, floats(&layer.factor_shape, &total.scale)];
        let scaled = evaluate(&Prim::Binary(BinaryOp::Mul), &operands).ok()?.into_iter().next()?;
        ed.set_attr(weights.def()?, sym!("value"), Attr::dense(weights.ty(), scaled));
    }
    let last = *chain.last()?;
    let mut folded = result;
    if total.shift.iter().any(|&shift| shift != 0.0) {
        let bias = tf::constant(
            ed.before(last),
            last.loc(),
            Attr::tensor(floats(&[layer.channels as i64], &total.shift)),
        );
        let format = if layer.channel_axis + 1 == layer.rank { "NHWC" } else { "NCHW" };
        folded = tf::BiasAdd
            .at(last.loc())
            .operands([result, bias])
            .attr(sym!("data_format"), format)
            .result(end.ty())
            .value(ed);
    } else {
        ed.set_type(result, end.ty());
    }
    ed.replace_all_uses(end, folded);
    chain.into_iter().rev().for_each(|op| ed.erase(op));
    Some(())
}
