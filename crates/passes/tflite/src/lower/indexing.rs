//! Ops that pick, place or count elements.

use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{DYNAMIC, Editor, Op, Rule, Type, Value, rule, sym};

use crate::build::{Build, is_spellable};
use crate::idioms::constant_axis;

pub static RULES: &[Rule] = &[
    rule(tf::EnsureShape, pass_through),
    rule(tf::GuaranteeConst, pass_through),
    rule(tf::PreventGradient, pass_through),
    rule(tf::NoOp, erase),
    rule(tf::NonMaxSuppressionV4, suppression),
    rule(tf::NonMaxSuppressionV5, suppression),
    rule(tf::OnesLike, |ed, op| filled_like(ed, op, 1.0)),
    rule(tf::ZerosLike, |ed, op| filled_like(ed, op, 0.0)),
    rule(tf::Reshape, constant_shape),
    rule(tf::ReverseV2, reverse_one_axis_at_a_time),
    rule(tf::Roll, roll),
    rule(tf::ShapeN, shapes),
    rule(tf::TensorScatterAdd, scatter),
    rule(tf::TensorScatterMax, scatter),
    rule(tf::TensorScatterMin, scatter),
    rule(tf::TensorScatterSub, scatter),
    rule(tf::TensorScatterUpdate, scatter),
    rule(tf::TensorStridedSliceUpdate, update_slice),
    rule(tf::Split, split_long),
    rule(tf::Unpack, unpack_long),
    rule(tf::UnravelIndex, unravel),
    rule(tf::ApproximateEqual, nearly_equal),
    rule(tf::NonMaxSuppressionV2, suppression_without_threshold),
];

fn pass_through(ed: &mut Editor, op: Op) -> Option<()> {
    ed.replace_op(op, [op.operand(0)]);
    Some(())
}

fn erase(ed: &mut Editor, op: Op) -> Option<()> {
    ed.erase(op);
    Some(())
}

/// With at most one size unknown, a reshape needs no arithmetic on shapes.
fn constant_shape(ed: &mut Editor, op: Op) -> Option<()> {
    let shape = op.ty().shape().filter(|_| op.operand(1).constant().is_none())?;
    is_spellable(shape).then_some(())?;
    let shape = Build::before(ed, op).ints(shape);
    ed.set_operand(op, 1, shape);
    Some(())
}

fn filled_like(ed: &mut Editor, op: Op, number: f64) -> Option<()> {
    let (x, element) = (op.operand(0), op.ty().element());
    let has_builtin = number == 0.0 && [Type::f32(), Type::i32(), Type::i64()].contains(&element);
    (!has_builtin && (element.is_float() || element.is_int())).then_some(())?;
    let b = Build::before(ed, op);
    b.replace_with(op, b.op(tf::Fill, &[b.shape(x), b.like(x, number)]))
}

fn shapes(ed: &mut Editor, op: Op) -> Option<()> {
    let b = Build::before(ed, op);
    let shape = |(x, result): (Value, Value)| b.typed(b.op(tf::Shape, &[x]), result.ty());
    b.replace_all(op, op.operands().zip(op.results()).map(shape).collect::<Vec<_>>())
}

/// Zeros in the shape of `like`, plus the updates.
fn scattered(b: &Build<'_>, indices: Value, updates: Value, like: Value) -> Value {
    let operands = [b.cast(indices, Type::i32()), updates, b.shape(like)];
    b.typed(b.op(tf::ScatterNd, &operands), like.ty().with_element(updates.ty().element()))
}

fn scatter(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, indices, updates] = op.operand_array()?;
    let depth = usize::try_from(*indices.ty().shape()?.last()?).ok()?;
    x.ty().rank().filter(|&rank| (1..=rank).contains(&depth))?;
    let b = Build::before(ed, op);
    let value = match op.kind() {
        tf::TensorScatterAdd => b.add(x, scattered(&b, indices, updates, x)),
        tf::TensorScatterSub => b.sub(x, scattered(&b, indices, updates, x)),
        _ => overwritten(&b, op, [x, indices, updates], depth),
    };
    b.replace(op, value)
}

/// Each slice takes the last update that names it, or the most extreme, or else stays.
fn overwritten(b: &Build<'_>, op: Op, [x, indices, updates]: [Value; 3], depth: usize) -> Value {
    let sizes: Vec<Value> = b.sizes(x);
    let strides: Vec<Value> =
        (1..=depth).map(|next| b.product(sizes[next..depth].to_vec())).collect();
    let slices = b.product(sizes[..depth].to_vec());
    let indices = b.reshape(b.cast(indices, Type::i32()), &[-1, depth as i64]);
    let targets = b.tf(tf::Sum, &[b.mul(indices, b.vector(&strides)), b.ints(&[1])]);

    let count = b.size(targets, 0);
    let [old, new] = [(x, slices), (updates, count)]
        .map(|(value, length)| b.reshape_to(value, &[&[length], &sizes[depth..]].concat()));
    if !op.is(tf::TensorScatterUpdate) {
        let kind = if op.is(tf::TensorScatterMax) {
            tf::UnsortedSegmentMax
        } else {
            tf::UnsortedSegmentMin
        };
        let ids = b.concat(&[b.range(slices), targets], 0);
        return b.reshape_to(b.tf(kind, &[b.concat(&[old, new], 0), ids, slices]), &sizes);
    }
    let last_update =
        b.tf(tf::UnsortedSegmentMax, &[b.add(b.range(count), slices), targets, slices]);
    let sources = b.tf(tf::Maximum, &[last_update, b.range(slices)]);
    b.reshape_to(b.gather(b.concat(&[old, new], 0), sources, 0), &sizes)
}

/// Slicing the positions of the elements tells which of them change.
fn update_slice(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, begin, end, strides, update] =
        op.operand_array().filter(|_| op.ty().rank().is_some())?;
    let b = Build::before(ed, op);
    let sizes = b.sizes(x);
    let positions = b.reshape_to(b.range(b.product(sizes.clone())), &sizes);
    let targets = b.op(tf::StridedSlice, &[positions, begin, end, strides]).attrs(op.attrs());
    let targets = b.infer(targets, Type::i32());
    let update = b.tf(tf::BroadcastTo, &[update, b.shape(targets)]);
    let flat = [b.reshape(x, &[-1]), b.reshape(targets, &[-1, 1]), b.reshape(update, &[-1])];
    b.replace(op, b.reshape_to(b.tf(tf::TensorScatterUpdate, &flat), &sizes))
}

fn split_long(ed: &mut Editor, op: Op) -> Option<()> {
    let [axis, x] = op.operand_array().filter(|_| op.ty().element() == Type::i64())?;
    let place = constant_axis(x, axis)?;
    let b = Build::before(ed, op);
    let size = b.known(tf::FloorDiv, &[b.size(x, place), b.int(op.result_count() as i64)]);
    b.replace_with(op, b.op(tf::SplitV, &[x, b.vector(&vec![size; op.result_count()]), axis]))
}

fn unpack_long(ed: &mut Editor, op: Op) -> Option<()> {
    let x = Some(op.operand(0)).filter(|x| x.ty().element() == Type::i64())?;
    let axis = op.int_attr(sym!("axis"))?;
    let b = Build::before(ed, op);
    let part = |old: Value| {
        b.typed(b.op(tf::GatherV2, &[x, b.int(old.index() as i64), b.int(axis)]), old.ty())
    };
    b.replace_all(op, op.results().map(part).collect::<Vec<_>>())
}

fn unravel(ed: &mut Editor, op: Op) -> Option<()> {
    let [indices, sizes] = op.operand_array()?;
    let rank = indices.ty().rank()?;
    let b = Build::before(ed, op);
    let strides = b.op(tf::Cumprod, &[sizes, b.int(0)]).attr(sym!("exclusive"), true);
    let strides = b.infer(strides.attr(sym!("reverse"), true), sizes.ty().element());
    let [strides, sizes] = [strides, sizes].map(|column| b.with_unit_axes(column, rank));
    b.replace(op, b.tf(tf::FloorMod, &[b.tf(tf::FloorDiv, &[indices, strides]), sizes]))
}

fn nearly_equal(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, y] = op.operand_array().filter(|[x, _]| x.ty().element().is_float())?;
    let b = Build::before(ed, op);
    let tolerance = op.float_attr(sym!("tolerance")).unwrap_or(1e-5);
    b.replace(op, b.is_below(b.tf(tf::Abs, &[b.sub(x, y)]), tolerance))
}

fn suppression_without_threshold(ed: &mut Editor, op: Op) -> Option<()> {
    let b = Build::before(ed, op);
    let new = b.op(tf::NonMaxSuppressionV4, &op.operands().to_vec());
    let new = new.operand(b.like(op.operand(1), f32::MIN.into()));
    b.replace(op, b.create(new.results([op.ty(), Type::tensor(&[], Type::i32())])).result(0))
}

fn roll(ed: &mut Editor, op: Op) -> Option<()> {
    let [mut x, shifts, axes] = op.operand_array()?;
    let (axes, rank) = (axes.constant_ints()?, x.ty().rank().filter(|&rank| rank > 0)? as i64);
    let b = Build::before(ed, op);
    let shifts = b.reshape(b.cast(shifts, Type::i32()), &[-1]);
    for (index, axis) in (0..).zip(axes) {
        let size = b.size(x, axis.rem_euclid(rank) as usize);
        let moved = b.sub(b.range(size), b.gather(shifts, b.int(index), 0));
        x = b.gather(x, b.tf(tf::FloorMod, &[moved, size]), axis);
    }
    b.replace(op, x)
}

/// The kernel refuses axes that are not neighbours.
fn reverse_one_axis_at_a_time(ed: &mut Editor, op: Op) -> Option<()> {
    let axes = op.operand(1).constant_ints().filter(|axes| axes.len() != 1)?;
    let b = Build::before(ed, op);
    let reverse = |x, &axis: &i64| b.tf(tf::ReverseV2, &[x, b.ints(&[axis])]);
    b.replace(op, axes.iter().fold(op.operand(0), reverse))
}

/// The kernel always pads its results, so they are cut to the number that it found.
fn suppression(ed: &mut Editor, op: Op) -> Option<()> {
    (!op.flag(sym!("pad_to_max_output_size"))).then_some(())?;
    let b = Build::before(ed, op);
    let kind = if op.is(tf::NonMaxSuppressionV4) {
        tfl::NonMaxSuppressionV4
    } else {
        tfl::NonMaxSuppressionV5
    };
    let limit = op.operand(2).constant_tensor().and_then(|limit| limit.single_int());
    let lists = op.results().slice(..op.result_count() - 1);
    let padded = lists.clone().types().map(|ty| ty.with_shape(&[limit.unwrap_or(DYNAMIC)]));
    let new = kind.at(op.loc()).operands(op.operands()).results(padded);
    let new = b.create(new.result(Type::tensor(&[], Type::i32())));

    let count = new.result(lists.len());
    let cut = |(padded, old): (Value, Value)| {
        b.typed(b.op(tf::Slice, &[padded, b.ints(&[0]), b.reshape(count, &[1])]), old.ty())
    };
    b.replace_all(op, new.results().zip(lists).map(cut).chain([count]).collect::<Vec<_>>())
}
