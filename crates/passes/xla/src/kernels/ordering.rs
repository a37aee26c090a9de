//! What can be found by sorting.

use tfmill_dialect_hlo::mhlo;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Type, Value, sym};

use crate::builder::{Hlo, Table, axis_of, element, sizes};
use crate::chlo::largest;

pub const TABLE: Table = &[
    // The exact answer meets any target for recall.
    (&[tf::ApproxTopK], |h, op| {
        let x = op.operand(0);
        let axis = axis_of(x, op.int_attr(sym!("reduction_dimension"))?)?;
        let count = op.ty().dim(axis).filter(|&count| count >= 0).or(op.int_attr(sym!("k")))?;
        largest(h, x, axis, count, if op.bool_attr(sym!("is_max_k"))? { "GT" } else { "LT" })
    }),
    (&[tf::Unique], unique),
    (&[tf::XlaKeyValueSort], |h, op| {
        Some(h.sort(&op.operands().to_vec(), sizes(op.operand(0)).len() as i64 - 1, "LT", false))
    }),
];

/// Sorting puts equal elements in runs. The runs are then ordered by where each first occurs.
fn unique(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let (x, index) = (op.operand(0), Type::i32());
    let &[count @ (1..)] = sizes(x) else { return None };
    let (places, zero) = (h.iota(&[count], 0, index), h.int(index, 0));
    let sorted = h.sort(&[x, places], 0, "LT", true);
    let changes = h.compare(
        "NE",
        h.slice_along(sorted[0], 0, 1, count),
        h.slice_along(sorted[0], 0, 0, count - 1),
    );
    let changes = h.pad_along(h.convert(changes, index), zero, 0, 1, 0);
    let runs = h.scan(mhlo::Add, changes, zero, 0);

    let scatter = |at, values| {
        h.scatter(
            [h.like(places, count as f64), at, values],
            1,
            1,
            h.combiner(mhlo::Minimum, index),
        )
    };
    let firsts = h.sort(&[scatter(runs, sorted[1]), places], 0, "LT", true);
    let numbers = scatter(sorted[1], h.take(scatter(firsts[1], places), runs, 0));
    let distinct =
        h.shorten(h.take(x, firsts[0], 0), 0, (h.term(h.sum(changes, &[0])) + 1.0).value);
    Some(vec![distinct, h.cast(numbers, element(op.result(1)))])
}
