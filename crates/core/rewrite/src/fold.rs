//! Folding: simplifying one op to existing values or constants.

use tfmill_ir::{Editor, FoldResult, Folded, NewOp, Op, Point, SmallVec, Traits, Value};

/// Asks the op's folders, then its traits, then its dialect. Only the op itself may change.
pub fn fold(ed: &mut Editor, op: Op) -> Option<Folded> {
    let info = op.info();
    let own = info.folders.iter().find_map(|folder| folder(ed, op));
    let folded = match own {
        Some(Folded::Results(_)) => own,
        _ => fold_by_traits(ed, op, info.traits).or(own),
    };
    match folded.or_else(|| (info.dialect?.fallback_folder?)(ed, op))? {
        Folded::Results(results)
            if results.iter().copied().eq(op.results().map(FoldResult::Value)) =>
        {
            Some(Folded::InPlace)
        }
        folded => Some(folded),
    }
}

fn fold_by_traits(ed: &mut Editor, op: Op, traits: Traits) -> Option<Folded> {
    if traits.contains(Traits::COMMUTATIVE) {
        let is_constant = |value: &Value| value.constant().is_some();
        if !op.operands().is_sorted_by_key(|value| is_constant(&value)) {
            let mut operands = op.operands().to_vec();
            operands.sort_by_key(is_constant);
            ed.set_operands(op, operands);
            return Some(Folded::InPlace);
        }
    }
    if !traits.intersects(Traits::IDEMPOTENT | Traits::INVOLUTION) {
        return None;
    }
    let first = op.operands().next()?;
    let value = if op.operand_count() > 1 {
        op.operands().all(|operand| operand == first).then_some(first)?
    } else {
        let inner = first.def_of(op.kind())?;
        if traits.contains(Traits::INVOLUTION) { inner.operand(0) } else { first }
    };
    (value.ty() == op.ty()).then(|| value.into())
}

/// The values that can replace `op`, with constants made just before it. `None`, with nothing
/// changed, if its dialect cannot make one of them.
fn materialize(ed: &mut Editor, op: Op, results: &[FoldResult]) -> Option<SmallVec<[Value; 4]>> {
    let make = |ed: &mut Editor, (old, result): (Value, &FoldResult)| match *result {
        FoldResult::Value(value) => Some(value),
        FoldResult::Constant(attr) => {
            (op.info().dialect?.materialize_constant)(ed.before(op), attr, old.ty(), op.loc())
                .map(|op| op.result(0))
        }
    };
    match results {
        [only] => make(ed, (op.result(0), only)).map(|value| SmallVec::from_slice(&[value])),
        _ => ed.attempt(|ed| op.results().zip(results).map(|pair| make(ed, pair)).collect()),
    }
}

/// Folds `op` and replaces it if that gave results. Says whether anything changed.
pub fn try_fold(ed: &mut Editor, op: Op) -> bool {
    if op.has(Traits::CONSTANT) {
        return false;
    }
    match fold(ed, op) {
        None => false,
        Some(Folded::InPlace) => {
            ed.touch(op);
            true
        }
        Some(Folded::Results(results)) => {
            materialize(ed, op, &results).map(|values| ed.replace_op(op, values)).is_some()
        }
    }
}

/// Makes the op, or what it folds to, and gives its results.
pub fn create_or_fold(ed: &mut Editor, new: &NewOp) -> SmallVec<[Value; 4]> {
    let op = new.create(ed);
    let values = match fold(ed, op).filter(|_| !op.has(Traits::CONSTANT)) {
        Some(Folded::Results(results)) => {
            ed.with_point(Point::Before(op), |ed| materialize(ed, op, &results))
        }
        _ => None,
    };
    values.inspect(|_| ed.erase(op)).unwrap_or_else(|| op.results().collect())
}
