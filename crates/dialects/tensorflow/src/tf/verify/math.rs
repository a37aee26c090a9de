//! Matrix products, reductions, scans and selection.

use tfmill_ir::{Op, Result, ensure, shapes_compatible, sym};

use super::{
    Table, first_int, ints, may_be_equal, may_have_rank, may_have_rank_at_least,
    may_have_rank_at_most, rank,
};
use crate::{tf, types};

pub(super) static VERIFIERS: Table = &[
    (tf::All, reduction),
    (tf::Any, reduction),
    (tf::BatchMatMul, batch_matmul),
    (tf::BatchMatMulV2, batch_matmul),
    (tf::Cumprod, scan),
    (tf::Cumsum, scan),
    (tf::CumulativeLogsumexp, scan),
    (tf::Einsum, einsum),
    (tf::MatrixBandPart, band_part),
    (tf::Qr, qr),
    (tf::Select, select),
    (tf::TopKV2, top_k),
    (tf::UnsortedSegmentMax, segment_reduction),
    (tf::UnsortedSegmentMin, segment_reduction),
    (tf::UnsortedSegmentProd, segment_reduction),
    (tf::UnsortedSegmentSum, segment_reduction),
];

fn reduction(op: Op) -> Result {
    let axes = op.operand(1);
    if !may_have_rank_at_most(axes, 1) {
        return Err(op.bare_error("dimensions can only be 0D or 1D tensor"));
    }
    let (Some(rank), Some(axes)) = (rank(op.operand(0)), ints(axes)) else { return Ok(()) };
    match axes.iter().position(|axis| !(-rank..rank).contains(axis)) {
        Some(index) => Err(op.bare_error(format_args!(
            "{index}-th dimension should be in the range of [-{rank}, {rank})"
        ))),
        None => Ok(()),
    }
}

fn batch_matmul(op: Op) -> Result {
    let (lhs, rhs) = (op.operand(0), op.operand(1));
    ensure!(op, may_have_rank_at_least(lhs, 2), "requires lhs operand to have rank at least two");
    ensure!(op, may_have_rank_at_least(rhs, 2), "requires rhs operand to have rank at least two");
    let (lhs, rhs) = (lhs.ty(), rhs.ty());
    let (Some(x), Some(y)) = (lhs.shape(), rhs.shape()) else { return Ok(()) };
    let ((x_batch, x), (y_batch, y)) = (x.split_at(x.len() - 2), y.split_at(y.len() - 2));
    ensure!(
        op,
        !op.is(tf::BatchMatMul) || x_batch.iter().zip(y_batch).all(|(&a, &b)| may_be_equal(a, b)),
        "found mismatching batch dimensions for lhs shape '{lhs}' and rhs shape '{rhs}'"
    );
    let batch = types::broadcast_shapes(x_batch, y_batch).ok_or_else(|| {
        let problem = "found incompatible broadcast batch dimensions";
        op.error(format_args!("{problem} for lhs shape '{lhs}' and rhs shape '{rhs}'"))
    })?;
    let Some(output) = op.ty().shape() else { return Ok(()) };
    let (wanted, found) = (batch.len() + 2, output.len());
    ensure!(op, wanted == found, "found invalid output rank, expected {wanted} but got {found}");
    for (&input, &output) in batch.iter().zip(output) {
        ensure!(
            op,
            may_be_equal(input, output),
            "has mismatching input batch dimension {input} and output batch dimension {output}"
        );
    }
    let rows = x[usize::from(op.flag(sym!("adj_x")))];
    let columns = y[usize::from(!op.flag(sym!("adj_y")))];
    for ((name, wanted), &found) in
        [("row", rows), ("col", columns)].iter().zip(&output[batch.len()..])
    {
        ensure!(
            op,
            may_be_equal(*wanted, found),
            "found invalid output dimension on {name}, expected {wanted} but got {found}"
        );
    }
    Ok(())
}

fn scan(op: Op) -> Result {
    ensure!(op, may_have_rank(op.operand(1), 0), "requires scalar axis operand");
    if let (Some(rank), Some(axis)) = (rank(op.operand(0)), first_int(op.operand(1)))
        && !(-rank..rank).contains(&axis)
    {
        return Err(op.bare_error(format_args!(
            "axis operand should be within range [{}, {rank}); actual value: {axis}",
            -rank
        )));
    }
    Ok(())
}

fn einsum(op: Op) -> Result {
    ensure!(op, matches!(op.operand_count(), 1 | 2), "must have 1 or 2 operands");
    Ok(())
}

fn band_part(op: Op) -> Result {
    let input = op.operand(0);
    ensure!(
        op,
        may_have_rank_at_least(input, 2),
        "requires `input` to have rank of at least 2, but found '{}'",
        input.ty()
    );
    for (name, count) in [("num_lower", op.operand(1)), ("num_upper", op.operand(2))] {
        let ty = count.ty();
        ensure!(
            op,
            may_have_rank(count, 0),
            "requires `{name}` to have 0 dimensions, but found '{ty}'"
        );
    }
    Ok(())
}

fn qr(op: Op) -> Result {
    let is_matrix = may_have_rank_at_least(op.operand(0), 2);
    ensure!(op, is_matrix, "requires ranked input tensor to be of rank 2 or more");
    Ok(())
}

fn select(op: Op) -> Result {
    let (chosen, other) = (op.operand(1).ty().shape(), op.operand(2).ty().shape());
    ensure!(op, shapes_compatible(chosen, other), "requires t and e have compatible shapes");
    let (Some(test), Some(data)) = (op.operand(0).ty().shape(), chosen.or(other)) else {
        return Ok(());
    };
    if test.is_empty() || test.len() == data.len() {
        return Ok(());
    }
    ensure!(
        op,
        test.len() == 1,
        "requires that pred is a scalar OR has the same rank as t and e OR is a vector"
    );
    ensure!(op, !data.is_empty(), "requires that t and e are nonscalar when pred is a vector");
    ensure!(
        op,
        [chosen, other].into_iter().flatten().all(|shape| may_be_equal(test[0], shape[0])),
        "requires that, when pred is a vector, the shape matches the first dimension of t and e"
    );
    Ok(())
}

fn top_k(op: Op) -> Result {
    let has_axis = may_have_rank_at_least(op.operand(0), 1);
    ensure!(op, has_axis, "requires input operand to have at least 1 dimension");
    ensure!(op, may_have_rank(op.operand(1), 0), "requires k operand to be 0D tensor");
    Ok(())
}

fn segment_reduction(op: Op) -> Result {
    let count = op.operand(2);
    ensure!(op, may_have_rank(count, 0), "number of segments should be a 0-D tensor");
    if let (Some(data), Some(ids)) = (op.operand(0).ty().shape(), op.operand(1).ty().shape()) {
        ensure!(
            op,
            ids.len() <= data.len(),
            "requires segment ids rank to be less than or equal to data's rank"
        );
        for (axis, (&id, &size)) in ids.iter().zip(data).enumerate() {
            ensure!(
                op,
                may_be_equal(id, size),
                "requires segment ids shape to be a prefix of data shape, but dimension #{axis} \
                 differs: {id} vs. {size}"
            );
        }
    }
    ensure!(
        op,
        first_int(count).is_none_or(|count| count >= 0),
        "num of segments cannot be negative"
    );
    Ok(())
}
