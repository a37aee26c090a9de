//! Ops that take a region to combine or order elements.

use tfmill_dialect_hlo::dimensions::Sliding;
use tfmill_dialect_hlo::infer::other_axes;
use tfmill_dialect_hlo::{chlo, mhlo, only_op, stable_kind, stablehlo as hlo};
use tfmill_ir::{DType, Op, Region, Tensor, Traits, sym};
use tfmill_semantics::{Prim, Reducer, Tensors};

use super::{elementwise, indexing, list, movement, number, require_rank, sizes_at};
use crate::datum::{all, tensors};
use crate::fault::check;
use crate::machine::Machine;
use crate::math::{Math, apply_all, concat, count};
use crate::{Fault, Result};

/// Applies a region to each set of elements that have the same place.
pub type Combine<'a> = dyn FnMut(Vec<Tensor>) -> Result<Vec<Tensor>> + 'a;

pub fn compute(machine: &mut Machine<'_>, op: Op, x: &[Tensor]) -> Result<Vec<Tensor>> {
    check!(!x.is_empty(), "it has no operand");
    let combine = &mut |arguments| run_on_all(machine, op.region(0), arguments);
    let (inputs, initial) = x.split_at(x.len() / 2);
    match stable_kind(op.kind()) {
        hlo::Map => combine(x.to_vec()),
        hlo::Reduce => reduce(op, inputs, initial, combine),
        hlo::ReduceWindow => reduce_windows(op, inputs, initial, combine),
        hlo::Scatter => indexing::scatter(op, x, combine),
        hlo::Sort => sort(x, op.int_attr(sym!("dimension")).unwrap_or(-1), combine),
        _ => Err(Fault::unknown_op()),
    }
}

pub fn top(op: Op, x: &[Tensor]) -> Result<Option<Tensors>> {
    let takes_largest = op.is(chlo::TopK) || op.is(mhlo::TopK) && number(op, "largest") != 0;
    takes_largest.then(|| largest(&x[0], number(op, "k"))).transpose()
}

pub fn largest(x: &Tensor, count: i64) -> Result<Tensors> {
    apply_all(&Prim::TopK { index: DType::I32 }, &[x.clone(), Tensor::scalar(count)])
}

fn each(items: &[Tensor], change: impl Fn(&Tensor) -> Result<Tensor>) -> Result<Vec<Tensor>> {
    items.iter().map(change).collect()
}

/// A region of elementwise ops runs once, on the whole tensors.
fn run_on_all(machine: &mut Machine<'_>, region: Region, x: Vec<Tensor>) -> Result<Vec<Tensor>> {
    let shape = x[0].shape().to_vec();
    let is_plain = |op: Op| {
        elementwise::is_elementwise(op) || op.has(Traits::CONSTANT) || op.has(Traits::TERMINATOR)
    };
    let mut run = |x: Vec<Tensor>| tensors(&machine.run_region(region, all(x)?)?);
    if shape.is_empty() || x[0].is_empty() || region.walk().all(is_plain) {
        return each(&run(x)?, |result| result.broadcast(&shape));
    }
    let results = (0..x[0].len()).map(|index| run(each(&x, |x| element(x, index))?));
    let results: Vec<_> = results.collect::<Result<_>>()?;
    let stacked = |which: usize| {
        let elements = results.iter().map(|all| all[which].reshape(&[1]));
        concat(elements.collect::<Result<Vec<_>>>()?, 0)?.reshape(&shape)
    };
    (0..results[0].len()).map(stacked).collect()
}

fn element(x: &Tensor, index: usize) -> Result<Tensor> {
    check!(index < x.len(), "its operands differ in shape");
    Tensor::from_bytes(x.dtype(), &[], x.element(index).to_vec().into()).map_err(Fault::new)
}

fn reduce(
    op: Op,
    inputs: &[Tensor],
    initial: &[Tensor],
    combine: &mut Combine<'_>,
) -> Result<Vec<Tensor>> {
    let axes = list(op, "dimensions");
    let kept = other_axes(inputs[0].rank(), &axes);
    let shape = sizes_at(&inputs[0], &kept)?;
    let starts = each(initial, |x| x.broadcast(&shape))?;
    let mut length: i64 = sizes_at(&inputs[0], &axes)?.iter().product();
    if length == 0 {
        return Ok(starts);
    }
    let widened = inputs.iter().zip(initial).map(|(x, like)| x.cast(like.dtype()));
    let mut rows: Vec<Tensor> = widened.collect::<Result<_>>()?;
    let reducer = only_op(op.region(0)).and_then(|op| match stable_kind(op.kind()) {
        hlo::Add => Some(Reducer::Sum),
        hlo::Maximum => Some(Reducer::Max),
        hlo::Minimum => Some(Reducer::Min),
        _ => None,
    });
    if let Some(reducer) = reducer.filter(|_| rows[0].dtype() != DType::Bool) {
        (rows, length) = (vec![rows[0].reduced(reducer, &axes)?], 1);
    }
    let (order, width) = ([&axes[..], &kept].concat(), shape.iter().product());
    rows = each(&rows, |x| x.permute(&order)?.reshape(&[length, width]))?;

    // Neighbours are combined, which halves the rows and keeps their order.
    while length > 1 {
        let every_other = |from| each(&rows, |x| x.pick(0, (from..length / 2 * 2).step_by(2)));
        let pairs = combine([every_other(0)?, every_other(1)?].concat())?;
        let with_rest =
            |(pairs, x): (Tensor, &Tensor)| concat([pairs, x.pick(0, length / 2 * 2..length)?], 0);
        rows = pairs.into_iter().zip(&rows).map(with_rest).collect::<Result<_>>()?;
        length = (length + 1) / 2;
    }
    combine([starts, each(&rows, |x| x.reshape(&shape))?].concat())
}

/// Spreads and pads `x` as its windows ask.
pub fn padded_for(x: &Tensor, value: &Tensor, sliding: &[Sliding]) -> Result<Tensor> {
    let amounts = |of: fn(&Sliding) -> i64| Vec::from_iter(sliding.iter().map(of));
    let [low, high] = [amounts(|axis| axis.padding[0]), amounts(|axis| axis.padding[1])];
    movement::pad(x, value, &low, &high, &amounts(|axis| axis.base_dilation - 1))
}

fn reduce_windows(
    op: Op,
    inputs: &[Tensor],
    initial: &[Tensor],
    combine: &mut Combine<'_>,
) -> Result<Vec<Tensor>> {
    let sizes = list(op, "window_dimensions");
    require_rank(&inputs[0], sizes.len())?;
    let sliding = Sliding::of(op, sizes.len()).filter(|_| sizes.iter().all(|&size| size > 0));
    let sliding = sliding.ok_or("its window is invalid")?;
    let padded = inputs
        .iter()
        .zip(initial)
        .map(|(x, value)| padded_for(&x.cast(value.dtype())?, value, &sliding));
    let padded: Vec<Tensor> = padded.collect::<Result<_>>()?;

    let axes = || 0..sizes.len();
    let shape = Vec::from_iter(
        axes().map(|axis| sliding[axis].positions(inputs[0].shape()[axis], sizes[axis])),
    );
    let strides = Vec::from_iter(sliding.iter().map(|axis| axis.stride));
    let mut totals = each(initial, |x| x.broadcast(&shape))?;
    let offsets = count(sizes.iter().fold(1i64, |all, &size| all.saturating_mul(size)))?;
    for mut offset in (0..offsets as i64).filter(|_| !shape.contains(&0)) {
        let mut start = vec![0; sizes.len()];
        for axis in axes().rev() {
            start[axis] = offset % sizes[axis] * sliding[axis].window_dilation;
            offset /= sizes[axis];
        }
        let limit =
            Vec::from_iter(axes().map(|axis| start[axis] + (shape[axis] - 1) * strides[axis] + 1));
        let under = each(&padded, |x| movement::slice(x, &start, &limit, &strides))?;
        totals = combine([totals, under].concat())?;
    }
    Ok(totals)
}

fn sort(inputs: &[Tensor], axis: i64, is_less: &mut Combine<'_>) -> Result<Vec<Tensor>> {
    let rows = each(inputs, |x| x.move_axis(axis, -1))?;
    let mut precedes = |a: usize, b: usize| {
        let pairs = rows.iter().flat_map(|x| [element(x, a), element(x, b)]);
        let answers = is_less(pairs.collect::<Result<_>>()?)?;
        Ok(answers.first().ok_or("its comparator has no result")?.int()? != 0)
    };
    let mut order = Vec::from_iter(0..rows[0].len());
    for row in order.chunks_mut((rows[0].size(-1)? as usize).max(1)) {
        merge_sort(row, &mut precedes)?;
    }
    each(&rows, |x| {
        let sorted =
            x.reshape(&[x.len() as i64])?.pick(0, order.iter().map(|&index| index as i64))?;
        sorted.reshape(x.shape())?.move_axis(-1, axis)
    })
}

/// The standard library's may panic if the order is not total, and that is up to the model.
fn merge_sort(
    items: &mut [usize],
    precedes: &mut dyn FnMut(usize, usize) -> Result<bool>,
) -> Result<()> {
    if items.len() < 2 {
        return Ok(());
    }
    let mut copy = items.to_vec();
    let (left, right) = copy.split_at_mut(items.len() / 2);
    merge_sort(left, precedes)?;
    merge_sort(right, precedes)?;
    let (mut left, mut right) = (&left[..], &right[..]);
    for item in items {
        let takes_right = left.is_empty() || !right.is_empty() && precedes(right[0], left[0])?;
        let side = if takes_right { &mut right } else { &mut left };
        (*item, *side) = (side[0], &side[1..]);
    }
    Ok(())
}
