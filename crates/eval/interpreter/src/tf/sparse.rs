//! The ops on sparse and ragged tensors that feature columns and text layers use.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, DType, Op, Tensor, sym};
use tfmill_semantics::{Prim, Reducer, Tensors, dims};

use super::several;
use crate::fault::check;
use crate::math::{Math, apply, concat, count, filled};
use crate::shared::arrays::sorted_segments;
use crate::{Fault, Result};

pub fn compute(op: Op, x: &[Tensor]) -> Result<Option<Tensors>> {
    let segments = |reducer| sorted_segments(reducer, &x[0].gather(0, &x[1])?, &x[2], x.get(3));
    match op.kind() {
        tf::SparseSegmentSum | tf::SparseSegmentSumWithNumSegments => {
            several([segments(Reducer::Sum)?])
        }
        tf::SparseSegmentMean | tf::SparseSegmentMeanWithNumSegments => {
            several([segments(Reducer::Mean)?])
        }
        tf::SparseReshape => reshape(&x[0], &x[1].ints()?, &x[2].ints()?),
        tf::SparseFillEmptyRows => fill_empty_rows(&x[0], &x[1], &x[2].ints()?, &x[3]),
        tf::RaggedTensorToTensor => several([ragged_to_dense(op, x)?]),
        _ => Ok(None),
    }
}

fn reshape(indices: &Tensor, from: &[i64], to: &[i64]) -> Result<Option<Tensors>> {
    let to = filled(DType::Bool, from, 0.0)?.reshape(to)?.shape().to_vec();
    let [entries, rank] = indices.sizes()?;
    check!(rank > 0 && rank == from.len() as i64, "the indices do not fit the shape");
    let mut moved = vec![0; entries as usize * to.len()];
    for (old, new) in indices.ints()?.chunks(from.len()).zip(moved.chunks_mut(to.len().max(1))) {
        let mut position = 0;
        for (&index, &size) in old.iter().zip(from) {
            check!((0..size).contains(&index), "index {index} is out of range for {size}");
            position = position * size + index;
        }
        for (index, &size) in new.iter_mut().zip(&to).rev() {
            (position, *index) = (position / size, position % size);
        }
    }
    several([Tensor::from_vec(&[entries, to.len() as i64], moved), Tensor::vector(&to)])
}

fn fill_empty_rows(
    indices: &Tensor,
    values: &Tensor,
    shape: &[i64],
    default: &Tensor,
) -> Result<Option<Tensors>> {
    let [entries, rank] = indices.sizes()?;
    check!(rank > 0 && rank == shape.len() as i64, "the indices do not fit the shape");
    let (old, mut rows) = (indices.ints()?, vec![Vec::new(); count(shape[0])?]);
    for (entry, index) in old.chunks(shape.len()).enumerate() {
        rows.get_mut(index[0] as usize).ok_or("a row is out of range")?.push((entry, index));
    }
    let (mut new, mut sources, mut places) = (Vec::new(), Vec::new(), vec![0; entries as usize]);
    for (number, row) in (0..).zip(&rows) {
        if row.is_empty() {
            new.extend((0..rank).map(|axis| if axis == 0 { number } else { 0 }));
            sources.push(entries);
        }
        for &(entry, index) in row {
            places[entry] = sources.len() as i64;
            new.extend(index);
            sources.push(entry as i64);
        }
    }
    several([
        Tensor::from_vec::<i64>(&[sources.len() as i64, rank], new),
        concat([values.clone(), default.reshape(&[1])?], 0)?.pick(0, sources)?,
        Tensor::from_ints(DType::Bool, &shape[..1], rows.iter().map(|row| row.is_empty().into())),
        Tensor::vector(&places),
    ])
}

/// For one ragged axis.
fn ragged_to_dense(op: Op, x: &[Tensor]) -> Result<Tensor> {
    let kinds = op.attr(sym!("row_partition_types")).and_then(Attr::as_array).unwrap_or_default();
    let kinds: Vec<&str> = kinds.iter().filter_map(|kind| kind.as_str()).collect();
    let (rows, row_ids) = match (&kinds[..], &x[3..]) {
        (["FIRST_DIM_SIZE", "VALUE_ROWIDS"], [rows, ids]) => (rows.int()?, ids.ints()?),
        (["ROW_SPLITS"], [splits]) => {
            let splits = splits.ints()?;
            let ends = |row| count(splits[row]).map(|end| end.min(x[1].len()));
            let mut ids = Vec::new();
            for row in 1..splits.len() {
                ids.resize(ends(row)?, row as i64 - 1);
            }
            (splits.len() as i64 - 1, ids)
        }
        _ => return Err(Fault::unsupported("more than one ragged axis")),
    };
    let places = row_ids.chunk_by(|a, b| a == b).flat_map(|run| run.iter().copied().zip(0..));
    let places: Vec<(i64, i64)> = places.collect();
    let (stated, widest) = (x[0].ints()?, places.iter().map(|place| place.1 + 1).max());
    let size = |axis: usize, own| stated.get(axis).copied().filter(|&n| n >= 0).unwrap_or(own);
    let (rows, columns) = (size(0, rows), size(1, widest.unwrap_or(0)));
    let kept = (0..).zip(places).filter(|(_, (row, column))| *row < rows && *column < columns);
    let (sources, places): (Vec<i64>, Vec<(i64, i64)>) = kept.unzip();
    let indices = places.iter().flat_map(|&(row, column)| [row, column]).collect();
    let indices = Tensor::from_vec(&[places.len() as i64, 2], indices);
    let values = x[1].pick(0, sources)?;
    let background = x[2].broadcast(&dims::join(&[&[rows, columns], &values.shape()[1..]]))?;
    apply(Prim::Scatter { adds: false }, [&background, &indices, &values])
}
