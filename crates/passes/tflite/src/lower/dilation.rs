//! TensorFlow saves a dilated convolution as a plain one between `SpaceToBatchND` and
//! `BatchToSpaceND`. The runtime's kernel dilates by itself.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Op, Rule, Type, Value, rule, sym};

use crate::build::Build;

pub static RULES: &[Rule] =
    &[rule(tf::BatchToSpaceND, dilated), rule(tf::BatchToSpaceND, dilated_volume)];

fn only_source(value: Value) -> Option<Op> {
    value.def().filter(|_| value.has_one_use())
}

/// A convolution of sequences, which gains and loses an axis on the way. Gives that axis.
fn added_axis(expand: Op, squeeze: Op) -> Option<usize> {
    let axis = expand.operand(1).constant_tensor()?.single_int()?.rem_euclid(4);
    let [dropped] = squeeze.ints_attr(sym!("squeeze_dims"))?[..] else { return None };
    (matches!(axis, 1 | 2) && dropped.rem_euclid(4) == axis).then_some(axis as usize)
}

fn dilated(ed: &mut Editor, op: Op) -> Option<()> {
    let last = only_source(op.operand(0))?;
    let squeeze = last.is(tf::Squeeze).then_some(last);
    let conv = squeeze.map_or(Some(last), |squeeze| only_source(squeeze.operand(0)))?;
    (matches!(conv.kind(), tf::Conv2D | tf::DepthwiseConv2dNative) && is_plain(conv))
        .then_some(())?;
    let (input, axis) = match squeeze {
        Some(squeeze) => {
            let expand = conv.operand(0).def_of(tf::ExpandDims)?;
            (expand.operand(0), Some(added_axis(expand, squeeze)?))
        }
        None => (conv.operand(0), None),
    };
    let spread = input.def_of(tf::SpaceToBatchND)?;
    let blocks =
        spread.operand(1).constant_ints().filter(|blocks| blocks.len() == 2 - axis.iter().len())?;
    (op.operand(1).constant_ints()? == blocks).then_some(())?;

    // What is cropped at the end need not be padded at the start.
    let (paddings, crops) = (spread.operand(2).constant_ints()?, op.operand(2).constant_ints()?);
    let needed: Vec<i64> =
        paddings.iter().zip(&crops).map(|(padding, crop)| padding - crop).collect();
    (needed.len() == 2 * blocks.len() && needed.iter().all(|&size| size >= 0)).then_some(())?;
    let mut paddings = [&[[0, 0]], needed.as_chunks().0, &[[0, 0]]].concat();
    let mut dilations = [&[1], &blocks[..], &[1]].concat();

    let b = Build::before(ed, op);
    let mut x = spread.operand(0);
    if let Some(axis) = axis {
        x = b.expand_dims(x, axis as i64);
        paddings.insert(axis, [0, 0]);
        dilations.insert(axis, 1);
    }
    if needed.iter().any(|&size| size > 0) {
        x = b.tf(tf::Pad, &[x, b.pairs(&paddings)]);
    }
    let new = b.op(conv.kind(), &[x, conv.operand(1)]).attrs(conv.attrs());
    let y = b.infer(new.attr(sym!("dilations"), Attr::array(dilations)), op.ty().element());
    match squeeze {
        Some(squeeze) => b.replace_with(op, b.op(tf::Squeeze, &[y]).attrs(squeeze.attrs())),
        None => b.replace(op, y),
    }
}

/// No kernel moves three axes to the batch, so here the paddings may also be computed at run time.
fn dilated_volume(ed: &mut Editor, op: Op) -> Option<()> {
    let conv = only_source(op.operand(0)).filter(|conv| conv.is(tf::Conv3D))?;
    let spread = conv.operand(0).def_of(tf::SpaceToBatchND)?;
    let blocks = spread.operand(1).constant_ints().filter(|blocks| blocks.len() == 3)?;
    (is_plain(conv) && op.operand(1).constant_ints()? == blocks).then_some(())?;

    let b = Build::before(ed, op);
    let [paddings, crops] = [spread, op].map(|op| b.cast(op.operand(2), Type::i32()));
    let none = b.pairs(&[[0, 0]]);
    let paddings = b.concat(&[none, b.folded(b.sub(paddings, crops)), none], 0);
    let x = b.tf(tf::Pad, &[spread.operand(0), paddings]);
    let dilations = Attr::array([&[1], &blocks[..], &[1]].concat());
    let new = b.op(tf::Conv3D, &[x, conv.operand(1)]).attrs(conv.attrs());
    b.replace_with(op, new.attr(sym!("dilations"), dilations))
}

fn is_plain(conv: Op) -> bool {
    let is_unit =
        |name| conv.ints_attr(name).is_some_and(|steps| steps.iter().all(|&step| step == 1));
    conv.str_attr(sym!("padding")) == Some("VALID")
        && conv.str_attr(sym!("data_format")).is_some_and(|format| format.ends_with('C'))
        && is_unit(sym!("strides"))
        && is_unit(sym!("dilations"))
}
