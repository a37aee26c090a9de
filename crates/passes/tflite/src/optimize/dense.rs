//! Fully connected layers: the ops around them, and the forms that are cheaper.

use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Editor, Op, Rule, Type, Value, rule, sym};

use super::shapes::MAX_BROADCAST_RANK;
use crate::build::Build;
use crate::matching::*;
use crate::weights::floats;

pub static RULES: &[Rule] = &[
    rule(tfl::FullyConnected, constant_as_weights),
    rule(tfl::FullyConnected, flatten_in_layer),
    rule(tfl::FullyConnected, one_input_channel),
    rule(tfl::Reshape, reshape_input_instead),
    rule(tfl::SelectV2, mask_rows_once),
];

fn is_plain_layer(op: Op) -> bool {
    op.is(tfl::FullyConnected)
        && op.result_count() == 1
        && op.str_attr(sym!("weights_format")) == Some("DEFAULT")
}

/// The layer that makes `x` for just one user.
fn layer_behind(x: Value) -> Option<Op> {
    x.def()
        .filter(|&op| is_plain_layer(op) && op.users().all(|user| Some(user) == x.users().next()))
}

/// The runtime packs constant weights ahead of time, but not a constant input.
fn constant_as_weights(ed: &mut Editor, op: Op) -> Option<()> {
    let [constant, x, bias] = op.operand_array().filter(|_| is_plain_layer(op))?;
    let (&[rows, depth], &[columns, x_depth]) =
        (floats(constant)?.shape().first_chunk()?, x.ty().shape()?.first_chunk()?);
    let is_weights = x.constant().is_some() || x.def_of(tfl::Dequantize).is_some();
    let is_product = bias.ty().is_none() && constant.ty().rank() == Some(2) && depth == x_depth;
    (is_product && !is_weights && x.ty().element() == Type::f32()).then_some(())?;
    let b = Build::plain(ed, op);
    let swapped = b.op(tfl::FullyConnected, &[x, constant, bias]).attrs(op.attrs());
    let swapped =
        b.typed(swapped.attr(sym!("keep_num_dims"), false), op.ty().with_shape(&[columns, rows]));
    b.replace_with(op, b.op(tfl::Transpose, &[swapped, b.ints(&[1, 0])]))
}

/// Unless it keeps them, the layer flattens the leading axes by itself.
fn flatten_in_layer(ed: &mut Editor, op: Op) -> Option<()> {
    let x = inside(op.operand(0), tfl::Reshape).filter(|_| is_plain_layer(op))?;
    let depth = op.operand(1).ty().static_shape()?.last()?;
    let is_plain = x.ty().static_shape()?.last() == Some(depth) && x.ty().element() == Type::f32();
    (is_plain && !op.flag(sym!("keep_num_dims"))).then(|| ed.set_operand(op, 0, x))
}

/// With nothing to sum over, the layer is a product that broadcasts.
fn one_input_channel(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, weights, bias] = op.operand_array().filter(|_| is_plain_layer(op))?;
    let (weights, shape) = (floats(weights)?, x.ty().shape()?);
    let keeps_rank = op.flag(sym!("keep_num_dims")) || shape.len() == 2;
    (shape.last() == Some(&1)
        && keeps_rank
        && bias.ty().is_none()
        && shape.len() <= MAX_BROADCAST_RANK)
        .then_some(())?;
    let factors = weights.reshaped(weights.shape().get(..1)?)?;
    let b = Build::plain(ed, op);
    let product = b.op(tfl::Mul, &[x, b.tensor(factors)]);
    b.replace_with(op, product.optional_attr(attrs::activation(), op.attr(attrs::activation())))
}

/// A reshape of the rows can be left to the layer, or joined to the one before it.
fn reshape_input_instead(ed: &mut Editor, op: Op) -> Option<()> {
    let layer = layer_behind(op.operand(0))?;
    let [x, weights, bias] = layer.operand_array()?;
    let &[outputs, depth] = weights.ty().static_shape()? else { return None };
    let (&last, rows) = op.ty().static_shape()?.split_last()?;
    let wanted = [rows, &[depth]].concat();
    let is_ready = x.ty().shape() == Some(&wanted);
    let can_join = x.def_of(tfl::Reshape).is_some() && x.has_one_use();
    (last == outputs && !rows.is_empty() && (is_ready || can_join)).then_some(())?;
    let b = Build::plain(ed, op);
    let x = if is_ready { x } else { b.reshaped(x, &wanted) };
    let new = tfl::FullyConnected.at(layer.loc()).operands([x, weights, bias]).attrs(layer.attrs());
    b.replace_with(op, new.attr(sym!("keep_num_dims"), true))
}

/// Rows that are dropped after the layer need not be masked before it.
fn mask_rows_once(ed: &mut Editor, op: Op) -> Option<()> {
    let mask = op.operand(0);
    mask.ty().shape()?.last().is_none_or(|&size| size == 1).then_some(())?;
    let (layer, x) = [1, 2].into_iter().find_map(|side| {
        let layer = layer_behind(op.operand(side)).filter(|_| op.operand(side).has_one_use())?;
        let inner =
            layer.operand(0).def_of(tfl::SelectV2).filter(|inner| inner.operand(0) == mask)?;
        let x = inner.operand(side);
        let keeps_rows = layer.flag(sym!("keep_num_dims")) && fits_into(mask, x);
        (keeps_rows && fits_into(inner.operand(3 - side), x)).then_some((layer, x))
    })?;
    ed.set_operand(layer, 0, x);
    Some(())
}
