//! Folds that look at one op: identities, and results that its types or constants already give.
//!
//! Evaluating ops whose operands are all constant is the job of `meaning`.

mod arithmetic;
mod constants;
mod identities;
mod shapes;

pub(super) use shapes::broadcast_axes;
use tfmill_ir::{Attr, Folded, Folder, Op, OpKind, Value, shapes_compatible};

use crate::types;

type Table = &'static [(OpKind, Folder)];

pub(super) static FOLDERS: &[Table] =
    &[arithmetic::FOLDERS, constants::FOLDERS, identities::FOLDERS, shapes::FOLDERS];

/// Folds to `value` if it has exactly the result's type.
fn same_typed(op: Op, value: Value) -> Option<Folded> {
    (value.ty() == op.ty()).then(|| value.into())
}

/// A constant for `result`, unless the shape that it was declared with rules that out.
fn int_constant(result: Value, shape: &[i64], values: &[i64]) -> Option<Attr> {
    let element = Some(result.ty().element()).filter(|element| element.is_int())?;
    shapes_compatible(result.ty().shape(), Some(shape))
        .then(|| Attr::dense_ints(element, shape, values))
}

/// Whether `value` is a real constant whose elements all are `number`, down to the sign of zero.
pub(super) fn is_splat_of(value: Value, number: f64) -> bool {
    let Some(attr) = value.constant() else { return false };
    let element = value.ty().element();
    let splat = attr
        .as_tensor()
        .filter(|tensor| element.is_int() || (element.is_float() && tensor.dtype().is_float()));
    splat.and_then(|tensor| tensor.splat_value()).map(f64::to_bits) == Some(number.to_bits())
}

/// Whether broadcasting `value` against `other` is sure to leave its shape as it is.
pub(super) fn keeps_shape(value: Value, other: Value) -> bool {
    let other = other.constant().and_then(Attr::ty).unwrap_or(other.ty());
    match (value.ty().static_shape(), other.static_shape()) {
        (_, Some([])) => true,
        (Some(own), Some(other)) => types::broadcast_shapes(own, other).as_deref() == Some(own),
        _ => false,
    }
}
