//! Non-maximum suppression: in order of their scores, boxes remove the later ones that they overlap.

use tfmill_dialect_hlo::mhlo;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Type, Value, sym};

use crate::builder::{Hlo, Table, Term, constant_int, element, sizes};

pub const TABLE: Table = &[(&[tf::NonMaxSuppressionV4], suppress)];

fn suppress(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [boxes, scores, limit, most_overlap, least_score] = op.operand_array()?;
    let (&[count @ (1..), 4], limit @ 0..) = (sizes(boxes), constant_int(limit)?) else {
        return None;
    };
    op.flag(sym!("pad_to_max_output_size")).then_some(())?;
    let [most_overlap, least_score] =
        [most_overlap, least_score].map(|x| h.term(h.cast(x, element(boxes))));

    let sorted = h.sort(&[scores, h.iota(&[count], 0, Type::i32())], 0, "GT", true);
    let [row, column] = [0, 1].map(|axis| h.term(h.iota(&[count; 2], axis, Type::i32())));
    let removes = overlaps(h, h.take(boxes, sorted[1], 0)).gt(most_overlap) & row.lt(column);
    let kept = h.repeat_steps(count, &[h.term(sorted[0]).gt(least_score).value], |step, kept| {
        let removed = h.dynamic_slice(removes.value, &[step, h.int(Type::i32(), 0)], &[1, count]);
        let is_kept = h.term(h.dynamic_slice(kept[0], &[step], &[1]));
        vec![(h.term(kept[0]) & !(h.term(h.reshape(removed, &[count])) & is_kept)).value]
    });

    let flags = h.convert(kept[0], Type::i32());
    let chosen = h.sort(&[flags, sorted[1]], 0, "GT", true)[1];
    let chosen = h.term(h.pad_along(chosen, h.int(Type::i32(), 0), 0, 0, limit - count));
    let total = h.term(h.sum(flags, &[0])).zip(mhlo::Minimum, limit as f64);
    let padded = h.term(h.iota(&[limit], 0, Type::i32())).lt(total).pick(chosen, chosen.like(0.0));
    Some(vec![padded.value, total.value])
}

/// For each pair of boxes, the area of their intersection over that of their union.
fn overlaps(h: &Hlo, boxes: Value) -> Term<'_> {
    let count = sizes(boxes)[0];
    let corner =
        |index: i64| h.term(h.reshape(h.slice_along(boxes, 1, index, index + 1), &[count]));
    let pairs = |x: Term<'_>| [0, 1].map(|axis| h.term(h.spread(x.value, &[axis], &[count; 2])));
    let [(height, shared_height), (width, shared_width)] = [0, 1].map(|axis| {
        let (a, b) = (corner(axis), corner(axis + 2));
        let (low, high) = (a.min(b), a.max(b));
        let (lows, highs) = (pairs(low), pairs(high));
        (high - low, (highs[0].min(highs[1]) - lows[0].max(lows[1])).max(0.0))
    });
    let (areas, shared) = (pairs(height * width), shared_height * shared_width);
    shared.gt(0.0).pick(shared / (areas[0] + areas[1] - shared), shared.like(0.0))
}
