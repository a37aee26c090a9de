//! Folding an op whose operands are all constant, and the policy for when to.

use tfmill_ir::{Attr, Editor, Folded, Name, Op, SmallVec, Tensor, Type, Value, sym};
use tfmill_semantics::{Prim, Tensors, dims};

use super::decode::{decode, plain_dtype};
use crate::tf;

const MAX_OPERAND_BITS: usize = 1 << 30;
/// Results up to this size are always worth folding.
const SMALL_RESULT_BITS: usize = 1 << 16;
/// Larger ones may be this many times the size of the operands.
const MAX_GROWTH: usize = 2;

/// The dialect's last resort for any op.
pub fn fold_constants(_: &mut Editor, op: Op) -> Option<Folded> {
    if let Some(empty) = empty_results(op) {
        return Some(empty);
    }
    if op.operands().any(|operand| operand.constant().is_none()) || !may_fold(op) {
        return None;
    }
    let values = evaluate(op, &Value::constant_tensor)?;
    let attr = |(value, ty): (Tensor, Type)| Attr::dense(ty.with_shape(value.shape()), value);
    Some(Folded::all(values.into_iter().zip(op.results().types()).map(attr)))
}

/// Results without elements are constant, whatever the operands are.
fn empty_results(op: Op) -> Option<Folded> {
    let is_empty = |ty: Type| ty.element_count() == Some(0) && ty.element().bit_width().is_some();
    let all_empty = op.result_count() > 0 && op.results().types().all(is_empty);
    (all_empty && !op.is(tf::Const) && is_foldable_kind(op)).then_some(())?;
    let empty = op.results().types().map(|ty| Attr::splat(ty, 0.0));
    empty.collect::<Option<SmallVec<[Attr; 2]>>>().map(Folded::all)
}

fn is_foldable_kind(op: Op) -> bool {
    op.region_count() == 0 && !op.info().has_tag("no_constant_fold") && op.has_no_effects()
}

/// Whether folding `op` is allowed, and would not make the program much larger.
pub fn may_fold(op: Op) -> bool {
    let bits = |ty: Type| {
        let width = ty.element().bit_width().unwrap_or(0) as usize;
        ty.element_count().unwrap_or(0).saturating_mul(width)
    };
    let operands = op.operands().types().map(bits).fold(0, usize::saturating_add);
    let results = op.results().types().map(bits).fold(0, usize::saturating_add);
    let grows = results > SMALL_RESULT_BITS && results > operands.saturating_mul(MAX_GROWTH);
    operands <= MAX_OPERAND_BITS
        && !grows
        && is_foldable_kind(op)
        && !wastes_space(op, results, bits)
}

/// Marks a module whose constants are written out as they are. Many folds that each stay within
/// upstream's limits could make that file far larger than its source.
pub fn frugal_folding_attr() -> Name {
    sym!("tf.frugal_folding")
}

/// Whether the results take more than folding frees, in a module that minds.
fn wastes_space(op: Op, results: usize, bits: impl Fn(Type) -> usize) -> bool {
    const NEGLIGIBLE_BITS: usize = 1 << 19;
    /// Counting all of them would take quadratic time.
    const MAX_USES: usize = 64;
    if results <= NEGLIGIBLE_BITS
        || !op.ancestors().any(|outer| outer.has_attr(frugal_folding_attr()))
    {
        return false;
    }
    let is_splat = |value: Value| value.constant_tensor().is_some_and(|tensor| tensor.is_splat());
    let repeats = matches!(op.kind(), tf::BroadcastTo | tf::Tile | tf::Reshape | tf::Cast);
    if matches!(op.kind(), tf::Fill | tf::ZerosLike | tf::OnesLike)
        || repeats && is_splat(op.operand(0))
    {
        return false;
    }
    let share = |value: Value| bits(value.ty()) / value.uses().take(MAX_USES).count().max(1);
    results > op.operands().filter(|&value| !is_splat(value)).map(share).sum()
}

/// The results of `op`, if `value_of` knows every operand and TensorFlow would not fail.
pub fn evaluate(op: Op, value_of: &dyn Fn(Value) -> Option<Tensor>) -> Option<Tensors> {
    op.operands().types().try_for_each(|ty| plain_dtype(ty).map(drop))?;
    let meaning = decode(op)?;
    let operands = (0..op.operand_count()).map(|index| value_of(meaning.operand(op, index)?));
    let mut operands: SmallVec<[Tensor; 4]> = operands.collect::<Option<_>>()?;
    adapt(op, &meaning.prim, &mut operands)?;
    let values = tfmill_semantics::evaluate(&meaning.prim, &operands).ok()?;
    let fits = |(value, ty): (&Tensor, Type)| {
        plain_dtype(ty) == Some(value.dtype())
            && tfmill_ir::shapes_compatible(ty.shape(), Some(value.shape()))
    };
    let all_fit = values.iter().zip(op.results().types()).all(fits);
    (all_fit && values.len() == op.result_count()).then_some(values)
}

/// Covers the ways in which an op differs from its primitive, or gives `None`.
fn adapt(op: Op, prim: &Prim, operands: &mut [Tensor]) -> Option<()> {
    let is_exact = match (op.kind(), prim, &mut *operands) {
        (tf::AddN, _, [first, rest @ ..]) => rest.iter().all(|x| x.shape() == first.shape()),
        // TensorFlow has no kernel for the first on integers, and a wrong one for the second.
        (tf::RealDiv | tf::Round, _, [x, ..]) => !x.dtype().is_integer(),
        (tf::TopKV2, ..) => op.bool_attr(sym!("sorted")) != Some(false),
        // A vector condition picks whole rows.
        (tf::Select, _, [condition, x, y]) => {
            if condition.rank() == 1 && x.rank() > 1 {
                let ones = vec![1; x.rank() - 1];
                *condition = condition.reshaped(&dims::join(&[condition.shape(), &ones]))?;
            }
            x.shape() == y.shape()
        }
        (tf::Cast, Prim::Cast(to), [x]) => {
            let is_narrowed = !to.is_integer() && to.size() < x.dtype().size();
            !(is_narrowed && op.flag(sym!("Truncate")))
        }
        // The adjoint of a complex matrix is also conjugated.
        (kind, &Prim::MatMul { transpose_lhs, transpose_rhs }, [x, _]) if kind != tf::MatMul => {
            !(x.dtype().is_complex() && (transpose_lhs || transpose_rhs))
        }
        _ => true,
    };
    is_exact.then_some(())
}
