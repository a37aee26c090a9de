//! Kernels that pick elements by their values or positions.

use std::collections::{HashMap, HashSet};

use tfmill_semantics::{Result, Tensors, dims, require};
use tfmill_tensor::{DType, Tensor};

use crate::lanes::{Int, Lane, bools};
use crate::runs::{Output, Source};
use crate::{WRONG_TYPE, generate, movement, same_type, storable};

/// The elements of `x` at these row-major positions.
fn pick(x: &Tensor, positions: impl Iterator<Item = usize>, shape: &[i64]) -> Result<Tensor> {
    let (source, mut out) = (Source::new(x), Output::new(x.dtype(), shape)?);
    positions.for_each(|position| out.copy(&source, position, 1));
    out.finish()
}

pub fn band(x: &Tensor, below: i64, above: i64) -> Result<Tensor> {
    let &[.., rows, columns] = x.shape() else { return Err(crate::BAD_SHAPE) };
    require(below <= rows && above <= columns, "a band is wider than its matrix")?;
    let zero = Tensor::filled(x.dtype(), &[], 0.0).ok_or(WRONG_TYPE)?;
    let is_kept = |position: usize| {
        let offset = position as i64 % columns - position as i64 / columns;
        u8::from((below < 0 || -offset <= below) && (above < 0 || offset <= above))
    };
    let mask = (0..storable(&[rows, columns])?).map(is_kept).collect();
    movement::select(&bools(&[rows, columns], mask), x, &zero, x.shape())
}

pub fn top_k(x: &Tensor, index: DType, shape: &[i64]) -> Result<Tensors> {
    let (length, count) = (x.shape()[x.rank() - 1] as usize, shape[x.rank() - 1] as usize);
    require(count <= length, "there are too few elements")?;
    let positions = if x.dtype().is_float() {
        let values = f64::load(x)?;
        require(!values.iter().any(|x| x.is_nan()), "NaNs have no order")?;
        largest(&values, length, count)
    } else {
        largest(&Int::load(x)?, length, count)
    };
    let indices: Vec<i64> = positions.iter().map(|position| (position % length) as i64).collect();
    let indices = generate::sizes(index, shape, &indices)?;
    Ok([pick(x, positions.into_iter(), shape)?, indices].into_iter().collect())
}

/// The positions of the `count` largest values of each row. Of equal ones, the first comes first.
fn largest<T: PartialOrd>(values: &[T], length: usize, count: usize) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..values.len()).collect();
    let rows = positions.chunks_mut(length.max(1)).flat_map(|row| {
        row.sort_by(|&a, &b| values[b].partial_cmp(&values[a]).expect("NaNs were refused"));
        row[..count].to_vec()
    });
    rows.collect()
}

pub fn set_difference(x: &Tensor, y: &Tensor, index: DType) -> Result<Tensors> {
    same_type([x, y])?;
    let (values, excluded) = (Int::load(x)?, HashSet::<Int>::from_iter(Int::load(y)?));
    let kept: Vec<i64> =
        (0..x.len() as i64).filter(|&i| !excluded.contains(&values[i as usize])).collect();
    let shape = [kept.len() as i64];
    let rest = pick(x, kept.iter().map(|&position| position as usize), &shape)?;
    Ok([rest, generate::sizes(index, &shape, &kept)?].into_iter().collect())
}

pub fn unique(x: &Tensor, index: DType) -> Result<Tensors> {
    // Adding zero makes the two zeros one.
    let keys = match x.dtype().is_float() {
        true => Tensor::vector(&Vec::from_iter(f64::load(x)?.into_iter().map(|x| x + 0.0))),
        false => x.clone(),
    };
    let (mut firsts, mut seen) = (Vec::new(), HashMap::new());
    let mut number = |position: usize| {
        *seen.entry(keys.element(position)).or_insert_with(|| {
            firsts.push(position);
            firsts.len() as i64 - 1
        })
    };
    let numbers: Vec<i64> = (0..storable(x.shape())?).map(&mut number).collect();
    let distinct = pick(x, firsts.iter().copied(), &[firsts.len() as i64])?;
    Ok([distinct, generate::sizes(index, x.shape(), &numbers)?].into_iter().collect())
}

/// Where in `x` each element of `updates` goes.
fn targets(x: &Tensor, indices: &Tensor, updates: &Tensor) -> Result<Vec<usize>> {
    let (&depth, outer) = indices.shape().split_last().ok_or(crate::BAD_SHAPE)?;
    let inner = x.shape().get(depth as usize..).ok_or(crate::BAD_SHAPE)?;
    require(*dims::join(&[outer, inner]) == *updates.shape(), "the updates have the wrong shape")?;
    let positions = Tensor::from_vec(x.shape(), (0..storable(x.shape())? as u64).collect());
    let targets = movement::gather_nd(&positions, indices, updates.shape())?;
    Ok(Int::load(&targets)?.into_iter().map(|position| position as usize).collect())
}

pub fn scatter(x: &Tensor, indices: &Tensor, updates: &Tensor, adds: bool) -> Result<Tensor> {
    let (dtype, targets) = (same_type([x, updates])?, targets(x, indices, updates)?);
    match adds {
        true if dtype.is_float() => add_at::<f64>(x, &targets, updates),
        true => add_at::<Int>(x, &targets, updates),
        false => replace_at(x, &targets, updates),
    }
}

fn add_at<T: Lane>(x: &Tensor, targets: &[usize], updates: &Tensor) -> Result<Tensor> {
    let mut values = T::load(x)?;
    for (&target, update) in targets.iter().zip(T::load(updates)?) {
        values[target] = values[target].plus(update);
    }
    Ok(T::store(x.dtype(), x.shape(), values))
}

fn replace_at(x: &Tensor, targets: &[usize], updates: &Tensor) -> Result<Tensor> {
    let mut replacements = vec![None; x.len()];
    targets.iter().enumerate().for_each(|(update, &target)| replacements[target] = Some(update));
    let (old, new) = (Source::new(x), Source::new(updates));
    let mut out = Output::new(x.dtype(), x.shape())?;
    for (position, replacement) in replacements.into_iter().enumerate() {
        match replacement {
            Some(update) => out.copy(&new, update, 1),
            None => out.copy(&old, position, 1),
        }
    }
    out.finish()
}
