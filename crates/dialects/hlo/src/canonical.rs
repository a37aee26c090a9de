//! The canonical forms of `mhlo` ops. `stablehlo` has none.

use tfmill_ir::{Editor, NewOp, Op, OpKind, Point, Rule, Type, Value, rule, sym};

use crate::{Family, mhlo, shape};

pub static RULES: &[Rule] = &[
    rule(mhlo::BroadcastInDim, broadcast_that_adds_nothing),
    rule(mhlo::BroadcastInDim, broadcast_of_broadcast),
    rule(mhlo::Case, known_branch),
    rule(mhlo::Concatenate, concatenation_of_nothing),
    rule(mhlo::Concatenate, nested_concatenations),
    rule(mhlo::DynamicBroadcastInDim, static_broadcast),
    rule(mhlo::DynamicBroadcastInDim, broadcast_to_own_shape),
    rule(mhlo::DynamicIota, static_iota),
    rule(mhlo::DynamicReshape, to_reshape),
    rule(mhlo::DynamicSlice, constant_starts),
    rule(mhlo::If, known_branch),
    rule(mhlo::Iota, iota_along_one_axis),
    rule(mhlo::RealDynamicSlice, constant_bounds),
    rule(mhlo::Select, select_on_negation),
    rule(mhlo::Transpose, transpose_of_transpose),
    rule(mhlo::Transpose, transpose_of_broadcast),
    rule(mhlo::Transpose, transpose_that_moves_nothing),
];

fn list(op: Op, name: &str) -> Vec<i64> {
    op.ints_attr(name.into()).unwrap_or_default()
}

fn with_list(kind: OpKind, op: Op, x: Value, name: &str, values: &[i64]) -> NewOp {
    kind.at(op.loc()).operand(x).attr(name.into(), Family::Mhlo.dims(values))
}

fn to_broadcast(ed: &mut Editor, op: Op, x: Value, axes: &[i64]) -> Option<()> {
    with_list(mhlo::BroadcastInDim, op, x, "broadcast_dimensions", axes).replace(ed, op);
    Some(())
}

fn to_reshape(ed: &mut Editor, op: Op) -> Option<()> {
    op.ty().static_shape()?;
    mhlo::Reshape.at(op.loc()).operand(op.operand(0)).replace(ed, op);
    Some(())
}

fn to_slice(ed: &mut Editor, op: Op, [starts, limits, strides]: [Vec<i64>; 3]) -> Option<()> {
    with_list(mhlo::Slice, op, op.operand(0), "start_indices", &starts)
        .attr(sym!("limit_indices"), Family::Mhlo.dims(&limits))
        .attr(sym!("strides"), Family::Mhlo.dims(&strides))
        .replace(ed, op);
    Some(())
}

fn inverse(permutation: &[i64]) -> Vec<i64> {
    let mut axes: Vec<i64> = (0..permutation.len() as i64).collect();
    axes.sort_by_key(|&axis| permutation[axis as usize]);
    axes
}

/// It is a reshape, or a transpose.
fn broadcast_that_adds_nothing(ed: &mut Editor, op: Op) -> Option<()> {
    let (x, axes) = (op.operand(0), list(op, "broadcast_dimensions"));
    (x.ty().element_count()? == op.ty().element_count()?).then_some(())?;
    if axes.is_sorted() {
        return to_reshape(ed, op);
    }
    (x.ty().rank() == op.ty().rank()).then_some(())?;
    with_list(mhlo::Transpose, op, x, "permutation", &inverse(&axes)).replace(ed, op);
    Some(())
}

fn broadcast_of_broadcast(ed: &mut Editor, op: Op) -> Option<()> {
    let inner = op.operand(0).def_of(mhlo::BroadcastInDim)?;
    let outer = list(op, "broadcast_dimensions");
    let axes = list(inner, "broadcast_dimensions").into_iter().map(|axis| outer[axis as usize]);
    to_broadcast(ed, op, inner.operand(0), &axes.collect::<Vec<_>>())
}

fn known_branch(ed: &mut Editor, op: Op) -> Option<()> {
    let choice = op.operand(0).constant_tensor()?.single_int()?;
    let last = op.region_count() - 1;
    let index = match op.is(mhlo::If) {
        true => usize::from(choice == 0),
        false => usize::try_from(choice).map_or(last, |index| index.min(last)),
    };
    let block = op.region(index).only_block()?;
    let end = block.last().filter(|end| end.operands().types().eq(op.results().types()))?;
    ed.inline_block(block, Point::Before(op), &[]);
    ed.replace_op(op, end.operands().to_vec());
    ed.erase(end);
    Some(())
}

fn concatenation_of_nothing(ed: &mut Editor, op: Op) -> Option<()> {
    let axis = op.int_attr(sym!("dimension"))? as usize;
    let kept: Vec<Value> = op.operands().filter(|x| x.ty().dim(axis) != Some(0)).collect();
    (1..op.operand_count()).contains(&kept.len()).then(|| ed.set_operands(op, kept))
}

fn nested_concatenations(ed: &mut Editor, op: Op) -> Option<()> {
    let inner = |x: Value| {
        let is_along = |inner: &Op| inner.attr(sym!("dimension")) == op.attr(sym!("dimension"));
        x.def_of(mhlo::Concatenate).filter(is_along).filter(|_| x.has_one_use())
    };
    op.operands().find_map(inner)?;
    let parts = |x: Value| inner(x).map_or(vec![x], |inner| inner.operands().to_vec());
    ed.set_operands(op, op.operands().flat_map(parts).collect::<Vec<_>>());
    Some(())
}

fn static_broadcast(ed: &mut Editor, op: Op) -> Option<()> {
    op.operand(0).ty().static_shape().and(op.ty().static_shape())?;
    to_broadcast(ed, op, op.operand(0), &list(op, "broadcast_dimensions"))
}

fn broadcast_to_own_shape(ed: &mut Editor, op: Op) -> Option<()> {
    let x = op.operand(1).def_of(shape::ShapeOf)?.operand(0);
    let changes_nothing =
        x == op.operand(0) && x.ty() == op.ty() && list(op, "broadcast_dimensions").is_sorted();
    changes_nothing.then(|| ed.replace_op(op, [x]))
}

fn static_iota(ed: &mut Editor, op: Op) -> Option<()> {
    op.ty().static_shape()?;
    mhlo::Iota.at(op.loc()).attrs(op.attrs()).replace(ed, op);
    Some(())
}

/// The starts are moved so that the slice fits, as the op would do.
fn constant_starts(ed: &mut Editor, op: Op) -> Option<()> {
    let (shape, sizes) = (op.operand(0).ty().static_shape()?, list(op, "slice_sizes"));
    let start = |(start, (length, size)): (Value, (&i64, &i64))| {
        Some(start.constant_tensor()?.single_int()?.min(length - size).max(0))
    };
    let starts = op.operands().skip(1).zip(shape.iter().zip(&sizes)).map(start);
    let starts: Vec<i64> = starts.collect::<Option<_>>()?;
    let limits = starts.iter().zip(&sizes).map(|(start, size)| start + size).collect();
    to_slice(ed, op, [starts, limits, vec![1; sizes.len()]])
}

fn constant_bounds(ed: &mut Editor, op: Op) -> Option<()> {
    let bound = |index| op.operand(index).constant_ints();
    to_slice(ed, op, [bound(1)?, bound(2)?, bound(3)?])
}

fn iota_along_one_axis(ed: &mut Editor, op: Op) -> Option<()> {
    let shape = op.ty().static_shape().filter(|shape| shape.len() > 1)?;
    let axis = op.int_attr(sym!("iota_dimension"))?;
    let line = Type::tensor(&[shape[axis as usize]], op.ty().element());
    let line = mhlo::Iota.at(op.loc()).attr(sym!("iota_dimension"), 0i64).result(line).value(ed);
    to_broadcast(ed, op, line, &[axis])
}

fn select_on_negation(ed: &mut Editor, op: Op) -> Option<()> {
    let [negated, if_true, if_false] = op.operand_array()?;
    ed.set_operands(op, [negated.def_of(mhlo::Not)?.operand(0), if_false, if_true]);
    Some(())
}

fn transpose_of_transpose(ed: &mut Editor, op: Op) -> Option<()> {
    let inner = op.operand(0).def_of(mhlo::Transpose)?;
    let first = list(inner, "permutation");
    let both = list(op, "permutation").into_iter().map(|axis| first.get(axis as usize).copied());
    let both: Vec<i64> = both.collect::<Option<_>>()?;
    with_list(mhlo::Transpose, op, inner.operand(0), "permutation", &both).replace(ed, op);
    Some(())
}

fn transpose_of_broadcast(ed: &mut Editor, op: Op) -> Option<()> {
    let inner = op.operand(0).def_of(mhlo::BroadcastInDim)?;
    let places = inverse(&list(op, "permutation"));
    let axes = list(inner, "broadcast_dimensions").into_iter();
    let axes = axes.map(|axis| places.get(axis as usize).copied()).collect::<Option<Vec<_>>>()?;
    to_broadcast(ed, op, inner.operand(0), &axes)
}

fn transpose_that_moves_nothing(ed: &mut Editor, op: Op) -> Option<()> {
    let shape = op.operand(0).ty().static_shape()?;
    let long_axes = list(op, "permutation").into_iter().filter(|&axis| shape[axis as usize] != 1);
    long_axes.is_sorted().then_some(())?;
    to_reshape(ed, op)
}
