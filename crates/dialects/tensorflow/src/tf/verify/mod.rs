//! The checks that a row cannot express, by op family. Messages are TensorFlow's, typos included.
//!
//! These run after every pass, so none allocates or formats unless it fails.

mod calls;
mod control_flow;
mod convolution;
mod indexing;
mod joining;
mod math;
mod neural;
mod quantized;
mod runtime;
mod shapes;
mod spatial;
mod traits;
mod xla;

use std::fmt::Display;

use tfmill_ir::{DYNAMIC, Diagnostic, Op, OpKind, Result, SmallVec, Type, Value, Verifier};
pub use traits::attach_trait_verifiers;

type Table = &'static [(OpKind, Verifier)];

pub(super) static VERIFIERS: &[Table] = &[
    traits::VERIFIERS,
    control_flow::VERIFIERS,
    convolution::VERIFIERS,
    indexing::VERIFIERS,
    joining::VERIFIERS,
    math::VERIFIERS,
    neural::VERIFIERS,
    quantized::VERIFIERS,
    runtime::VERIFIERS,
    shapes::VERIFIERS,
    spatial::VERIFIERS,
    xla::VERIFIERS,
];
pub(super) static REGION_VERIFIERS: &[Table] = &[control_flow::REGION_VERIFIERS];
pub(super) static SYMBOL_VERIFIERS: &[Table] =
    &[calls::SYMBOL_VERIFIERS, control_flow::SYMBOL_VERIFIERS, xla::SYMBOL_VERIFIERS];

pub(super) type Ints = SmallVec<[i64; 8]>;

/// Longer integer constants are treated as unknown, since a splat of any length is cheap to write.
const MAX_INTS: usize = 1 << 20;

/// The elements of an integer constant.
pub(super) fn ints(value: Value) -> Option<Ints> {
    let tensor = value.constant_tensor().filter(|tensor| tensor.len() <= MAX_INTS)?;
    (0..tensor.len()).map(|index| tensor.int_at(index)).collect()
}

/// The first element of an integer constant.
pub(super) fn first_int(value: Value) -> Option<i64> {
    value.constant_tensor().filter(|tensor| !tensor.is_empty())?.int_at(0)
}

/// An attribute that lists integers; empty if it is absent.
fn int_list(op: Op, name: tfmill_ir::Name) -> impl ExactSizeIterator<Item = i64> + Clone {
    let items = op.attr_or_default(name).and_then(|attr| attr.as_array()).unwrap_or_default();
    items.iter().map(|item| item.as_int().unwrap_or_default())
}

fn rank(value: Value) -> Option<i64> {
    value.ty().rank().map(|rank| rank as i64)
}

fn may_have_rank(value: Value, wanted: usize) -> bool {
    value.ty().rank().is_none_or(|rank| rank == wanted)
}

fn may_have_rank_at_least(value: Value, least: usize) -> bool {
    value.ty().rank().is_none_or(|rank| rank >= least)
}

fn may_have_rank_at_most(value: Value, most: usize) -> bool {
    value.ty().rank().is_none_or(|rank| rank <= most)
}

fn may_be_equal(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

fn joined<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// Checks the results against the types that the operands imply.
fn expect_results(op: Op, inferred: &[Type], agree: fn(Type, Type) -> bool) -> Result {
    if inferred.iter().zip(op.results().types()).all(|(&wanted, found)| agree(wanted, found)) {
        return Ok(());
    }
    let quoted = |ty: Type| format!("'{ty}'");
    let error = op.error(format_args!(
        "inferred type(s) {} are incompatible with return type(s) of operation {}",
        joined(inferred.iter().copied().map(quoted), ", "),
        joined(op.results().types().map(quoted), ", "),
    ));
    Err(inference_failure(op, error))
}

fn inference_failure(op: Op, cause: Diagnostic) -> Diagnostic {
    cause.followed_by(op.error("failed to infer returned types"))
}
