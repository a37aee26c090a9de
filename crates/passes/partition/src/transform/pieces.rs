//! Rewrites of the ops that join and cut tensors.

use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, Op, OpKind, Type, Value, sym};

use super::{activation, int32, integers, reshape};

const RANK: usize = 4;

fn resolve_axis(axis: i64, rank: usize) -> Option<usize> {
    usize::try_from(if axis < 0 { axis + rank as i64 } else { axis })
        .ok()
        .filter(|&axis| axis < rank)
}

/// `values` with `filler` in front, up to four entries.
fn padded(values: &[i64], filler: i64) -> Vec<i64> {
    [&[filler; RANK][values.len()..], values].concat()
}

fn concatenate(ed: &mut Editor, old: Op, pieces: Vec<Value>, axis: usize, ty: Type) -> Value {
    (tfl::Concatenation.at(old.loc()).operands(pieces).result(ty))
        .attr(sym!("axis"), int32(axis as i64))
        .attr(activation(), old.attr(activation()).unwrap_or_else(|| "NONE".into()))
        .value(ed)
}

/// pack(a, b)  =>  reshape(concatenation(a, b))
pub fn pack_to_concatenation(ed: &mut Editor, pack: Op) -> Option<()> {
    let (shape, first) = (pack.ty().static_shape()?, pack.operands().next()?.ty());
    let axis = resolve_axis(pack.int_attr(sym!("axis"))?, shape.len())?;
    let mut joined = first.static_shape().filter(|piece| piece.len() + 1 == shape.len())?.to_vec();
    pack.operands().types().all(|ty| ty == first).then_some(())?;
    let mut pieces = pack.operands().to_vec();
    // A new last axis has no old one to be merged into.
    if axis == joined.len() {
        joined.push(1);
        pieces.iter_mut().for_each(|piece| *piece = reshape(ed, pack.loc(), *piece, &joined));
    }
    joined[axis] *= pieces.len() as i64;
    let whole = concatenate(ed, pack, pieces, axis, pack.ty().with_shape(&joined));
    let whole = reshape(ed, pack.loc(), whole, shape);
    ed.replace_op(pack, [whole]);
    Some(())
}

pub fn concatenate_in_4d(ed: &mut Editor, concat: Op) -> Option<()> {
    let shape = concat.ty().static_shape().filter(|shape| shape.len() < RANK)?;
    let axis = resolve_axis(concat.int_attr(sym!("axis"))?, shape.len())? + RANK - shape.len();
    let shapes = concat
        .operands()
        .map(|piece| piece.ty().static_shape().filter(|own| own.len() == shape.len()));
    let shapes: Vec<&[i64]> = shapes.collect::<Option<_>>()?;
    let pieces = concat
        .operands()
        .zip(shapes)
        .map(|(piece, shape)| reshape(ed, concat.loc(), piece, &padded(shape, 1)));
    let pieces = pieces.collect();
    let whole = concatenate(ed, concat, pieces, axis, concat.ty().with_shape(&padded(shape, 1)));
    let whole = reshape(ed, concat.loc(), whole, shape);
    ed.replace_op(concat, [whole]);
    Some(())
}

/// The new bounds are constants of the kind `constant`.
pub fn slice_in_4d(ed: &mut Editor, slice: Op, constant: OpKind) -> Option<()> {
    let ([input, begin, size], loc) = (slice.operand_array()?, slice.loc());
    let (from, to) = (input.ty().static_shape()?, slice.ty().static_shape()?);
    let (begin, size) = (begin.constant_ints()?, size.constant_ints()?);
    (from.len() < RANK && [to.len(), begin.len(), size.len()] == [from.len(); 3]).then_some(())?;
    let input = reshape(ed, loc, input, &padded(from, 1));
    let bounds =
        [padded(&begin, 0), padded(&size, 1)].map(|values| integers(ed, constant, loc, &values));
    let part = tfl::Slice
        .at(loc)
        .operand(input)
        .operands(bounds)
        .result(slice.ty().with_shape(&padded(to, 1)))
        .value(ed);
    let part = reshape(ed, loc, part, to);
    ed.replace_op(slice, [part]);
    Some(())
}

pub fn split_to_slices(ed: &mut Editor, split: Op) -> Option<()> {
    let [input, axis] =
        if split.is(tfl::Split) { [1, 0] } else { [0, 2] }.map(|index| split.operand(index));
    let rank = input.ty().rank()?;
    let axis = resolve_axis(*axis.constant_ints()?.first()?, rank)?;
    let length = |part: Value| part.ty().shape()?.get(axis).copied().filter(|&length| length >= 0);
    let lengths: Vec<i64> = split.results().map(length).collect::<Option<_>>()?;
    let (mut begin, mut size, mut parts) = (vec![0; rank], vec![-1; rank], Vec::new());
    for (part, length) in split.results().zip(lengths) {
        size[axis] = length;
        let bounds = [&begin, &size].map(|values| integers(ed, tfl::Const, split.loc(), values));
        parts.push(
            tfl::Slice.at(split.loc()).operand(input).operands(bounds).result(part.ty()).value(ed),
        );
        begin[axis] += length;
    }
    ed.replace_op(split, parts);
    Some(())
}
