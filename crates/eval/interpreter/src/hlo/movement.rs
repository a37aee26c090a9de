//! Ops that only move elements, or count them.

use tfmill_dialect_hlo::{stable_kind, stablehlo as hlo};
use tfmill_ir::{DType, Op, Tensor};
use tfmill_semantics::{PadMode, Prim, SliceMasks};

use super::{indexing, list, number, require_rank, result_dtype};
use crate::fault::check;
use crate::math::{Math, apply, concat, count};
use crate::{Fault, Result};

pub fn compute(op: Op, x: &[Tensor]) -> Result<Option<Tensor>> {
    let own_shape = || op.ty().static_shape().ok_or_else(|| Fault::new("its shape is not known"));
    let scalars = |x: &[Tensor]| x.iter().map(Math::int).collect::<Result<Vec<i64>>>();
    Ok(Some(match stable_kind(op.kind()) {
        hlo::Reshape => x[0].reshape(own_shape()?)?,
        hlo::DynamicReshape => x[0].reshape(&x[1].ints()?)?,
        hlo::Transpose => x[0].permute(&list(op, "permutation"))?,
        hlo::Reverse => reversed(&x[0], &list(op, "dimensions"))?,
        hlo::Concatenate => concat(x.iter().cloned(), number(op, "dimension"))?,
        hlo::Broadcast => x[0].broadcast(&[&list(op, "broadcast_sizes"), x[0].shape()].concat())?,
        hlo::BroadcastInDim => spread_over(op, &x[0], own_shape()?)?,
        hlo::DynamicBroadcastInDim => spread_over(op, &x[0], &x[1].ints()?)?,
        hlo::Iota => iota(op, own_shape()?)?,
        hlo::DynamicIota => iota(op, &x[0].ints()?)?,
        hlo::GetDimensionSize => {
            Tensor::scalar(x[0].size(number(op, "dimension"))?).cast(DType::I32)?
        }
        hlo::SetDimensionSize => x[0].fitted(number(op, "dimension"), x[1].int()?)?,
        hlo::Slice => {
            let [start, limit, strides] =
                ["start_indices", "limit_indices", "strides"].map(|name| list(op, name));
            slice(&x[0], &start, &limit, &strides)?
        }
        hlo::RealDynamicSlice => slice(&x[0], &x[1].ints()?, &x[2].ints()?, &x[3].ints()?)?,
        hlo::DynamicSlice => {
            let sizes = list(op, "slice_sizes");
            let room = x[0].shape().iter().zip(&sizes).map(|(length, size)| length - size);
            let start =
                scalars(&x[1..])?.into_iter().zip(room).map(|(at, room)| at.min(room).max(0));
            apply(
                Prim::Slice,
                [&x[0], &Tensor::vector(&Vec::from_iter(start)), &Tensor::vector(&sizes)],
            )?
        }
        hlo::DynamicUpdateSlice => {
            apply(Prim::UpdateSlice, [&x[0], &x[1], &Tensor::vector(&scalars(&x[2..])?)])?
        }
        hlo::Pad => {
            let [low, high, inner] = ["edge_padding_low", "edge_padding_high", "interior_padding"]
                .map(|name| list(op, name));
            pad(&x[0], &x[1], &low, &high, &inner)?
        }
        hlo::DynamicPad => pad(&x[0], &x[1], &x[2].ints()?, &x[3].ints()?, &x[4].ints()?)?,
        hlo::Gather => indexing::gather(op, &x[0], &x[1], &list(op, "slice_sizes"))?,
        hlo::DynamicGather => indexing::gather(op, &x[0], &x[1], &x[2].ints()?)?,
        hlo::TorchIndexSelect => {
            let axis = Tensor::scalar(number(op, "dim"));
            apply(Prim::Gather { batch_dims: number(op, "batch_dims") }, [&x[0], &x[1], &axis])?
        }
        _ => return Ok(None),
    }))
}

pub fn reversed(x: &Tensor, axes: &[i64]) -> Result<Tensor> {
    if axes.is_empty() { Ok(x.clone()) } else { apply(Prim::Reverse, [x, &Tensor::vector(axes)]) }
}

/// Gives `x` this rank, with its own axes at `axes` and the others of size 1.
pub fn placed(x: &Tensor, axes: &[i64], rank: usize) -> Result<Tensor> {
    require_rank(x, axes.len())?;
    let mut order = Vec::from_iter(0..axes.len() as i64);
    order.sort_by_key(|&axis| axes[axis as usize]);
    let mut shape = vec![1; rank];
    for (&axis, &size) in axes.iter().zip(x.shape()) {
        *shape.get_mut(axis as usize).ok_or("an axis is out of range")? = size;
    }
    x.permute(&order)?.reshape(&shape)
}

fn spread_over(op: Op, x: &Tensor, shape: &[i64]) -> Result<Tensor> {
    placed(x, &list(op, "broadcast_dimensions"), shape.len())?.broadcast(shape)
}

fn iota(op: Op, shape: &[i64]) -> Result<Tensor> {
    let axis = number(op, "iota_dimension");
    let length = *shape.get(axis as usize).ok_or("an axis is out of range")?;
    let numbers = Tensor::vector(&Vec::from_iter(0..count(length)? as i64));
    placed(&numbers.cast(result_dtype(op)?)?, &[axis], shape.len())?.broadcast(shape)
}

pub fn slice(x: &Tensor, start: &[i64], limit: &[i64], strides: &[i64]) -> Result<Tensor> {
    [start, limit, strides].iter().try_for_each(|list| require_rank(x, list.len()))?;
    for (axis, &length) in x.shape().iter().enumerate() {
        let (start, limit) = (start[axis], limit[axis]);
        let is_inside = 0 <= start && start <= limit && limit <= length && strides[axis] > 0;
        check!(is_inside, "{start}..{limit} is not within an axis of size {length}");
    }
    let bounds = [start, limit, strides].map(Tensor::vector);
    apply(Prim::StridedSlice(SliceMasks::default()), [x, &bounds[0], &bounds[1], &bounds[2]])
}

/// A negative amount at an edge takes elements away.
pub fn pad(x: &Tensor, value: &Tensor, low: &[i64], high: &[i64], inner: &[i64]) -> Result<Tensor> {
    [low, high, inner].iter().try_for_each(|list| require_rank(x, list.len()))?;
    let mut x = x.clone();
    if inner.iter().any(|&gap| gap != 0) {
        let steps = Vec::from_iter(inner.iter().map(|gap| gap.saturating_add(1)));
        x = apply(Prim::Spread, [&x, &Tensor::vector(&steps), value])?;
    }
    if low.iter().chain(high).any(|&amount| amount > 0) {
        let amounts = low.iter().zip(high).flat_map(|(&low, &high)| [low.max(0), high.max(0)]);
        let amounts = Tensor::from_vec(&[low.len() as i64, 2], Vec::from_iter(amounts));
        x = apply(Prim::Pad(PadMode::Constant), [&x, &amounts, value])?;
    }
    if low.iter().chain(high).any(|&amount| amount < 0) {
        let start = Vec::from_iter(low.iter().map(|low| low.saturating_neg().max(0)));
        let limit =
            Vec::from_iter(x.shape().iter().zip(high).map(|(size, &high)| size + high.min(0)));
        x = slice(&x, &start, &limit, &vec![1; start.len()])?;
    }
    Ok(x)
}
