//! Ops on more axes than their kernels take. Neighbouring axes are merged for the op, or it works
//! on one axis at a time.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, Rule, Type, Value, rule, sym};
use tfmill_semantics::dims;

use crate::build::Build;
use crate::idioms::constant_axis;

pub static RULES: &[Rule] = &[
    rule(tf::BatchMatMulV2, product),
    rule(tf::ConcatV2, concatenation),
    rule(tf::Max, reduction),
    rule(tf::Mean, reduction),
    rule(tf::Min, reduction),
    rule(tf::Pad, pad),
    rule(tf::PadV2, pad),
    rule(tf::Slice, slice),
    rule(tf::Softmax, softmax),
    rule(tf::Split, split),
    rule(tf::SplitV, split),
    rule(tf::StridedSlice, strided_slice),
    rule(tf::Sum, reduction),
    rule(tf::Transpose, transpose),
];

/// The limit of pads, slices and products.
const NARROW_LIMIT: usize = 5;
/// That of transposes, and of whatever the default delegate takes over.
const LIMIT: usize = 6;

fn rank_above(x: Value, limit: usize) -> Option<usize> {
    x.ty().rank().filter(|&rank| rank > limit)
}

/// Runs `work` on values of three axes, of which `axis` is the middle one.
fn around_axis(
    b: &Build<'_>,
    inputs: &[Value],
    axis: usize,
    work: impl FnOnce(&[Value]) -> Vec<Value>,
) -> Vec<Value> {
    let sizes = b.sizes(inputs[0]);
    let (outer, inner) = (&sizes[..axis], &sizes[axis + 1..]);
    let [before, after] = [outer, inner].map(|part| b.product(part.to_vec()));
    let merge = |&x: &Value| b.reshape_to(x, &[before, b.size(x, axis), after]);
    let restore = |y: Value| b.reshape_to(y, &[outer, &[b.size(y, 1)], inner].concat());
    work(&inputs.iter().map(merge).collect::<Vec<_>>()).into_iter().map(restore).collect()
}

fn concatenation(ed: &mut Editor, op: Op) -> Option<()> {
    let operands = op.operands().to_vec();
    let (&axis, parts) = operands.split_last()?;
    parts.iter().try_for_each(|&part| rank_above(part, LIMIT).map(drop))?;
    let axis = constant_axis(parts[0], axis)?;
    let b = Build::before(ed, op);
    b.replace(op, around_axis(&b, parts, axis, |parts| vec![b.concat(parts, 1)])[0])
}

fn split(ed: &mut Editor, op: Op) -> Option<()> {
    let (data, place) = if op.is(tf::Split) { (1, 0) } else { (0, 2) };
    let mut operands = op.operands().to_vec();
    rank_above(operands[data], LIMIT)?;
    let axis = constant_axis(operands[data], operands[place])?;
    let b = Build::before(ed, op);
    let parts = around_axis(&b, &[operands[data]], axis, |merged| {
        (operands[data], operands[place]) = (merged[0], b.int(1));
        let elements = vec![op.ty().element(); op.result_count()];
        b.infer_all(b.op(op.kind(), &operands), &elements).results().to_vec()
    });
    b.replace_all(op, parts)
}

fn reduction(ed: &mut Editor, op: Op) -> Option<()> {
    let mut x = op.operand(0);
    let rank = rank_above(x, LIMIT).filter(|_| x.ty().element().is_float())?;
    let axes = op.operand(1).constant_ints()?.into_iter().map(|axis| dims::axis(axis, rank).ok());
    let axes: Vec<usize> = axes.collect::<Option<_>>()?;
    let b = Build::before(ed, op);
    for &axis in &axes {
        x = around_axis(&b, &[x], axis, |merged| vec![b.reduce(op.kind(), merged[0], 1, true)])[0];
    }
    let is_kept = |axis: &usize| op.flag(sym!("keep_dims")) || !axes.contains(axis);
    let sizes: Vec<Value> = (0..rank).filter(is_kept).map(|axis| b.size(x, axis)).collect();
    b.replace(op, b.reshape_to(x, &sizes))
}

fn pad(ed: &mut Editor, op: Op) -> Option<()> {
    let mut x = op.operand(0);
    let rank = rank_above(x, NARROW_LIMIT)?;
    let b = Build::before(ed, op);
    let paddings = b.cast(op.operand(1), Type::i32());
    for axis in 0..rank {
        let pair = b.folded(b.gather(paddings, b.ints(&[axis as i64]), 0));
        if pair.constant_ints() != Some(vec![0, 0]) {
            let own = b.concat(&[b.pairs(&[[0, 0]]), pair, b.pairs(&[[0, 0]])], 0);
            let new = |x| b.op(op.kind(), &[x, own]).operands(op.operands().skip(2));
            x = around_axis(&b, &[x], axis, |merged| {
                vec![b.infer(new(merged[0]), op.ty().element())]
            })[0];
        }
    }
    b.replace(op, x)
}

fn softmax(ed: &mut Editor, op: Op) -> Option<()> {
    let (x, last) = (op.operand(0), rank_above(op.operand(0), LIMIT)? - 1);
    let b = Build::before(ed, op);
    let sizes = b.sizes(x);
    let rows = b.reshape_to(x, &[b.product(sizes[..last].to_vec()), sizes[last]]);
    b.replace(op, b.reshape_to(b.tf(tf::Softmax, &[rows]), &sizes))
}

/// Brings each axis to its place in turn.
fn transpose(ed: &mut Editor, op: Op) -> Option<()> {
    let mut x = op.operand(0);
    let mut order: Vec<usize> = (0..rank_above(x, LIMIT)?).collect();
    let wanted =
        op.operand(1).constant_ints()?.into_iter().map(|a| dims::axis(a, order.len()).ok());
    let wanted: Vec<usize> = wanted.collect::<Option<_>>()?;
    order.iter().all(|axis| wanted.contains(axis)).then_some(())?;
    let b = Build::before(ed, op);
    let sizes = b.sizes(x);
    for (place, axis) in wanted.iter().enumerate().take(order.len()) {
        let now = order.iter().position(|other| other == axis).unwrap_or(place);
        if now > place {
            let groups = [&order[..place], &order[place..now], &[*axis], &order[now + 1..]];
            let merged = groups.map(|group| b.product(group.iter().map(|&axis| sizes[axis])));
            x = b.transpose(b.reshape_to(x, &merged), &[0, 2, 1, 3]);
            order[place..=now].rotate_right(1);
        }
    }
    b.replace(op, b.reshape_to(x, &wanted.iter().map(|&axis| sizes[axis]).collect::<Vec<_>>()))
}

fn slice(ed: &mut Editor, op: Op) -> Option<()> {
    let [mut x, begin, size] = op.operand_array()?;
    let rank = rank_above(x, NARROW_LIMIT)?;
    let b = Build::before(ed, op);
    for axis in 0..rank {
        let entry = |list| b.reshape(b.pick(list, axis as i64, 0), &[1]);
        let kept = b.known(tf::Slice, &[b.range(b.size(x, axis)), entry(begin), entry(size)]);
        x = b.gather(x, kept, axis as i64);
    }
    b.replace(op, x)
}

/// Each entry slices the positions along its own axis, which are then gathered.
fn strided_slice(ed: &mut Editor, op: Op) -> Option<()> {
    let mut x = op.operand(0);
    let mask = |name: &str| op.int_attr(name.into()).unwrap_or(0);
    let count = op.operand(1).ty().element_count().filter(|&count| count < 64)?;
    let new_axes = mask("new_axis_mask") & !mask("ellipsis_mask") & ((1 << count) - 1);
    let expanded = x.ty().rank()? + new_axes.count_ones() as usize;
    (expanded > NARROW_LIMIT).then_some(())?;
    let skipped = (expanded + 1).checked_sub(count)?;

    let b = Build::before(ed, op);
    let mut axis = 0;
    for entry in 0..count {
        let bit = |name: &str| mask(name) >> entry & 1;
        if bit("ellipsis_mask") == 1 {
            axis += skipped;
        } else if bit("new_axis_mask") == 1 {
            x = b.expand_dims(x, axis as i64);
            axis += 1;
        } else {
            let own = |list| b.folded(b.gather(list, b.ints(&[entry as i64]), 0));
            let bounds: Vec<Value> = op.operands().skip(1).map(own).collect();
            let mut positions =
                b.op(tf::StridedSlice, &[b.range(b.size(x, axis))]).operands(bounds);
            for name in ["begin_mask", "end_mask", "shrink_axis_mask"] {
                positions = positions.attr(name.into(), bit(name));
            }
            x = b.gather(x, b.folded(b.infer(positions, Type::i32())), axis as i64);
            axis += usize::from(bit("shrink_axis_mask") == 0);
        }
    }
    b.replace(op, x)
}

/// The batch axes are broadcast, and then merged.
fn product(ed: &mut Editor, op: Op) -> Option<()> {
    let operands: [Value; 2] = op.operand_array()?;
    let batch_rank = operands[0].ty().rank()?.max(operands[1].ty().rank()?).checked_sub(2)?;
    (batch_rank + 2 > NARROW_LIMIT && op.ty().element().is_float()).then_some(())?;
    let b = Build::before(ed, op);
    let sizes = operands.map(|x| b.sizes(x));
    let batch_size = |axis: usize| {
        let own =
            |sizes: &Vec<Value>| (axis + sizes.len()).checked_sub(batch_rank + 2).map(|i| sizes[i]);
        let [left, right] = [own(&sizes[0]), own(&sizes[1])].map(|size| size.unwrap_or(b.int(1)));
        b.folded(b.select(b.folded(b.compare(tf::Equal, left, b.int(1))), right, left))
    };
    let batch: Vec<Value> = (0..batch_rank).map(batch_size).collect();
    let merged = [0, 1].map(|side| {
        let matrix = &sizes[side][sizes[side].len() - 2..];
        let wide = b.tf(tf::BroadcastTo, &[operands[side], b.vector(&[&batch, matrix].concat())]);
        b.reshape_to(wide, &[b.product(batch.clone()), matrix[0], matrix[1]])
    });
    let y = b.infer(b.op(tf::BatchMatMulV2, &merged).attrs(op.attrs()), op.ty().element());
    b.replace(op, b.reshape_to(y, &[&batch, &b.sizes(y)[1..]].concat()))
}
