//! Products and factors of batches of matrices.

use tfmill_dialect_hlo::dimensions::DotDims;
use tfmill_dialect_hlo::mhlo;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Dict, NewOp, Op, Type, Value, sym};
use tfmill_semantics::dims;

use crate::builder::{Hlo, Table, axes, element, one, sizes};
use crate::patterns::conjugated;

pub const TABLE: Table = &[
    (&[tf::BatchMatMul, tf::BatchMatMulV2, tf::BatchMatMulV3], product),
    (&[tf::Cholesky], |h, op| {
        let x = op.operand(0);
        let first = sizes(x).len().checked_sub(2)?;
        let factor =
            h.term(h.typed(h.new_op(mhlo::Cholesky, &[x]).attr(sym!("lower"), true), x.ty()));
        let [row, column] =
            [first, first + 1].map(|axis| h.term(h.iota(sizes(x), axis, Type::i32())));
        one(row.ge(column).pick(factor, factor.like(0.0)))
    }),
    (&[tf::MatMul], |h, op| {
        let [a, b] = [(0, sym!("transpose_a")), (1, sym!("transpose_b"))].map(|(index, flag)| {
            if op.flag(flag) { h.transpose(op.operand(index), &[1, 0]) } else { op.operand(index) }
        });
        one(h.transpose(
            h.infer(annotated(h, op, h.new_op(mhlo::Dot, &[a, b])), element(a)),
            &[0, 1],
        ))
    }),
    (&[tf::MatrixTriangularSolve], |h, op| {
        let [a, b] = op.operand_array()?;
        let (a_batch, b_batch) =
            (sizes(a).split_last_chunk::<2>()?, sizes(b).split_last_chunk::<2>()?);
        let batch = dims::broadcast_sizes(a_batch.0, b_batch.0).ok()?;
        let [a, b] = [(a, a_batch.1), (b, b_batch.1)]
            .map(|(x, matrix)| h.expand(x, &[&batch[..], matrix].concat()));
        let transpose =
            h.case("transpose", if op.flag(sym!("adjoint")) { "ADJOINT" } else { "NO_TRANSPOSE" });
        let new = (h.new_op(mhlo::TriangularSolve, &[a, b]).attr(sym!("left_side"), true))
            .attr(sym!("lower"), op.bool_attr(sym!("lower"))?)
            .attr(sym!("unit_diagonal"), false);
        one(h.typed(new.attr(sym!("transpose_a"), transpose), b.ty()))
    }),
];

/// A batch axis of size 1 is dropped rather than broadcast, which makes the other's a free axis.
fn product(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let operands = conjugated(h, op).map(|x| h.cast(x, op.ty().element()));
    let rank = sizes(operands[0]).len().max(sizes(operands[1]).len());
    operands
        .iter()
        .all(|x| x.ty().static_shape().is_some_and(|shape| shape.len() >= 2))
        .then_some(())?;
    // Axes are labelled by their place in the result. The one that is summed over comes last.
    let (rows, columns, inner) = (rank as i64 - 2, rank as i64 - 1, rank as i64);
    let size = |x: Value, label: i64| sizes(x).iter().nth_back(rank - 1 - label as usize).copied();
    let matrix_labels = [
        if op.flag(sym!("adj_x")) { [inner, rows] } else { [rows, inner] },
        if op.flag(sym!("adj_y")) { [columns, inner] } else { [inner, columns] },
    ];
    let [(a, left), (b, right)] = [0, 1].map(|side| {
        let (x, other) = (operands[side], operands[1 - side]);
        let first = (rank - sizes(x).len()) as i64;
        let is_idle = |&label: &i64| {
            size(x, label) == Some(1) && size(other, label).is_some_and(|size| size != 1)
        };
        let (idle, kept): (Vec<i64>, Vec<i64>) = (first..rows).partition(is_idle);
        let idle: Vec<i64> = idle.into_iter().map(|label| label - first).collect();
        (
            if idle.is_empty() { x } else { h.sum(x, &idle) },
            [&kept[..], &matrix_labels[side]].concat(),
        )
    });
    let places = |labels: &[i64], wanted: &[i64]| -> Vec<i64> {
        wanted
            .iter()
            .filter_map(|label| Some(labels.iter().position(|own| own == label)? as i64))
            .collect()
    };
    let shared: Vec<i64> =
        (0..rows).filter(|label| left.contains(label) && right.contains(label)).collect();
    let free = left
        .iter()
        .chain(&right)
        .copied()
        .filter(|label| *label != inner && !shared.contains(label));
    let order = places(&shared.iter().copied().chain(free).collect::<Vec<_>>(), &axes(0..rank));
    let dims = DotDims {
        lhs_batching: places(&left, &shared),
        rhs_batching: places(&right, &shared),
        lhs_contracting: places(&left, &[inner]),
        rhs_contracting: places(&right, &[inner]),
    };
    let new =
        h.new_op(mhlo::DotGeneral, &[a, b]).attr(DotDims::attr_name(), dims.to_attr(h.family));
    one(h.transpose(h.infer(annotated(h, op, new), element(a)), &order))
}

/// Adds the precision, and which operands are gradients.
fn annotated(h: &Hlo, op: Op, product: NewOp) -> NewOp {
    let flags = if op.is(tf::MatMul) {
        [sym!("grad_a"), sym!("grad_b")]
    } else {
        [sym!("grad_x"), sym!("grad_y")]
    };
    let roles = [sym!("grad_x"), sym!("grad_y")].into_iter().zip(flags);
    let roles =
        Dict::new(roles.map(|(name, flag)| (name, Attr::string(op.flag(flag).to_string()))));
    product
        .attr(sym!("precision_config"), h.default_precision())
        .attr(sym!("mhlo.frontend_attributes"), roles.as_attr())
}
