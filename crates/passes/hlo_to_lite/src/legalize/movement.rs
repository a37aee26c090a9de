//! Ops that repeat, reverse or count elements.

use tfmill_dialect_hlo::infer::other_axes;
use tfmill_dialect_hlo::mhlo;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Op, Type, Value, sym};

use super::Emit;
use super::emit::{Pair, scalar, vector};
use crate::axes::{are_trailing, pick, sorting_order, with_unit_axis};

const BROADCAST: Pair = (tfl::BroadcastTo, tf::BroadcastTo);
const RANGE: Pair = (tfl::Range, tf::Range);
const RESHAPE: Pair = (tfl::Reshape, tf::Reshape);
const REVERSE: Pair = (tfl::ReverseV2, tf::ReverseV2);

pub fn broadcast(e: &Emit<'_>, op: Op) -> Option<Value> {
    let (x, rank) = (op.operand(0), op.ty().rank()?);
    if op.is(mhlo::Broadcast) {
        let shape = op.ty().static_shape().filter(|_| !e.is_lite())?;
        return Some(e.apply(BROADCAST, &[x, e.i64s(shape)], op.ty()));
    }
    let places = op.ints_attr(sym!("broadcast_dimensions"))?;
    let order = sorting_order(&places);
    let (mut x, places) = (e.transpose(x, &order)?, pick(&places, &order));
    let new_axes = if are_trailing(&places, rank) { Vec::new() } else { other_axes(rank, &places) };
    if let Some(shape) = op.operands().get(1) {
        for axis in new_axes {
            let ty = with_unit_axis(x.ty(), axis as usize)?;
            x = e.apply(
                (tfl::ExpandDims, tf::ExpandDims),
                &[x, e.constant(scalar(Type::i64(), axis))],
                ty,
            );
        }
        return Some(e.apply(BROADCAST, &[x, shape], op.ty()));
    }
    if !new_axes.is_empty() {
        let ty = new_axes.iter().try_fold(x.ty(), |ty, &axis| with_unit_axis(ty, axis as usize))?;
        let shape = vector(e.choose((Type::i32(), Type::i64())), ty.static_shape()?);
        x = e.apply(RESHAPE, &[x, e.arith_constant(shape)], ty);
    }
    let shape = e.arith_constant(vector(Type::i64(), op.ty().static_shape()?));
    Some(e.apply(BROADCAST, &[x, shape], op.ty()))
}

fn can_count(e: &Emit<'_>, element: Type) -> bool {
    match e.is_lite() {
        true => [Type::i32(), Type::i64(), Type::f32()].contains(&element),
        false => element.is_int() || element.is_float(),
    }
}

/// A value of type `ty` that counts along `axis`.
pub fn iota(e: &Emit<'_>, ty: Type, axis: usize) -> Option<Value> {
    let shape = ty.static_shape().filter(|_| can_count(e, ty.element()))?;
    let length = *shape.get(axis)?;
    let bounds = [e.number(ty, 0.0)?, e.number(ty, length as f64)?, e.number(ty, 1.0)?];
    let range = e.apply(RANGE, &bounds, ty.with_shape(&[length]));
    if shape.len() == 1 {
        return Some(range);
    }
    let mut line = vec![1; shape.len()];
    line[axis] = length;
    let line = e.reshape_by(range, e.i64s(&line), ty.with_shape(&line));
    Some(e.apply(BROADCAST, &[line, e.i64s(shape)], ty))
}

pub fn dynamic_iota(e: &Emit<'_>, op: Op) -> Option<Value> {
    let ty = Some(op.ty()).filter(|ty| ty.rank() == Some(1) && can_count(e, ty.element()))?;
    let steps = || e.number(ty, 0.0).zip(e.number(ty, 1.0));
    let early_steps = e.is_lite().then(steps).flatten();
    let length = e.cast_if_needed(op.operand(0), ty.element());
    let length = e.apply(RESHAPE, &[length, e.i32s(&[])], ty.with_shape(&[]));
    let (start, step) = early_steps.or_else(steps)?;
    Some(e.apply(RANGE, &[start, length, step], ty))
}

pub fn reverse(e: &Emit<'_>, op: Op) -> Option<Value> {
    let axes = e.narrowed(e.i64s(&op.ints_attr(sym!("dimensions"))?));
    Some(e.apply(REVERSE, &[op.operand(0), axes], op.ty()))
}

/// The size of an axis that is not known before the run.
pub fn size(e: &Emit<'_>, op: Op) -> Option<Value> {
    let element = e.choose((Type::i64(), Type::i32()));
    let shape = e.shape(op.operand(0), element)?;
    let one = e.constant(vector(element, &[1]));
    let size = e.slice(shape, e.i64s(&[op.int_attr(sym!("dimension"))?]), one, &[1]);
    e.squeeze(e.narrowed(size))
}
