//! Small algebraic rewrites of `tf` ops.
//!
//! - `(conv(x, w) + b) * m` becomes `conv(x, w * m) + b * m`, for `arith.constant` weights.
//! - `reshape(broadcast(x))` becomes `broadcast(reshape(x))` if only axes of size 1 are moved.

use tfmill_dialect_standard::arith;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Loc, Op, Result, Rule, Type, Value, rule, sym};
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};
use tfmill_semantics::dims;

pub const PASS: Pass = Pass::on_functions(
    "tf-optimize",
    "Folds multiplications into convolutions, and moves reshapes before broadcasts.",
    run,
);

static RULES: &[Rule] = &[
    rule(tf::Mul, scale_filter).benefit(4),
    rule(tf::Mul, scale_before_bias).benefit(4),
    rule(tf::Reshape, reshape_before_broadcast),
];

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    apply_greedily(cx, function, &RuleSet::new().with(RULES), Greedy::BOTTOM_UP);
    Ok(())
}

/// The shape of an `arith.constant` of `f32`.
fn weight_shape(value: Value) -> Option<&'static [i64]> {
    value.def_of(arith::Constant).filter(|op| op.ty().element() == Type::f32())?.ty().shape()
}

fn is_channels_last(op: Op) -> bool {
    op.str_attr(sym!("data_format")).is_none_or(|format| format == "NHWC")
}

fn multiply(ed: &mut Editor, loc: Loc, x: Value, y: Value) -> Value {
    let product = tf::Mul.at(loc).operands([x, y]).result(Type::unranked(Type::f32())).create(ed);
    tf::shapes::refine_results(ed, product);
    product.result(0)
}

/// A copy of a constant, which keeps the original free to die with the op that is replaced.
fn copy_constant(ed: &mut Editor, loc: Loc, value: Value) -> Value {
    let attr = value.constant();
    arith::Constant.at(loc).optional_attr(sym!("value"), attr).result(value.ty()).value(ed)
}

/// `conv(x, w) * m  =>  conv(x, w * m)`, where `m` varies only by channel.
fn scale_filter(ed: &mut Editor, mul: Op) -> Option<()> {
    let [convolved, scale] = mul.operand_array()?;
    let conv = convolved.def_of(tf::Conv2D).filter(|&conv| is_channels_last(conv))?;
    let (filter_shape, scale_shape) = (weight_shape(conv.operand(1))?, weight_shape(scale)?);
    let is_per_channel = scale_shape.iter().rev().skip(1).all(|&size| size == 1);
    let keeps_shape = *dims::broadcast_sizes(filter_shape, scale_shape).ok()? == *filter_shape;
    (convolved.has_one_use() && is_per_channel && keeps_shape).then_some(())?;

    let loc = Loc::fused([mul.loc(), conv.loc(), conv.operand(1).loc(), scale.loc()]);
    let [filter, scale] = [conv.operand(1), scale].map(|value| copy_constant(ed, loc, value));
    let mut fused =
        tf::Conv2D.at(loc).operands([conv.operand(0), multiply(ed, loc, filter, scale)]);
    for spec in &conv.info().attrs {
        fused = fused.optional_attr(spec.name, conv.attr_or_default(spec.name));
    }
    fused.replace(ed, mul);
    Some(())
}

/// `(conv + b) * m  =>  conv * m + b * m`, so that [`scale_filter`] may apply.
fn scale_before_bias(ed: &mut Editor, mul: Op) -> Option<()> {
    let [sum, scale] = mul.operand_array()?;
    let add = sum.def_of(tf::BiasAdd).or(sum.def_of(tf::AddV2))?;
    let [convolved, bias] = add.operand_array()?;
    convolved.def_of(tf::Conv2D)?;
    dims::broadcast_sizes(weight_shape(bias)?, weight_shape(scale)?).ok()?;
    (sum.has_one_use() && is_channels_last(add)).then_some(())?;

    let loc = Loc::fused([mul.loc(), add.loc(), bias.loc(), scale.loc()]);
    let factor = copy_constant(ed, loc, scale);
    let scaled = multiply(ed, loc, convolved, factor);
    let [bias, factor] = [bias, scale].map(|value| copy_constant(ed, loc, value));
    let scaled_bias = multiply(ed, loc, bias, factor);
    tf::AddV2.at(loc).operands([scaled, scaled_bias]).replace(ed, mul);
    Some(())
}

fn reshape_before_broadcast(ed: &mut Editor, reshape: Op) -> Option<()> {
    let broadcast = reshape.operand(0).def_of(tf::BroadcastTo)?;
    let (source, wide) = (broadcast.operand(0), broadcast.ty().static_shape()?);
    let (narrow, target) = (source.ty().static_shape()?, reshape.ty().static_shape()?);
    let is_long = |size: &&i64| **size != 1;
    let keeps_long_axes = wide.iter().filter(is_long).eq(target.iter().filter(is_long));
    (broadcast.result(0).has_one_use() && keeps_long_axes).then_some(())?;

    // The size that each long axis had before the broadcast.
    let padded = std::iter::repeat_n(&1, wide.len().checked_sub(narrow.len())?).chain(narrow);
    let mut before = wide.iter().zip(padded).filter(|(wide, _)| is_long(wide)).map(|pair| *pair.1);
    let sizes = target.iter().map(|&size| if size == 1 { Some(1) } else { before.next() });
    let sizes: Vec<i64> = sizes.collect::<Option<_>>()?;

    let loc = reshape.loc();
    let shape_constant = |ed: &mut Editor, sizes: &[i64]| {
        tf::constant(ed, loc, Attr::dense_ints(Type::i64(), &[sizes.len() as i64], sizes))
    };
    let small = tf::Reshape.at(loc).operands([source, shape_constant(ed, &sizes)]);
    let small = small.result(source.ty().with_shape(&sizes)).value(ed);
    tf::BroadcastTo.at(loc).operands([small, shape_constant(ed, target)]).replace(ed, reshape);
    Some(())
}
