//! Ops on plain tensors that are not exactly one of the primitives that the dialect decodes to.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{DType, Op, Tensor, sym};
use tfmill_semantics::{Prim, Reducer, Tensors, UnaryOp, dims};

use super::{result_dtype, several};
use crate::fault::check;
use crate::math::{Math, apply, apply_all, concat, count, filled};
use crate::shared::detection::Suppression;
use crate::shared::{arrays, signals};
use crate::{Fault, Result};

pub fn compute(op: Op, x: &[Tensor]) -> Result<Option<Tensors>> {
    let unsorted = |reducer| apply(Prim::Segments(reducer), [&x[0], &x[1], &x[2]]);
    let sorted = |reducer| arrays::sorted_segments(reducer, &x[0], &x[1], x.get(2));
    let result = match op.kind() {
        tf::Select => arrays::select_rows(&x[0], &x[1], &x[2])?,
        tf::Empty => filled(result_dtype(op, 0)?, &x[0].ints()?, 0.0)?,
        tf::Angle => {
            let [imaginary, real] = [UnaryOp::Imaginary, UnaryOp::Real].map(|part| x[0].map(part));
            imaginary?.with(tfmill_semantics::BinaryOp::Atan2, &real?)?
        }
        tf::L2Loss => {
            let squares = x[0].map(UnaryOp::Square)?.reshape(&[-1])?;
            squares.reduced(Reducer::Sum, &[0])?.scaled(0.5)?.reshape(&[])?
        }
        tf::ShapeN => {
            let shape = |(index, x)| apply(Prim::Shape(result_dtype(op, index)?), [x]);
            return x.iter().enumerate().map(shape).collect::<Result<_>>().map(Some);
        }
        tf::Unique => return apply_all(&Prim::Unique { index: result_dtype(op, 1)? }, x).map(Some),
        tf::BatchMatMul | tf::BatchMatMulV2 | tf::BatchMatMulV3 => batch_matmul(op, x)?,
        tf::Roll => roll(&x[0], &x[1].ints()?, &x[2].ints()?)?,
        tf::ReverseSequence => arrays::reverse_sequence(op, &x[0], &x[1])?,
        tf::Bucketize => arrays::bucketize(op, &x[0])?,
        tf::SparseToDense => arrays::sparse_to_dense(x)?,
        tf::TensorScatterSub => {
            apply(Prim::Scatter { adds: true }, [&x[0], &x[1], &x[2].map(UnaryOp::Neg)?])?
        }
        tf::TensorStridedSliceUpdate => assign_slice(op, &x[0], &x[1..])?,
        tf::XlaDynamicUpdateSlice => apply(Prim::UpdateSlice, [&x[0], &x[1], &x[2]])?,
        tf::Bincount => bincount(&x[0], &x[1], &x[2])?,

        tf::UnsortedSegmentSum => unsorted(Reducer::Sum)?,
        tf::UnsortedSegmentProd => unsorted(Reducer::Product)?,
        tf::UnsortedSegmentMin => unsorted(Reducer::Min)?,
        tf::UnsortedSegmentMax => unsorted(Reducer::Max)?,
        tf::SegmentSum | tf::SegmentSumV2 => sorted(Reducer::Sum)?,
        tf::SegmentProd => sorted(Reducer::Product)?,
        tf::SegmentMean => sorted(Reducer::Mean)?,
        tf::SegmentMin => sorted(Reducer::Min)?,
        tf::SegmentMax => sorted(Reducer::Max)?,

        tf::MatrixDiag => arrays::from_diagonal(&x[0], &x[0].number(0.0)?)?,
        tf::MatrixDiagV2 | tf::MatrixDiagV3 => {
            check_main_diagonal(x[1].ints()? == [0] && x[2].int()? < 0 && x[3].int()? < 0)?;
            arrays::from_diagonal(&x[0], &x[4])?
        }
        tf::MatrixSetDiag | tf::MatrixSetDiagV2 | tf::MatrixSetDiagV3 => {
            check_main_diagonal(x.get(2).is_none_or(|which| which.single_int() == Some(0)))?;
            arrays::set_diagonal(&x[0], &x[1])?
        }
        tf::MatrixDiagPart | tf::MatrixDiagPartV2 | tf::MatrixDiagPartV3 => {
            check_main_diagonal(x.get(1).is_none_or(|which| which.single_int() == Some(0)))?;
            arrays::diagonal_of(&x[0])?
        }

        tf::FFT | tf::IFFT => signals::complex(&x[0], 1, op.is(tf::IFFT))?,
        tf::FFT2D | tf::IFFT2D => signals::complex(&x[0], 2, op.is(tf::IFFT2D))?,
        tf::FFT3D | tf::IFFT3D => signals::complex(&x[0], 3, op.is(tf::IFFT3D))?,
        tf::RFFT | tf::RFFT2D | tf::RFFT3D => signals::of_real(&x[0], &x[1].ints()?)?,
        tf::IRFFT | tf::IRFFT2D | tf::IRFFT3D => signals::to_real(&x[0], &x[1].ints()?)?,

        tf::NonMaxSuppressionV2
        | tf::NonMaxSuppressionV3
        | tf::NonMaxSuppressionV4
        | tf::NonMaxSuppressionV5 => return suppress(op, x),
        _ => return Ok(None),
    };
    several([result])
}

fn check_main_diagonal(is_main: bool) -> Result<()> {
    if is_main { Ok(()) } else { Err(Fault::unsupported("this op on other diagonals")) }
}

/// The operands may be narrower than the result, and an adjoint is also conjugated.
fn batch_matmul(op: Op, x: &[Tensor]) -> Result<Tensor> {
    let [transpose_lhs, transpose_rhs] = [sym!("adj_x"), sym!("adj_y")].map(|name| op.flag(name));
    let factor = |x: &Tensor, is_adjoint: bool| match x.cast(result_dtype(op, 0)?)? {
        x if is_adjoint && x.dtype().is_complex() => x.map(UnaryOp::Conjugate),
        x => Ok(x),
    };
    let factors = [&factor(&x[0], transpose_lhs)?, &factor(&x[1], transpose_rhs)?];
    apply(Prim::MatMul { transpose_lhs, transpose_rhs }, factors)
}

fn roll(x: &Tensor, shifts: &[i64], axes: &[i64]) -> Result<Tensor> {
    check!(shifts.len() == axes.len(), "each axis needs one shift");
    axes.iter().zip(shifts).try_fold(x.clone(), |x, (&axis, &shift)| {
        let size = x.size(axis)?;
        let cut = size - shift.rem_euclid(size.max(1));
        concat([x.pick(axis, cut..size)?, x.pick(axis, 0..cut)?], axis)
    })
}

/// `rest` are the begin, end and strides of the slice, and its new elements.
pub fn assign_slice(op: Op, x: &Tensor, rest: &[Tensor]) -> Result<Tensor> {
    let [begin, end, strides, new] = rest else { return Err("wrong operands".into()) };
    let positions = Tensor::from_vec(x.shape(), (0..count(x.len() as i64)? as i64).collect());
    let masks = tf::meaning::slice_masks(op);
    let targets = apply(Prim::StridedSlice(masks), [&positions, begin, end, strides])?;
    let indices = targets.reshape(&dims::join(&[targets.shape(), &[1]]))?;
    let operands = [&x.reshape(&[-1])?, &indices, &new.broadcast(targets.shape())?];
    apply(Prim::Scatter { adds: false }, operands)?.reshape(x.shape())
}

fn bincount(x: &Tensor, bins: &Tensor, weights: &Tensor) -> Result<Tensor> {
    let (ids, limit) = (x.ints()?, bins.int()?);
    check!(ids.iter().all(|&id| id >= 0), "a negative number has no bin");
    let ids = ids.into_iter().map(|id| if id < limit { id } else { -1 });
    let weights = match weights.is_empty() {
        true => filled(weights.dtype(), x.shape(), 1.0)?,
        false => weights.clone(),
    };
    apply(
        Prim::Segments(Reducer::Sum),
        [&weights, &Tensor::from_ints(DType::I64, x.shape(), ids), bins],
    )
}

fn suppress(op: Op, x: &[Tensor]) -> Result<Option<Tensors>> {
    let suppression = Suppression::of(x)?;
    let [mut kept, mut scores] = suppression.apply(&x[0], &x[1])?;
    let count = Tensor::scalar(kept.len() as i32);
    if op.flag(sym!("pad_to_max_output_size")) {
        kept = kept.fitted(0, suppression.limit)?;
        scores = scores.fitted(0, suppression.limit)?;
    }
    if op.is(tf::NonMaxSuppressionV5) {
        several([kept, scores, count])
    } else {
        several([kept, count])
    }
}
