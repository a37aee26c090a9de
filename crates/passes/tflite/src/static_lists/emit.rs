//! The small graphs that the lowerings share. Which constants they make, and when, shows in the text.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{DYNAMIC, Type, Value, sym};

use crate::build::Build;

pub fn indices(length: i64) -> Type {
    Type::tensor(&[length], Type::i32())
}

pub fn shape_of(b: &Build<'_>, x: Value) -> Value {
    b.typed(b.op(tf::Shape, &[x]), indices(DYNAMIC))
}

pub fn rank_of(b: &Build<'_>, x: Value) -> Value {
    b.typed(b.op(tf::Rank, &[x]), Type::tensor(&[], Type::i32()))
}

pub fn as_vector(b: &Build<'_>, scalar: Value, zero: Value) -> Value {
    b.typed(b.op(tf::ExpandDims, &[scalar, zero]), indices(1))
}

pub fn concat(b: &Build<'_>, axis: Value, parts: &[Value], ty: Type) -> Value {
    b.typed(b.op(tf::Concat, &[axis]).operands(parts.iter().copied()), ty)
}

/// A vector of `count`, itself a vector, copies of `number`.
pub fn repeated(b: &Build<'_>, count: Value, number: i64) -> Value {
    b.typed(b.op(tf::Fill, &[count, b.int(number)]), indices(DYNAMIC))
}

pub fn gather(b: &Build<'_>, x: Value, index: Value, ty: Type) -> Value {
    b.typed(b.op(tf::Gather, &[x, index]).attr(sym!("validate_indices"), true), ty)
}

pub fn length(b: &Build<'_>, list: Value, ty: Type) -> Value {
    let rank = list.ty().rank().map_or(DYNAMIC, |rank| rank as i64);
    gather(b, b.typed(b.op(tf::Shape, &[list]), indices(rank)), b.int(0), ty)
}

/// `count` items from `start` on. `item_rank` is a vector of one number.
pub fn items(
    b: &Build<'_>,
    list: Value,
    [start, count]: [Value; 2],
    item_rank: Value,
    ty: Type,
) -> Value {
    let (origin, zero) = (repeated(b, item_rank, 0), b.int(0));
    let begin = concat(b, zero, &[as_vector(b, start, zero), origin], indices(DYNAMIC));
    let size = [as_vector(b, count, zero), repeated(b, item_rank, -1)];
    b.typed(b.op(tf::Slice, &[list, begin, concat(b, zero, &size, indices(DYNAMIC))]), ty)
}

/// A list of zeros. `count` is a vector of one number.
pub fn zeros(b: &Build<'_>, count: Value, item_shape: Value, ty: Type) -> Value {
    let rank = ty.rank().map_or(DYNAMIC, |rank| rank as i64);
    let shape = concat(b, b.int(0), &[count, item_shape], indices(rank));
    b.typed(b.op(tf::Fill, &[shape, b.splat(&[], ty.element(), 0.0)]), ty)
}

/// The type of a list of `count` items of type `item`.
pub fn list_of(count: i64, item: Type) -> Type {
    item.shape().map_or(item, |shape| item.with_shape(&[&[count], shape].concat()))
}

/// The type of `list` once its length has changed.
pub fn of_any_length(list: Type) -> Type {
    match list.shape() {
        Some([_, item @ ..]) => list_of(DYNAMIC, list.with_shape(item)),
        _ => list,
    }
}
