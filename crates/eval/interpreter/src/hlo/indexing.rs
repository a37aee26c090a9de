//! `gather` and `scatter`: both pair each element of a set of windows with one of the operand.

use tfmill_dialect_hlo::dimensions::{GatherDims, ScatterDims};
use tfmill_dialect_hlo::infer::{are_axes, other_axes};
use tfmill_ir::{HashMap, Op, Tensor};
use tfmill_semantics::Prim;
use tfmill_tensor::row_major_strides;

use super::reductions::Combine;
use super::{require_rank, sizes_at};
use crate::Result;
use crate::fault::check;
use crate::math::{Math, apply, count};

/// Windows of an operand, each starting where one vector of indices says.
struct Windows<'a> {
    operand: &'a [i64],
    /// Along each axis of the operand.
    sizes: Vec<i64>,
    batch: Vec<i64>,
    /// For each place in the batch, the start along each axis of the operand.
    starts: Vec<Vec<i64>>,
}

fn for_each_place(shape: &[i64], mut visit: impl FnMut(&[i64])) {
    let mut place = vec![0; shape.len()];
    for _ in 0..shape.iter().product() {
        visit(&place);
        for axis in (0..shape.len()).rev() {
            place[axis] = (place[axis] + 1) % shape[axis];
            if place[axis] > 0 {
                break;
            }
        }
    }
}

impl<'a> Windows<'a> {
    fn new(x: &'a Tensor, indices: &Tensor, axes: &GatherDims, sizes: Vec<i64>) -> Result<Self> {
        require_rank(x, sizes.len())?;
        let batch_axes = other_axes(indices.rank(), &[axes.index_vector]);
        let batch = sizes_at(indices, &batch_axes)?;
        let paired = |axis| batch_axes.iter().position(|other| other == axis);
        let paired: Option<Vec<usize>> = axes.indices_batching.iter().map(paired).collect();
        let moved = [&axes.index_map[..], &axes.operand_batching].concat();
        let paired =
            paired.filter(|_| are_axes(&moved, x.rank())).ok_or("its axes do not add up")?;
        let total =
            batch.iter().chain(&sizes).fold(1i64, |all, &size| all.saturating_mul(size.max(1)));
        count(total)?;
        check!(sizes.iter().all(|&size| size >= 0), "a window has a negative size");

        let has_vector_axis = batch_axes.len() < indices.rank();
        let vectors = if has_vector_axis {
            indices.move_axis(axes.index_vector, -1)?
        } else {
            indices.clone()
        };
        let (numbers, length) = (vectors.ints()?, axes.index_map.len());
        check!(
            numbers.len() as i64 == batch.iter().product::<i64>() * length as i64,
            "its indices have the wrong length"
        );
        let mut starts = Vec::new();
        for_each_place(&batch, |place| {
            let given = numbers[starts.len() * length..][..length].iter().copied();
            let mut start = vec![0; x.rank()];
            for (&axis, index) in moved.iter().zip(given.chain(paired.iter().map(|&at| place[at])))
            {
                start[axis as usize] = index;
            }
            starts.push(start);
        });
        Ok(Self { operand: x.shape(), sizes, batch, starts })
    }

    /// The flat position of each element of each window. `None` outside the operand.
    fn positions(&self) -> Vec<Option<i64>> {
        let (strides, mut positions) = (row_major_strides(self.operand), Vec::new());
        for start in &self.starts {
            for_each_place(&self.sizes, |offset| {
                let along = |axis: usize| {
                    let index = start[axis].checked_add(offset[axis])?;
                    (0..self.operand[axis]).contains(&index).then(|| index * strides[axis] as i64)
                };
                positions.push((0..offset.len()).map(along).sum());
            });
        }
        positions
    }
}

/// The axes of a tensor of windows, with those of the batch first.
fn batch_first(rank: usize, window_axes: &[i64]) -> Vec<i64> {
    [&other_axes(rank, window_axes), window_axes].concat()
}

pub fn gather(op: Op, x: &Tensor, indices: &Tensor, sizes: &[i64]) -> Result<Tensor> {
    let axes = GatherDims::of(op).unwrap_or_default();
    let mut windows = Windows::new(x, indices, &axes, sizes.to_vec())?;
    for start in &mut windows.starts {
        for (axis, index) in start.iter_mut().enumerate() {
            *index = (*index).min(x.shape()[axis] - sizes[axis]).max(0);
        }
    }
    let positions: Option<Vec<i64>> = windows.positions().into_iter().collect();
    let taken = x
        .reshape(&[x.len() as i64])?
        .pick(0, positions.ok_or("a window is larger than the operand")?)?;

    let kept = other_axes(x.rank(), &[&axes.collapsed[..], &axes.operand_batching].concat());
    let shape =
        [windows.batch, Vec::from_iter(kept.iter().map(|&axis| sizes[axis as usize]))].concat();
    let places = batch_first(shape.len(), &axes.offset);
    let mut order = Vec::from_iter(0..places.len() as i64);
    order.sort_by_key(|&axis| places[axis as usize]);
    taken.reshape(&shape)?.permute(&order)
}

pub fn scatter(op: Op, operands: &[Tensor], combine: &mut Combine<'_>) -> Result<Vec<Tensor>> {
    let (inputs, rest) = operands.split_at(operands.len() / 2);
    let (Some(x), [indices, updates @ ..]) = (inputs.first(), rest) else {
        return Err("it has no input".into());
    };
    let ScatterDims {
        update_window: offset,
        inserted: collapsed,
        operand_batching,
        indices_batching,
        index_map,
        index_vector,
    } = ScatterDims::of(op).unwrap_or_default();
    let axes = GatherDims {
        offset,
        collapsed,
        operand_batching,
        indices_batching,
        index_map,
        index_vector,
    };
    let mut sizes = vec![1; x.rank()];
    let kept = other_axes(x.rank(), &[&axes.collapsed[..], &axes.operand_batching].concat());
    for (axis, size) in kept.into_iter().zip(sizes_at(&updates[0], &axes.offset)?) {
        sizes[axis as usize] = size;
    }

    // The updates of one round go to different elements, so they are combined all at once.
    let mut rounds: Vec<(Vec<i64>, Vec<i64>)> = Vec::new();
    let mut visits: HashMap<i64, usize> = HashMap::default();
    let positions = Windows::new(x, indices, &axes, sizes)?.positions();
    for (source, target) in (0..).zip(positions).filter_map(|(at, target)| Some((at, target?))) {
        let round = *visits.entry(target).and_modify(|count| *count += 1).or_default();
        rounds.resize(rounds.len().max(round + 1), Default::default());
        rounds[round].0.push(target);
        rounds[round].1.push(source);
    }
    let flat = |x: &Tensor| x.reshape(&[x.len() as i64]);
    let in_order = |x: &Tensor| flat(&x.permute(&batch_first(x.rank(), &axes.offset))?);
    let updates: Vec<Tensor> = updates.iter().map(in_order).collect::<Result<_>>()?;
    let mut results: Vec<Tensor> = inputs.iter().map(flat).collect::<Result<_>>()?;
    for (targets, sources) in rounds {
        let old = results.iter().map(|x| x.pick(0, targets.iter().copied()));
        let new = updates.iter().map(|x| x.pick(0, sources.iter().copied()));
        let combined = combine(old.chain(new).collect::<Result<_>>()?)?;
        let targets = Tensor::from_vec(&[targets.len() as i64, 1], targets);
        for (result, values) in results.iter_mut().zip(combined) {
            *result = apply(Prim::Scatter { adds: false }, [result, &targets, &values])?;
        }
    }
    results.iter().map(|result| result.reshape(x.shape())).collect()
}
