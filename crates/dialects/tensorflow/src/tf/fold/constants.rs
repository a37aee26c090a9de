//! Ops that make a tensor from very little, whatever its size.

use tfmill_ir::{Attr, Editor, Folded, Op, Tensor, Type, Value, shapes_compatible};

use super::Table;
use crate::tf;
use crate::tf::verify::{Ints, ints};

pub(super) static FOLDERS: Table =
    &[(tf::BroadcastTo, broadcast), (tf::Empty, empty), (tf::Fill, fill), (tf::Range, range)];

/// Longer ranges are left to run time.
const MAX_RANGE: f64 = (1 << 24) as f64;

/// The splat constant `value`, repeated over `shape`.
fn repeated(op: Op, value: Value, shape: &[i64]) -> Option<Folded> {
    let element = value.constant()?.ty()?.element();
    let tensor = value.constant_tensor().filter(Tensor::is_splat)?.splat_to(shape)?;
    let fits = element == op.ty().element() && shapes_compatible(op.ty().shape(), Some(shape));
    fits.then(|| Attr::dense(Type::tensor(shape, element), tensor).into())
}

fn fill(_: &mut Editor, op: Op) -> Option<Folded> {
    op.operand(1).constant()?;
    let shape = op.ty().static_shape().map(Ints::from_slice).or_else(|| ints(op.operand(0)))?;
    repeated(op, op.operand(1), &shape)
}

fn broadcast(_: &mut Editor, op: Op) -> Option<Folded> {
    let shape = op.ty().static_shape().filter(|_| op.ty().element().is_int())?;
    repeated(op, op.operand(0), shape)
}

/// Its elements may be anything, so they may be zeros.
fn empty(_: &mut Editor, op: Op) -> Option<Folded> {
    op.operand(0).constant()?;
    let element = op.ty().element();
    (element.is_int() || element.is_float()).then(|| Attr::splat(op.ty(), 0.0))?.map(Folded::from)
}

fn range(_: &mut Editor, op: Op) -> Option<Folded> {
    let scalar = |index| op.operand(index).constant_tensor().filter(|tensor| tensor.len() == 1);
    let bounds = [scalar(0)?, scalar(1)?, scalar(2)?];
    let dtype = op.ty().storage().filter(|&dtype| bounds.iter().all(|b| b.dtype() == dtype))?;
    let tensor = if dtype.is_float() { float_range(&bounds)? } else { int_range(&bounds)? };
    let ty = op.ty().with_shape(tensor.shape());
    shapes_compatible(op.ty().shape(), ty.shape()).then(|| Attr::dense(ty, tensor).into())
}

fn int_range(bounds: &[Tensor; 3]) -> Option<Tensor> {
    let dtype = bounds[0].dtype();
    let read = |index: usize| {
        let bits = bounds[index].int_at(0)?;
        Some(if dtype.is_unsigned() { i128::from(bits as u64) } else { i128::from(bits) })
    };
    let (start, limit, step) = (read(0)?, read(1)?, read(2)?);
    if step == 0 || (limit - start) * step.signum() < 0 {
        return None;
    }
    let count = (limit - start).unsigned_abs().div_ceil(step.unsigned_abs()) as i128;
    let values = (0..count).map(|index| (start + index * step) as i64);
    (count as f64 <= MAX_RANGE).then(|| Tensor::from_ints(dtype, &[count as i64], values))
}

/// Rounds after each operation, as TensorFlow's kernel does.
fn float_range(bounds: &[Tensor; 3]) -> Option<Tensor> {
    let dtype = bounds[0].dtype();
    let kind = Type::of_dtype(dtype)?.float_kind()?;
    let round = |value: f64| kind.decode(kind.encode(value));
    let (start, limit, step) =
        (bounds[0].float_at(0)?, bounds[1].float_at(0)?, bounds[2].float_at(0)?);
    let steps = round(round(limit - start) / step);
    if !(0.0..=MAX_RANGE).contains(&steps) {
        return None;
    }
    let count = steps.ceil() as i64;
    let values = (0..count).map(|index| start + round(round(index as f64) * step));
    Some(Tensor::from_floats(dtype, &[count], values))
}
