//! Ops that pick, place or count elements.

use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{DYNAMIC, Editor, Op, Rule, Type, Value, rule, sym};

use crate::build::{Build, is_spellable};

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
    rule(tf::TensorScatterSub, scatter),
    rule(tf::TensorScatterUpdate, scatter),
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
    let rank = x.ty().rank().filter(|&rank| (1..=rank).contains(&depth))?;
    let b = Build::before(ed, op);
    let value = match op.kind() {
        tf::TensorScatterAdd => b.add(x, scattered(&b, indices, updates, x)),
        tf::TensorScatterSub => b.sub(x, scattered(&b, indices, updates, x)),
        _ => overwritten(&b, [x, indices, updates], depth, rank),
    };
    b.replace(op, value)
}

/// Each slice takes the last update that names it, or else stays.
fn overwritten(
    b: &Build<'_>,
    [x, indices, updates]: [Value; 3],
    depth: usize,
    rank: usize,
) -> Value {
    let sizes: Vec<Value> = (0..rank).map(|axis| b.size(x, axis)).collect();
    let strides: Vec<Value> =
        (1..=depth).map(|next| b.product(sizes[next..depth].to_vec())).collect();
    let slices = b.product(sizes[..depth].to_vec());
    let indices = b.reshape(b.cast(indices, Type::i32()), &[-1, depth as i64]);
    let targets = b.tf(tf::Sum, &[b.mul(indices, b.vector(&strides)), b.ints(&[1])]);

    let count = b.size(targets, 0);
    let [old, new] = [(x, slices), (updates, count)]
        .map(|(value, length)| b.reshape_to(value, &[&[length], &sizes[depth..]].concat()));
    let last_update =
        b.tf(tf::UnsortedSegmentMax, &[b.add(b.range(count), slices), targets, slices]);
    let sources = b.tf(tf::Maximum, &[last_update, b.range(slices)]);
    b.reshape_to(b.gather(b.concat(&[old, new], 0), sources, 0), &sizes)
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
