//! Sums of products: matrix multiplication, as a case of Einstein summation.

use tfmill_semantics::{Equation, Label, Labelled, Result, dims, require};
use tfmill_tensor::{Complex64, Tensor};

use crate::lanes::{Int, Lane};
use crate::strided::{Strides, broadcast_strides, for_each_row};
use crate::{BAD_SHAPE, same_type, storable};

/// The most multiplications that one contraction may take.
const MAX_PRODUCTS: i64 = 1 << 33;

pub fn matmul(operands: &[Tensor], transpose_lhs: bool, transpose_rhs: bool) -> Result<Tensor> {
    let lhs = if transpose_lhs { "ji" } else { "ij" };
    let rhs = if transpose_rhs { "kj" } else { "jk" };
    einsum(&Equation::parse(&format!("...{lhs},...{rhs}->...ik"))?, operands)
}

pub fn einsum(equation: &Equation, operands: &[Tensor]) -> Result<Tensor> {
    require(operands.len() <= 2, "an equation has more than two operands")?;
    let shapes: Vec<_> = operands.iter().map(|x| Some(x.shape())).collect();
    let labelled = equation.label(&shapes)?.ok_or(BAD_SHAPE)?;
    require(dims::product(&labelled.sizes)? <= MAX_PRODUCTS, "a product is too large to compute")?;
    match same_type(operands)? {
        dtype if dtype.is_float() => contract::<f64>(&labelled, operands),
        dtype if dtype.is_complex() => contract::<Complex64>(&labelled, operands),
        _ => contract::<Int>(&labelled, operands),
    }
}

/// Walks every combination of labels, adding each product to its place in the result.
fn contract<T: Lane>(labelled: &Labelled, operands: &[Tensor]) -> Result<Tensor> {
    let strides_of = |labels: &[Label], shape: &[i64]| {
        let mut strides = Strides::from_elem(0, labelled.sizes.len());
        for (&label, stride) in labels.iter().zip(broadcast_strides(shape, shape.len())) {
            strides[label] += stride;
        }
        strides
    };
    let factor = |index: usize| match operands.get(index) {
        Some(x) => Ok((T::load(x)?, strides_of(&labelled.operands[index], x.shape()))),
        None => Ok((vec![T::ONE], strides_of(&[], &[]))),
    };
    let ((lhs, lhs_strides), (rhs, rhs_strides)) = (factor(0)?, factor(1)?);
    let shape = labelled.result_shape();
    let mut sums = vec![T::ZERO; storable(&shape)?];
    let strides = [&lhs_strides[..], &rhs_strides, &strides_of(&labelled.result, &shape)];
    for_each_row(&labelled.sizes, [0; 3], strides, &mut |[a, b, out]| {
        for index in 0..out.len {
            let sum = &mut sums[out.at(index)];
            *sum = sum.plus(lhs[a.at(index)].times(rhs[b.at(index)]));
        }
    });
    Ok(T::store(operands[0].dtype(), &shape, sums))
}
