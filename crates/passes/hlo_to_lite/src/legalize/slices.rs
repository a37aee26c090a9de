//! Slices, their updates, and padding.

use tfmill_dialect_hlo::mhlo;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Op, Type, Value, sym};

use super::Emit;
use super::elementwise::{MAXIMUM, MINIMUM};
use super::emit::{scalar, vector};
use crate::axes::{added_and_cut, are_zero, plain_edges};

pub fn strided(e: &Emit<'_>, op: Op) -> Option<Value> {
    let bounds = if op.is(mhlo::Slice) {
        let list = |name: &str| op.ints_attr(name.into());
        [list("start_indices")?, list("limit_indices")?, list("strides")?]
            .map(|bound| e.indices(&bound))
    } else {
        let bounds = [1, 2, 3].map(|index| op.operand(index));
        if e.is_lite() { bounds.map(|bound| e.cast_if_needed(bound, Type::i32())) } else { bounds }
    };
    Some(e.strided_slice(op.operand(0), bounds, op.ty()))
}

/// Each start is moved as far as the slice needs to fit.
pub fn dynamic(e: &Emit<'_>, op: Op) -> Option<Value> {
    let (x, sizes) = (op.operand(0), op.ints_attr(sym!("slice_sizes"))?);
    let lengths = x.ty().static_shape()?;
    let element = match op.operands().get(1)?.ty().element() {
        given if e.is_lite() => Some(given).filter(|given| !given.is_unsigned())?,
        given if given.bit_width() == Some(32) => Type::i32(),
        _ => Type::i64(),
    };
    let ty = Type::tensor(&[], element);
    let zero = e.constant(scalar(element, 0));
    let clamped = |(start, (length, size)): (Value, (&i64, &i64))| {
        let last = || e.constant(scalar(element, length - size));
        if e.is_lite() {
            e.apply(MINIMUM, &[last(), e.apply(MAXIMUM, &[zero, start], ty)], ty)
        } else {
            e.apply(MAXIMUM, &[e.apply(MINIMUM, &[e.cast(start, element), last()], ty), zero], ty)
        }
    };
    let starts: Vec<Value> =
        op.operands().skip(1).zip(lengths.iter().zip(&sizes)).map(clamped).collect();
    Some(e.slice(x, e.pack(&starts)?, e.i64s(&sizes), &sizes))
}

pub fn update(e: &Emit<'_>, op: Op) -> Option<Value> {
    let starts = e.pack(&op.operands().slice(2..).to_vec())?;
    let kinds = (tfl::DynamicUpdateSlice, tf::XlaDynamicUpdateSlice);
    Some(e.apply(kinds, &[op.operand(0), op.operand(1), starts], op.ty()))
}

/// For `tfl`, `prepare-hlo` has made slices of negative amounts.
pub fn pad(e: &Emit<'_>, op: Op) -> Option<Value> {
    let [added, cut] = added_and_cut(&plain_edges(op)?);
    let padded = e.pad(op.operand(0), &added, op.operand(1))?;
    if are_zero(&cut) {
        return Some(padded);
    }
    let shape = op.ty().static_shape().filter(|_| !e.is_lite())?;
    let start: Vec<i64> = cut.iter().map(|pair| pair[0]).collect();
    let [start, sizes] =
        [&start[..], shape].map(|list| e.arith_constant(vector(Type::i64(), list)));
    Some(e.slice(padded, start, sizes, shape))
}
