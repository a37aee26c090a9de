//! Slices, gathers and one-hot encodings.

use tfmill_dialect_tflite as tfl;
use tfmill_ir::{DYNAMIC, Editor, Op, Rule, Type, Value, rule, sym};

use crate::build::Build;
use crate::matching::*;

pub static RULES: &[Rule] = &[
    rule(tfl::Cast, cast_of_one_hot),
    rule(tfl::Concatenation, concat_of_unpack),
    rule(tfl::Equal, one_hot),
    rule(tfl::Gather, gather_before_cast),
    rule(tfl::GatherNd, |ed, op| all_rows_in_order(ed, op, op.operand(1), op.operand(0))),
    rule(tfl::ScatterNd, |ed, op| all_rows_in_order(ed, op, op.operand(0), op.operand(1))),
    rule(tfl::Slice, fewer_top_values),
    rule(tfl::Slice, whole_slice),
    rule(tfl::StridedSlice, plain_slice),
];

fn counts_up(value: Value, count: i64) -> bool {
    value.constant_ints().is_some_and(|numbers| numbers.into_iter().eq(0..count))
}

fn all_rows_in_order(ed: &mut Editor, op: Op, indices: Value, x: Value) -> Option<()> {
    let rows = x.ty().dim(0)?;
    (indices.ty().shape()? == [rows, 1] && counts_up(indices, rows)).then_some(())?;
    forward(ed, op, x)
}

/// The sizes of a slice that starts at the origin, with `None` for an axis that it keeps whole.
fn kept_sizes(slice: Op) -> Option<Vec<Option<i64>>> {
    slice.operand(1).constant_ints()?.iter().all(|&start| start == 0).then_some(())?;
    let sizes = slice.operand(2).constant_ints()?.into_iter().zip(slice.operand(0).ty().shape()?);
    Some(sizes.map(|(size, &whole)| (size != -1 && size != whole).then_some(size)).collect())
}

fn whole_slice(ed: &mut Editor, op: Op) -> Option<()> {
    kept_sizes(op)?.iter().all(Option::is_none).then_some(())?;
    forward(ed, op, op.operand(0))
}

fn fewer_top_values(ed: &mut Editor, op: Op) -> Option<()> {
    let top = op.operand(0).def_of(tfl::TopKV2).filter(|top| top.users().eq([op]))?;
    let [outer @ .., Some(count)] = &kept_sizes(op)?[..] else { return None };
    outer.iter().all(Option::is_none).then_some(())?;
    let types = top.results().types().map(|ty| op.ty().with_element(ty.element()));
    let b = Build::lite(ed, op);
    let fewer = b.create(b.op(tfl::TopKV2, &[top.operand(0), b.int(*count)]).results(types));
    b.replace_all(op, [fewer.result(op.operand(0).index())])
}

fn plain_slice(ed: &mut Editor, op: Op) -> Option<()> {
    let has_no_masks = op.attrs().iter().all(|(_, mask)| mask.as_int() == Some(0));
    let [x, begin, end, strides] = op.operand_array().filter(|_| has_no_masks)?;
    let (begin, end, shape) =
        (begin.constant_ints()?, end.constant_ints()?, x.ty().static_shape()?);
    let is_inside =
        |axis: usize| 0 <= begin[axis] && begin[axis] <= end[axis] && end[axis] <= shape[axis];
    let is_plain = strides.constant_ints()? == vec![1; shape.len()]
        && [begin.len(), end.len()] == [shape.len(); 2]
        && (0..shape.len()).all(is_inside);
    (is_plain && x.ty().element() != Type::int(16)).then_some(())?;
    let sizes: Vec<i64> = end.iter().zip(&begin).map(|(end, begin)| end - begin).collect();
    let b = Build::plain(ed, op);
    b.replace_with(op, b.op(tfl::Slice, &[x, b.ints(&begin), b.ints(&sizes)]))
}

/// The pieces lie in memory as they did, if they are joined along the axis that came next.
fn concat_of_unpack(ed: &mut Editor, op: Op) -> Option<()> {
    let unpack =
        op.operands().next()?.def_of(tfl::Unpack).filter(|_| tfl::has_no_activation(op))?;
    let rank = op.ty().rank().filter(|&rank| rank > 0)? as i64;
    let is_aligned = unpack.int_attr(sym!("axis"))?.rem_euclid(rank + 1)
        == op.int_attr(sym!("axis"))?.rem_euclid(rank);
    (is_aligned && op.operands().eq(unpack.results())).then_some(())?;
    Build::lite(ed, op).replace_with_reshape(op, unpack.operand(0))
}

/// `x[..., None] == [0, 1, ..., n - 1]`
fn one_hot(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, classes] = op.operand_array()?;
    let (&[count], [outer @ .., 1]) = (classes.ty().shape()?, x.ty().static_shape()?) else {
        return None;
    };
    (x.ty().element() == Type::i32()
        && count != DYNAMIC
        && !outer.is_empty()
        && counts_up(classes, count))
    .then_some(())?;
    let b = Build::plain(ed, op);
    let indices = b.typed(b.op(tfl::Reshape, &[x, b.ints(outer)]), x.ty().with_shape(outer));
    let operands =
        [indices, b.int(count), b.splat(&[], Type::i1(), 1.0), b.splat(&[], Type::i1(), 0.0)];
    b.replace_with(op, b.op(tfl::OneHot, &operands).attr(sym!("axis"), -1i32))
}

fn cast_of_one_hot(ed: &mut Editor, op: Op) -> Option<()> {
    let source = op.operand(0).def_of(tfl::OneHot).filter(|_| op.ty().element() == Type::f32())?;
    let [on, off] = [2, 3].map(|index| source.operand(index).constant_tensor()?.splat_value());
    let (on, off, b) = (on?, off?, Build::plain(ed, op));
    let numbers = [on, off].map(|number| b.splat(&[], Type::f32(), number));
    let new = tfl::OneHot.at(op.loc()).operands(source.operands().take(2)).operands(numbers);
    b.replace_with(op, new.attrs(source.attrs()))
}

/// Narrow elements are cheaper to move.
fn gather_before_cast(ed: &mut Editor, op: Op) -> Option<()> {
    let narrow = inside(op.operand(0), tfl::Cast).filter(|_| op.operand(0).has_one_use())?;
    [Type::i8(), Type::uint(8), Type::int(16)].contains(&narrow.ty().element()).then_some(())?;
    let b = Build::plain(ed, op);
    let gather = b.op(tfl::Gather, &[narrow, op.operand(1)]).attrs(op.attrs());
    b.replace_with(
        op,
        b.op(tfl::Cast, &[b.typed(gather, op.ty().with_element(narrow.ty().element()))]),
    )
}
