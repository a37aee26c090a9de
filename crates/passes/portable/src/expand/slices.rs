//! Strided slices and splits, as plain slices and gathers.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Type, Value, sym};
use tfmill_passes_lowering::build::Build;
use tfmill_passes_lowering::idioms::constant_axis;
use tfmill_semantics::dims;

use super::Table;

pub const TABLE: Table =
    &[(tf::Split, split), (tf::SplitV, split), (tf::StridedSlice, strided), (tf::Unpack, unpack)];

fn along(b: &Build<'_>, x: Value, axis: usize, start: Value, count: Value) -> Value {
    let (mut starts, mut counts) = (vec![b.int(0); x.ty().rank().unwrap_or(0)], b.sizes(x));
    (starts[axis], counts[axis]) = (start, count);
    let known = |count: &Value| {
        count.constant_tensor().and_then(|count| count.single_int()).unwrap_or(tfmill_ir::DYNAMIC)
    };
    let ty = x.ty().with_shape(&counts.iter().map(known).collect::<Vec<_>>());
    b.typed(b.op(tf::Slice, &[x, b.vector(&starts), b.vector(&counts)]), ty)
}

fn split(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let (x, axis) = if op.is(tf::Split) {
        (op.operand(1), op.operand(0))
    } else {
        (op.operand(0), op.operand(2))
    };
    let axis = constant_axis(x, axis)?;
    let length = b.size(x, axis);
    let mut start = b.int(0);
    let part = |index: usize| {
        let count = if op.is(tf::Split) {
            b.known(tf::Div, &[length, b.int(op.result_count() as i64)])
        } else {
            // The one size that is -1 takes what the others leave.
            let sizes = b.cast(op.operand(1), Type::i32());
            let own = b.pick(sizes, index as i64, 0);
            let rest = b.folded(b.plus(
                b.known(tf::Sub, &[length, b.folded(b.reduce(tf::Sum, sizes, 0, false))]),
                -1.0,
            ));
            match own.constant_ints() {
                Some(number) => {
                    if number == [-1] {
                        rest
                    } else {
                        own
                    }
                }
                None => b.select(b.is_below(own, 0.0), rest, own),
            }
        };
        let next = b.known(tf::AddV2, &[start, count]);
        along(b, x, axis, std::mem::replace(&mut start, next), count)
    };
    Some((0..op.result_count()).map(part).collect())
}

fn without_axis(b: &Build<'_>, x: Value, axis: usize) -> Value {
    let mut sizes = b.sizes(x);
    sizes.remove(axis);
    b.reshape_to(x, &sizes)
}

fn unpack(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let x = op.operand(0);
    let axis = dims::axis(op.int_attr(sym!("axis")).unwrap_or(0), x.ty().rank()?).ok()?;
    let part =
        |index: usize| without_axis(b, along(b, x, axis, b.int(index as i64), b.int(1)), axis);
    Some((0..op.result_count()).map(part).collect())
}

/// Takes one entry at a time.
fn strided(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let (mut x, strides) =
        (op.operand(0), op.operand(3).constant_ints().filter(|all| all.len() < 64)?);
    let mask = |name: &str, entry: usize| op.int_attr(name.into()).unwrap_or(0) >> entry & 1 == 1;
    let new_axes = (0..strides.len())
        .filter(|&entry| mask("new_axis_mask", entry) && !mask("ellipsis_mask", entry));
    let skipped = (x.ty().rank()? + new_axes.count() + 1).checked_sub(strides.len())?;
    let mut axis = 0;
    for (entry, &step) in strides.iter().enumerate() {
        let is = |name: &str| mask(name, entry);
        if is("ellipsis_mask") {
            axis += skipped;
            continue;
        }
        if is("new_axis_mask") {
            x = b.expand_dims(x, axis as i64);
            axis += 1;
            continue;
        }
        let length = *b.sizes(x).get(axis).filter(|_| step != 0)?;
        let bound =
            |operand: usize| from_start(b, b.pick(op.operand(operand), entry as i64, 0), length);
        if is("shrink_axis_mask") {
            x = without_axis(b, along(b, x, axis, bound(1), b.int(1)), axis);
            continue;
        }
        let (first, last) =
            if step > 0 { (0.0, length) } else { (-1.0, b.folded(b.plus(length, -1.0))) };
        let mut ends = [b.int(first as i64), last];
        ends.rotate_left(usize::from(step < 0));
        let [start, end] = [(0, "begin_mask"), (1, "end_mask")].map(|(side, name)| {
            if is(name) { ends[side] } else { b.clamp(bound(side + 1), first, last) }
        });
        let rounded =
            b.folded(b.plus(b.known(tf::Sub, &[end, start]), (step - step.signum()) as f64));
        let count = match op.ty().dim(axis) {
            Some(count @ 0..) => b.int(count),
            _ => b.at_least(b.known(tf::Div, &[rounded, b.int(step)]), 0.0),
        };
        x = match step {
            1 if is("begin_mask") && is("end_mask") => x,
            1 => along(b, x, axis, start, count),
            _ => b.gather(x, b.add(b.times(b.range(count), step as f64), start), axis as i64),
        };
        axis += 1;
    }
    Some(vec![x])
}

/// A negative position counts from the end. One beyond `i32` stands for "as far as it goes".
fn from_start(b: &Build<'_>, position: Value, length: Value) -> Value {
    match position.constant_tensor().and_then(|position| position.single_int()) {
        Some(number @ 0..) => b.int(number.min(i32::MAX.into())),
        Some(number) => b.known(tf::AddV2, &[length, b.int(number.max(i32::MIN.into()))]),
        None => {
            let position = b.cast(position, Type::i32());
            b.select(b.is_below(position, 0.0), b.add(position, length), position)
        }
    }
}
