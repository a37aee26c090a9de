//! Cutting a tensor into the tiles of a sharding, and joining them again.

use tfmill_ir::{DYNAMIC, Dict};

use crate::prelude::*;
use crate::replicate::broadcast::marker;
use crate::support::ops::int_constant;

/// The axes that are cut, each with its number of tiles.
fn cuts(splits: &[i64]) -> impl DoubleEndedIterator<Item = (usize, i64)> {
    splits.iter().copied().enumerate().filter(|&(_, count)| count > 1)
}

fn resized(ty: Type, axis: usize, resize: impl Fn(i64) -> i64) -> Type {
    let Some(mut shape) = ty.shape().map(<[i64]>::to_vec) else { return ty };
    if shape[axis] != DYNAMIC {
        shape[axis] = resize(shape[axis]);
    }
    ty.with_shape(&shape)
}

/// The type of a tile. Tensors of known shape are padded to a whole number of tiles.
pub fn tile_type(cluster: Op, side: &str, mut ty: Type, splits: &[i64]) -> Result<Type> {
    let Some(shape) = ty.shape() else { return Ok(ty) };
    for (axis, count) in cuts(splits) {
        let bad = |problem: String| {
            cluster.bare_error(format!("incorrect {side} sharding configuration received. {axis}-th dimension of the {side} {problem}"))
        };
        let &size = shape.get(axis).ok_or_else(|| bad("does not exist".into()))?;
        if size != DYNAMIC && size % count != 0 && shape.contains(&DYNAMIC) {
            return Err(bad(format!("must be evenly divisible by {count}")));
        }
        ty = resized(ty, axis, |size| size / count + i64::from(size % count != 0));
    }
    Ok(ty)
}

/// The tiles of `value` in row-major order. [`tile_type`] must have accepted its type.
pub fn split(ed: &mut Editor, loc: Loc, value: Value, splits: &[i64]) -> Vec<Value> {
    let marks =
        value.def().map_or(Dict::empty(), |op| op.attrs().filtered(|name, _| name == marker()));
    cuts(splits).fold(vec![value], |tiles, (axis, count)| {
        let cut = |tile| {
            let tile = padded(ed, loc, tile, axis, count);
            let index = Attr::dense_ints(Type::i32(), &[], &[axis as i64]);
            let index = tf::Const
                .at(loc)
                .attrs(marks)
                .attr(sym!("value"), index)
                .result(Type::tensor(&[], Type::i32()))
                .value(ed);
            let part = resized(tile.ty(), axis, |size| size / count);
            tf::Split
                .at(loc)
                .operands([index, tile])
                .attrs(marks)
                .attr(sym!("num_split"), count as i32)
                .results(vec![part; count as usize])
                .create(ed)
                .results()
        };
        tiles.into_iter().flat_map(cut).collect()
    })
}

fn padded(ed: &mut Editor, loc: Loc, value: Value, axis: usize, count: i64) -> Value {
    let Some(shape) = value.ty().static_shape().filter(|shape| shape[axis] % count != 0) else {
        return value;
    };
    let missing = count - shape[axis] % count;
    let mut amounts = vec![0; 2 * shape.len()];
    amounts[2 * axis + 1] = missing;
    let amounts = int_constant(ed, loc, Type::i64(), &[shape.len() as i64, 2], &amounts);
    tf::Pad
        .at(loc)
        .operands([value, amounts])
        .result(resized(value.ty(), axis, |size| size.saturating_add(missing)))
        .value(ed)
}

/// Undoes [`split`], padding included.
pub fn join(ed: &mut Editor, loc: Loc, tiles: Vec<Value>, splits: &[i64], whole: Type) -> Value {
    let joined = cuts(splits).rev().fold(tiles, |tiles, (axis, count)| {
        let concat = |row: &[Value]| {
            let index = int_constant(ed, loc, Type::i32(), &[], &[axis as i64]);
            let ty = resized(row[0].ty(), axis, |size| size.saturating_mul(count));
            tf::Concat.at(loc).operand(index).operands(row.iter().copied()).result(ty).value(ed)
        };
        tiles.chunks(count as usize).map(concat).collect()
    })[0];
    let Some(shape) = whole.static_shape().filter(|_| joined.ty() != whole) else { return joined };
    let rank = [shape.len() as i64];
    let begin = int_constant(ed, loc, Type::i64(), &rank, &vec![0; shape.len()]);
    let size = int_constant(ed, loc, Type::i64(), &rank, shape);
    tf::Slice.at(loc).operands([joined, begin, size]).result(whole).value(ed)
}
