//! Products of matrices, and the Einstein summations that are such products.

use tfmill_semantics::{Dims, Equation, Label, Result, dims};
use tfmill_tensor::{Tensor, row_major_strides};

use super::matrix::{Matrix, multiply};
use super::threads::fill_rows;
use crate::strided::{Strides, for_each_broadcast_row, for_each_row};
use crate::{BAD_SHAPE, reshaped, storable};

pub fn matmul(operands: [&Tensor; 2], transposes: [bool; 2], shape: &[i64]) -> Result<Tensor> {
    let values = operands.map(Tensor::values::<f32>);
    let matrix = |side: usize, index: usize| {
        let sizes = &operands[side].shape()[operands[side].rank() - 2..];
        let (rows, columns) = (sizes[0] as usize, sizes[1] as usize);
        let matrix = Matrix::row_major(&values[side][index * rows * columns..], rows, columns);
        if transposes[side] { matrix.transposed() } else { matrix }
    };
    let mut out = vec![0.0; storable(shape)?];
    let mut pairs = Vec::new();
    let batches = operands.map(|x| &x.shape()[..x.rank() - 2]);
    for_each_broadcast_row(&shape[..shape.len() - 2], batches, &mut |[a, b]| {
        pairs.extend(a.positions().zip(b.positions()));
    });
    let (Matrix { rows, columns: depth, .. }, columns) = (matrix(0, 0), matrix(1, 0).columns);
    fill_rows(&mut out, columns, depth, &|mut first, mut out| {
        while !out.is_empty() {
            let (a, b) = pairs[first / rows];
            let count = (rows - first % rows).min(out.len() / columns);
            multiply(matrix(0, a).row_range(first % rows, count), matrix(1, b), out, columns);
            (first, out) = (first + count, &mut out[count * columns..]);
        }
    });
    Ok(Tensor::from_vec(shape, out))
}

pub fn transposed(x: &Tensor, order: &[i64]) -> Result<Tensor> {
    let axes = order.iter().map(|&axis| dims::axis(axis, x.rank())).collect::<Result<Vec<_>>>()?;
    let shape: Dims = axes.iter().map(|&axis| x.shape()[axis]).collect();
    if axes.iter().filter(|&&axis| x.shape()[axis] > 1).is_sorted() {
        return reshaped(x, &shape);
    }
    let own = row_major_strides(x.shape());
    let strides: Strides = axes.iter().map(|&axis| own[axis] as isize).collect();
    let (values, mut out) = (x.values::<f32>(), Vec::with_capacity(x.len()));
    for_each_row(&shape, [0], [&strides], &mut |[row]| match row.step {
        1 => out.extend_from_slice(&values[row.start..][..row.len]),
        _ => out.extend(row.positions().map(|position| values[position])),
    });
    Ok(Tensor::from_vec(&shape, out))
}

/// `None` if the equation takes a diagonal, sums within one operand, or broadcasts a size of 1.
pub fn einsum(equation: &Equation, [x, y]: [&Tensor; 2]) -> Result<Option<Tensor>> {
    let labelled = equation.label(&[Some(x.shape()), Some(y.shape())])?.ok_or(BAD_SHAPE)?;
    let (lhs, rhs, result) = (&labelled.operands[0], &labelled.operands[1], &labelled.result);
    let those_in = |places: [bool; 3]| -> Vec<Label> {
        let places_of = |label: &Label| [lhs, rhs, result].map(|term| term.contains(label));
        (0..labelled.sizes.len()).filter(|label| places_of(label) == places).collect()
    };
    let (batch, summed) = (those_in([true; 3]), those_in([true, true, false]));
    let (rows, columns) = (those_in([true, false, true]), those_in([false, true, true]));
    let sizes = |labels: &[Label]| Dims::from_iter(labels.iter().map(|&at| labelled.sizes[at]));
    let order = |from: &[Label], to: &[Label]| {
        let position = |label| from.iter().position(|other| other == label).map(|at| at as i64);
        to.iter().map(position).collect::<Option<Dims>>().filter(|_| from.len() == to.len())
    };
    let stack = |x: &Tensor, labels: &[Label], parts: [&[Label]; 3]| {
        let order = order(labels, &parts.concat()).filter(|_| *sizes(labels) == *x.shape())?;
        let shape = parts.map(|part| sizes(part).iter().product::<i64>());
        transposed(x, &order).ok()?.reshaped(&shape)
    };
    let found = [&batch[..], &rows, &columns].concat();
    let (Some(x), Some(y), Some(back)) = (
        stack(x, lhs, [&batch, &rows, &summed]),
        stack(y, rhs, [&batch, &summed, &columns]),
        order(&found, result),
    ) else {
        return Ok(None);
    };
    let product = matmul([&x, &y], [false; 2], &[x.shape()[0], x.shape()[1], y.shape()[2]])?;
    transposed(&reshaped(&product, &sizes(&found))?, &back).map(Some)
}
