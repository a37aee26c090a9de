//! Recognises the dilated convolutions that TensorFlow writes as three ops.
//!
//! `BatchToSpaceND(Conv2D(SpaceToBatchND(%x)))` becomes `Conv2D(%x) {dilations}`. One-dimensional
//! ones have `ExpandDims` and `Squeeze` around the convolution, and those stay.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Op, OpKind, Rule, Type, Value, rule, sym};
use tfmill_rewrite::{Greedy, Pass, RuleSet, apply_greedily};

pub const PASS: Pass = Pass::on_functions(
    "tfl-identify-dilated-conv",
    "Recognises dilated convolutions.",
    |cx, function| {
        apply_greedily(cx, function, &RuleSet::new().with(RULES), Greedy::BOTTOM_UP);
        Ok(())
    },
);

pub static RULES: &[Rule] =
    &[rule(tf::Conv2D, recognise), rule(tf::DepthwiseConv2dNative, recognise)];

/// The op of `kind` that alone uses `value`, as its first operand.
fn next(value: Value, kind: OpKind) -> Option<Op> {
    value
        .only_use()
        .filter(|operand| operand.index() == 0)
        .map(|operand| operand.user())
        .filter(|user| user.is(kind))
}

fn recognise(ed: &mut Editor, conv: Op) -> Option<()> {
    let all_ones =
        |name| conv.ints_attr(name).is_some_and(|values| values.iter().all(|&value| value == 1));
    let is_plain = conv.str_attr(sym!("padding")) == Some("VALID")
        && conv.str_attr(sym!("data_format")) == Some("NHWC");
    (is_plain
        && all_ones(sym!("strides"))
        && all_ones(sym!("dilations"))
        && [Type::f32(), Type::f16()].contains(&conv.ty().element()))
    .then_some(())?;

    let expand =
        conv.operand(0).def_of(tf::ExpandDims).filter(|expand| expand.result(0).has_one_use());
    let split = expand.unwrap_or(conv).operand(0).def_of(tf::SpaceToBatchND)?;
    let squeeze = if expand.is_some() { Some(next(conv.result(0), tf::Squeeze)?) } else { None };
    let squeezed = squeeze.unwrap_or(conv).result(0);
    let bias = next(squeezed, tf::BiasAdd)
        .filter(|bias| bias.str_attr(sym!("data_format")) != Some("NCHW"));
    let convolved = bias.map_or(squeezed, |bias| bias.result(0));
    let pad = next(convolved, tf::Pad);
    let join = next(pad.map_or(convolved, |pad| pad.result(0)), tf::BatchToSpaceND)?;

    let added = expand
        .map(|expand| expand.operand(1).constant_tensor()?.single_int())
        .map(|axis| Some(axis?.rem_euclid(4) as usize));
    let added = match added {
        Some(axis) => Some(axis.filter(|&axis| axis > 0 && squeezed_axis(squeeze) == Some(axis))?),
        None => None,
    };
    // Without channels, a bias runs along the width, which has another size outside the blocks.
    if added == Some(3) && bias.is_some_and(|bias| bias.operand(1).ty().static_shape().is_some()) {
        return None;
    }
    let block = split
        .operand(1)
        .constant_ints()
        .filter(|block| Some(block) == join.operand(1).constant_ints().as_ref())?;
    let spatial: Vec<usize> = [1, 2].into_iter().filter(|&axis| Some(axis) != added).collect();
    (block.len() == spatial.len()).then_some(())?;
    let (input, output) = (split.operand(0).ty().static_shape()?, join.ty().shape()?);

    let filter = conv.operand(1).ty().static_shape().filter(|shape| shape.len() == 4)?;
    let reach =
        spatial.iter().zip(&block).map(|(&axis, dilation)| (filter[axis - 1] - 1) * dilation);
    let same: Vec<i64> = reach.flat_map(|total| [total / 2, total - total / 2]).collect();
    let is_flat_elsewhere = added.is_none_or(|axis| axis == 3 || filter[axis - 1] == 1);
    let padding = match net_padding(split, pad, join, &block)? {
        net if net.iter().all(|&amount| amount == 0) => "VALID",
        net if net == same && is_flat_elsewhere => "SAME",
        _ => return None,
    };

    let mut dilations = [1; 4];
    spatial.iter().zip(&block).for_each(|(&axis, &dilation)| dilations[axis] = dilation);
    let widened = |shape: &[i64]| {
        let mut shape = shape.to_vec();
        added.into_iter().for_each(|axis| shape.insert(axis.min(shape.len()), 1));
        conv.ty().with_shape(&shape)
    };
    ed.set_attr(conv, sym!("dilations"), Attr::array(dilations));
    ed.set_attr(conv, sym!("padding"), padding);
    ed.set_operand(expand.unwrap_or(conv), 0, split.operand(0));
    expand.into_iter().for_each(|expand| ed.set_type(expand.result(0), widened(input)));
    ed.set_type(conv.result(0), widened(output));
    ed.set_type(squeezed, join.ty());
    ed.set_type(convolved, join.ty());
    ed.replace_op(join, [convolved]);
    pad.into_iter().for_each(|pad| ed.erase(pad));
    Some(())
}

fn squeezed_axis(squeeze: Option<Op>) -> Option<usize> {
    let &[axis] = &squeeze?.ints_attr(sym!("squeeze_dims"))?[..] else { return None };
    Some(axis.rem_euclid(4) as usize)
}

/// How much of the input's padding, before and after each axis, is not cropped off again. `None`
/// if zeros that were added after the convolution reach the result.
fn net_padding(split: Op, pad: Option<Op>, join: Op, block: &[i64]) -> Option<Vec<i64>> {
    let (paddings, crops) = (split.operand(2).constant_ints()?, join.operand(2).constant_ints()?);
    let late =
        pad.map_or(Some(vec![0; paddings.len() + 2]), |pad| pad.operand(1).constant_ints())?;
    let (batch, rest) = late.split_at_checked(2)?;
    let (late, channels) = rest.split_at_checked(paddings.len())?;
    (batch.iter().chain(channels).all(|&amount| amount == 0)
        && paddings.len() == 2 * block.len()
        && crops.len() == paddings.len())
    .then_some(())?;
    let net = |side: usize| {
        Some(crops[side] - late[side] * block[side / 2])
            .filter(|&cropped| cropped >= 0)
            .map(|cropped| paddings[side] - cropped)
    };
    (0..paddings.len()).map(net).collect()
}
