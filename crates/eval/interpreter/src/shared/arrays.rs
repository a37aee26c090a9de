//! Ops that rearrange elements, and that no one primitive covers.

use tfmill_ir::{Attr, DType, Op, Tensor, sym};
use tfmill_semantics::{CompareOp, Dims, Prim, Reducer, dims};

use crate::Result;
use crate::fault::check;
use crate::math::{Math, apply, count, filled};

/// A vector condition picks whole rows.
pub fn select_rows(condition: &Tensor, x: &Tensor, y: &Tensor) -> Result<Tensor> {
    let mut shape = Dims::from_slice(condition.shape());
    if condition.rank() == 1 {
        shape.resize(x.rank().max(1), 1);
    }
    apply(Prim::Select, [&condition.reshape(&shape)?, x, y])
}

pub fn reverse_sequence(op: Op, x: &Tensor, lengths: &Tensor) -> Result<Tensor> {
    let axis = |name| dims::axis(op.int_attr(name).unwrap_or(0), x.rank()).map(|axis| axis as i64);
    let (batch, time) = (axis(sym!("batch_dim"))?, axis(sym!("seq_dim"))?);
    let (steps, lengths) = (x.size(time)?, lengths.ints()?);
    check!(lengths.iter().all(|length| (0..=steps).contains(length)), "a length is out of range");
    let row = |&length: &i64| (0..length).rev().chain(length..steps);
    let shape = [lengths.len() as i64, steps];
    let indices = Tensor::from_vec(&shape, lengths.iter().flat_map(row).collect());
    let time = Tensor::scalar(time + i64::from(time < batch));
    apply(Prim::Gather { batch_dims: 1 }, [&x.move_axis(batch, 0)?, &indices, &time])?
        .move_axis(0, batch)
}

/// `diagonal` has one axis less than `x`.
pub fn set_diagonal(x: &Tensor, diagonal: &Tensor) -> Result<Tensor> {
    let (rows, columns) = (x.size(-2)?, x.size(-1)?);
    let numbers = |size| count(size).map(|_| Tensor::vector(&Vec::from_iter(0..size)));
    let mask =
        numbers(rows)?.reshape(&[rows, 1])?.compared(CompareOp::Equal, &numbers(columns)?)?;
    let row = diagonal.fitted(-1, columns)?;
    let row = apply(Prim::ExpandDims, [&row, &Tensor::scalar(-2)])?;
    apply(Prim::Select, [&mask, &row, x])
}

pub fn from_diagonal(diagonal: &Tensor, padding: &Tensor) -> Result<Tensor> {
    let shape = dims::join(&[diagonal.shape(), &[diagonal.size(-1)?]]);
    set_diagonal(&padding.broadcast(&shape)?, diagonal)
}

pub fn diagonal_of(x: &Tensor) -> Result<Tensor> {
    let (rows, columns) = (x.size(-2)?, x.size(-1)?);
    let flat = x.reshape(&dims::join(&[&x.shape()[..x.rank() - 2], &[rows * columns]]))?;
    flat.pick(-1, (0..rows.min(columns)).map(|index| index * (columns + 1)))
}

pub fn bucketize(op: Op, x: &Tensor) -> Result<Tensor> {
    let listed = op.attr(sym!("boundaries")).and_then(Attr::as_array).unwrap_or_default();
    let boundaries: Vec<f64> = listed.iter().filter_map(|bound| bound.as_float()).collect();
    let bucket = |x: f64| boundaries.partition_point(|&bound| bound <= x || x.is_nan()) as i64;
    Ok(Tensor::from_ints(DType::I32, x.shape(), x.floats()?.into_iter().map(bucket)))
}

pub fn sparse_to_dense(operands: &[Tensor]) -> Result<Tensor> {
    let [indices, shape, values, default] = operands else { return Err("wrong operands".into()) };
    let shape = shape.ints()?;
    let entries = indices.shape().first().copied().unwrap_or(1);
    let indices = indices.reshape(&[entries, shape.len() as i64])?;
    let background = default.reshape(&[])?.broadcast(&shape)?;
    apply(Prim::Scatter { adds: false }, [&background, &indices, &values.broadcast(&[entries])?])
}

/// Without a count, the last id is that of the last segment. An empty segment is zero, or one
/// for a product.
pub fn sorted_segments(
    reducer: Reducer,
    x: &Tensor,
    ids: &Tensor,
    count: Option<&Tensor>,
) -> Result<Tensor> {
    let last = ids.ints()?.last().map_or(0, |last| last.saturating_add(1));
    let count = count.cloned().unwrap_or(Tensor::scalar(last));
    let combine = |reducer, x: &Tensor| apply(Prim::Segments(reducer), [x, ids, &count]);
    if matches!(reducer, Reducer::Sum | Reducer::Product) {
        return combine(reducer, x);
    }
    let sizes = combine(Reducer::Sum, &filled(x.dtype(), x.shape(), 1.0)?)?;
    let is_filled = sizes.compared(CompareOp::Greater, &x.number(0.0)?)?;
    let totals = match reducer {
        Reducer::Mean => {
            let divisors = apply(Prim::Select, [&is_filled, &sizes, &x.number(1.0)?])?;
            combine(Reducer::Sum, x)?.over(&divisors)?
        }
        _ => combine(reducer, x)?,
    };
    apply(Prim::Select, [&is_filled, &totals, &x.number(0.0)?])
}
