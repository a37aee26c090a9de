//! The primitives that models spend their time in, computed in `f32`.
//!
//! Sums are rounded as they go, and functions come from the host's library, so the last bits may
//! differ from those of [`eval`].

mod elementwise;
mod matrix;
mod products;
mod sliding;
mod threads;

pub use elementwise::extremes;
use smallvec::smallvec;
use tfmill_semantics::{Facts, Prim, Reducer, Result, Tensors, infer};
use tfmill_tensor::{DType, Tensor};

use crate::{BAD_SHAPE, cast, eval, storable};

/// Like [`eval`], but for the last bits of floats.
pub fn eval_fast(prim: &Prim, operands: &[Tensor]) -> Result<Tensors> {
    let result = match operands {
        [x, ..] if x.is_empty() || x.len() > crate::MAX_ELEMENTS => None,
        [x, ..] if matches!(x.dtype(), DType::F16 | DType::BF16) => in_half(prim, operands)?,
        [x, ..] if x.dtype() == DType::F32 => in_single(prim, operands)?,
        [x] if *prim == Prim::Cast(DType::F32) => elementwise::widen(x),
        _ => None,
    };
    result.map_or_else(|| eval(prim, operands), |result| Ok(smallvec![result]))
}

/// Products of half-precision numbers are summed in single precision, and rounded once.
fn in_half(prim: &Prim, operands: &[Tensor]) -> Result<Option<Tensor>> {
    match (prim, operands) {
        (Prim::Cast(DType::F32), [x]) => Ok(elementwise::widen(x)),
        (Prim::MatMul { .. } | Prim::Einsum(_) | Prim::Convolve { .. }, [x, y]) => {
            let widened = [cast::cast(x, DType::F32)?, cast::cast(y, DType::F32)?];
            cast::cast(&eval_fast(prim, &widened)?[0], crate::same_type([x, y])?).map(Some)
        }
        _ => Ok(None),
    }
}

fn in_single(prim: &Prim, operands: &[Tensor]) -> Result<Option<Tensor>> {
    let facts: &dyn Facts = &operands;
    let shape = || infer(prim, facts)?.remove(0).ok_or(BAD_SHAPE);
    let is_single =
        |x: &Tensor| x.dtype() == DType::F32 && storable(x.shape()).is_ok_and(|n| n > 0);
    Ok(match (prim, operands) {
        (Prim::MatMul { transpose_lhs, transpose_rhs }, [x, y]) if is_single(y) => {
            Some(products::matmul([x, y], [*transpose_lhs, *transpose_rhs], &shape()?)?)
        }
        (Prim::Einsum(equation), [x, y]) if is_single(y) => products::einsum(equation, [x, y])?,
        (Prim::Convolve { windows, outputs_first }, [x, filter]) if is_single(filter) => {
            Some(sliding::convolve(x, filter, windows, *outputs_first, &shape()?)?)
        }
        (Prim::Pool { windows, reducer: Reducer::Max }, [x]) => {
            Some(sliding::max_pool(x, windows, &shape()?)?)
        }
        // The plain kernels keep a splat small.
        (_, [x, ..]) if x.is_splat() => None,
        (Prim::Unary(op), [x]) => elementwise::unary(*op, x),
        (Prim::Cast(to), [x]) => elementwise::narrow(x, *to),
        (Prim::Clamp, [x, low, high]) => elementwise::clamp(x, low, high),
        (Prim::Softmax { log: false }, [x]) => Some(elementwise::softmax(x, &shape()?)),
        (Prim::Transpose, [x, _]) => {
            // A view would be gathered anew by each op that reads it.
            eval(prim, operands)?;
            facts.ints(1).map(|order| products::transposed(x, &order)).transpose()?
        }
        _ => None,
    })
}
