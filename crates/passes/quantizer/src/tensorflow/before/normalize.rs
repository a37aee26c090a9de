//! Brings products and what follows them into the form `BiasAdd(product(x, w), b)`.
//!
//! ```text
//! FusedBatchNormV3(Conv2D(x, w))  =>  Conv2D(x, w) * m + c  =>  BiasAdd(Conv2D(x, w * m), c)
//! ```

use tfmill_dialect_standard::arith;
use tfmill_dialect_standard::quant::Uniform;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite::quantizer::QuantizeCast;
use tfmill_ir::{Attr, Editor, Op, Result, Rule, Tensor, Traits, Value, rule, sym};
use tfmill_passes_lowering::build::Build;
use tfmill_passes_lowering::einsum;
use tfmill_rewrite::{Pass, PassContext, RuleSet};

use crate::bypass;
use crate::steps::prepare::respell_constant;
use crate::steps::{CASTS, fuse};
use crate::tensorflow::OpSet;
use crate::tensorflow::products::{Core, has_channels_last};

pub const PASS: Pass =
    Pass::on_functions("quant-prepare-lifting", "Folds scalings and offsets into products.", run)
        .options(&[OpSet::option("TF")]);

static RULES: &[Rule] = &[
    rule(arith::Constant, |ed, op| respell_constant(ed, op, tf::Const)),
    rule(tf::AddV2, to_bias),
    rule(tf::CheckNumerics, bypass),
    rule(tf::FusedBatchNormV3, unfuse_batch_norm),
    rule(tf::Identity, drop_identity),
    rule(tf::Mul, scale_weights),
    rule(tf::StopGradient, bypass),
    rule(tf::Sub, to_bias),
    Rule::for_any_op(fold_weights),
];

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let lowers_einsums = cx.option::<OpSet>(OpSet::NAME)? != OpSet::Xla;
    let rules = RuleSet::new().with(RULES).with(if lowers_einsums { einsum::RULES } else { &[] });
    crate::apply_set(cx, function, &rules)
}

/// One that names an output or moves a tensor to another device stays.
pub(super) fn drop_identity(ed: &mut Editor, op: Op) -> Option<()> {
    let is_placed = op.str_attr(sym!("device")).is_some_and(|device| !device.is_empty());
    (!is_placed && op.users().all(|user| !user.has(Traits::TERMINATOR))).then_some(())?;
    bypass(ed, op)
}

fn unfuse_batch_norm(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, scale, offset, mean, variance] = op.operand_array()?;
    let is_plain = !op.flag(sym!("is_training"))
        && has_channels_last(op)
        && x.ty().element() == scale.ty().element();
    (is_plain && op.results().skip(1).all(|result| result.is_unused())).then_some(())?;
    let (epsilon, b) = (op.float_attr(sym!("epsilon"))?, Build::before(ed, op));
    let guarded = b.plus(variance, epsilon);
    // Folding rounds twice in TensorFlow, which shows in offsets that nearly cancel.
    let inverse_deviation = match variance.constant() {
        Some(_) => b.tf(tf::Reciprocal, &[b.tf(tf::Sqrt, &[guarded])]),
        None => b.tf(tf::Rsqrt, &[guarded]),
    };
    let factor = b.mul(scale, inverse_deviation);
    let scaled = b.typed(b.op(tf::Mul, &[x, factor]), op.result(0).ty());
    let result =
        b.typed(b.op(tf::AddV2, &[scaled, b.sub(offset, b.mul(mean, factor))]), op.result(0).ty());
    ed.replace_all_uses(op.result(0), result);
    ed.erase(op);
    Some(())
}

/// Weights are folded however large they get.
fn fold_weights(ed: &mut Editor, op: Op) -> Option<()> {
    let source = op.operands().get(Core::of(op)?.weights())?.def()?;
    (source.result_count() == 1 && source.operand_count() > 0 && source.has_no_effects())
        .then_some(())?;
    (source.ty().element().is_float() && source.operands().all(|x| x.constant().is_some()))
        .then_some(())?;
    let weights = tf::meaning::evaluate(source, &Value::constant_tensor)?.into_iter().next()?;
    let b = Build::before(ed, source);
    b.replace_all(source, [b.tensor(weights)])
}

/// The product that gives `x`, and has no other user.
fn lone_product(x: Value) -> Option<Op> {
    let op = x.def().filter(|&op| x.has_one_use() && has_channels_last(op))?;
    Core::of(op).filter(|core| core.kind != tf::GatherV2).map(|_| op)
}

/// The bias that was last added to `x`, if it is constant and its sum has no other user.
fn lone_bias_add(x: Value) -> Option<Op> {
    x.def_of(tf::BiasAdd).filter(|&op| {
        x.has_one_use() && has_channels_last(op) && op.operand(1).constant().is_some()
    })
}

/// A constant that varies along the last axis only, as a vector. It must not add axes to `x`.
fn channel_vector(constant: Value, x: Value) -> Option<Tensor> {
    let tensor = constant.constant_tensor().filter(|tensor| tensor.dtype().is_float())?;
    let count = *tensor.shape().last()?;
    (tensor.len() == count as usize && tensor.rank() <= x.ty().rank().unwrap_or(1)).then_some(())?;
    tensor.reshaped(&[count])
}

fn to_bias(ed: &mut Editor, op: Op) -> Option<()> {
    let x = op.operand(0);
    let addend = channel_vector(op.operand(1), x)?;
    let earlier = lone_bias_add(x);
    let sums = earlier.map_or(x, |add| add.operand(0));
    lone_product(sums.def_of(tf::Reshape).map_or(sums, |reshape| reshape.operand(0)))?;
    let channels = earlier.map_or(x, |add| add.operand(1)).ty().shape()?.last()?;
    (addend.shape() == [*channels]).then_some(())?;

    let b = Build::before(ed, op);
    let addend =
        if op.operand(1).ty().rank() == Some(1) { op.operand(1) } else { b.tensor(addend) };
    let bias = match earlier {
        Some(add) => b.tf(op.kind(), &[add.operand(1), addend]),
        None if op.is(tf::Sub) => b.tf(tf::Neg, &[addend]),
        None => addend,
    };
    b.replace_with(
        op,
        b.op(tf::BiasAdd, &[sums, bias]).attr(sym!("data_format"), Attr::string("NHWC")),
    )
}

fn scale_weights(ed: &mut Editor, op: Op) -> Option<()> {
    let factors = channel_vector(op.operand(1), op.operand(0))?;
    let bias_add = lone_bias_add(op.operand(0));
    let conv = lone_product(bias_add.map_or(op.operand(0), |add| add.operand(0)))?;
    Core::of(conv).filter(|core| core.is_convolution())?;
    let quantizer =
        CASTS.levels_behind(conv.operand(1)).and_then(|levels| levels.def_of(QuantizeCast));
    let weights = quantizer.map_or(conv.operand(1), |op| op.operand(0)).constant_tensor()?;
    let channel_axes = if conv.is(tf::DepthwiseConv2dNative) { 2 } else { 1 };
    let channels: i64 = weights.shape().iter().rev().take(channel_axes).product();
    (factors.shape() == [channels]).then_some(())?;
    let numbers = factors.to_floats()?;
    let params = match quantizer {
        Some(quantizer) => Some(scaled_params(&Uniform::of(quantizer.ty())?, &weights, &numbers)?),
        None => None,
    };
    let scaled = weights
        .to_floats()?
        .into_iter()
        .zip(numbers.iter().cycle())
        .map(|(weight, factor)| weight * factor);
    let scaled = Tensor::from_floats(weights.dtype(), weights.shape(), scaled);

    let mut filter = Build::before(ed, conv).tensor(scaled);
    if let Some(params) = params {
        let levels = CASTS.quantize(ed, filter, params.to_type(), None);
        filter = CASTS.dequantize(ed, levels);
    }
    let mut result = fuse::retyped(ed, conv, &[conv.operand(0), filter], conv.ty()).result(0);
    let b = Build::before(ed, op);
    if let Some(add) = bias_add {
        let bias = b.mul(add.operand(1), b.tensor(factors));
        result = b.typed(b.op(tf::BiasAdd, &[result, bias]).attrs(add.attrs()), op.ty());
    }
    b.replace(op, result)
}

/// The parameters that round scaled weights to the levels that they had.
fn scaled_params(old: &Uniform, weights: &Tensor, factors: &[f64]) -> Option<Uniform> {
    let last = weights.rank().checked_sub(1)?;
    let fits =
        old.axis.is_none_or(|axis| axis == last) && weights.shape()[last] as usize == factors.len();
    (fits && factors.iter().all(|&factor| factor > 0.0)).then(|| Uniform {
        axis: Some(last),
        scales: factors
            .iter()
            .zip(old.scales.iter().cycle())
            .map(|(factor, scale)| factor * scale)
            .collect(),
        zero_points: old.zero_points.iter().copied().cycle().take(factors.len()).collect(),
        ..old.clone()
    })
}
