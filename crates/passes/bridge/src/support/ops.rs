//! Finding ops, and telling the kinds apart that several passes care about.

use std::hash::Hash;
use std::iter::successors;

use crate::prelude::*;

/// The ops of one kind in `root`, inner ones first. Editing does not disturb the list.
pub fn ops_of_kind(root: Op, kind: OpKind) -> Vec<Op> {
    root.walk_post_order().filter(|op| op.is(kind)).collect()
}

/// The first of each set of equal items.
pub fn distinct<T: Copy + Eq + Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::default();
    items.into_iter().filter(|&item| seen.insert(item)).collect()
}

/// Works on every op even if some fail, and gives all the errors.
pub fn try_each(ops: impl IntoIterator<Item = Op>, work: impl FnMut(Op) -> Result) -> Result {
    let errors = ops.into_iter().map(work).filter_map(Result::err);
    errors.reduce(Diagnostic::followed_by).map_or(Ok(()), Err)
}

/// The ops that define `values`, if all are of one kind.
pub fn all_of(kind: OpKind, values: impl IntoIterator<Item = Value>) -> Option<Vec<Op>> {
    values.into_iter().map(|value| value.def_of(kind)).collect()
}

/// The ops after `first` and before `last`, which follows it in one block.
pub fn between(first: Op, last: Op) -> impl Iterator<Item = Op> {
    successors(first.next(), |op| op.next()).take_while(move |&op| op != last)
}

/// The last op of a block that has been verified.
pub fn end_of(block: Block) -> Op {
    block.last().expect("a verified block has a terminator")
}

/// What `value` is a copy of.
pub fn behind_identities(mut value: Value) -> Value {
    while let Some(copy) =
        value.def().filter(|op| matches!(op.kind(), tf::Identity | tf::IdentityN))
    {
        value = copy.operand(value.index());
    }
    value
}

pub fn is_enqueue(op: Op) -> bool {
    matches!(
        op.kind(),
        tf::EnqueueTPUEmbeddingSparseTensorBatch
            | tf::EnqueueTPUEmbeddingRaggedTensorBatch
            | tf::EnqueueTPUEmbeddingArbitraryTensorBatch
    )
}

pub fn is_execute(op: Op) -> bool {
    matches!(op.kind(), tf::TPUExecute | tf::TPUExecuteAndUpdateVariables)
}

pub fn int_constant(
    ed: &mut Editor,
    loc: Loc,
    element: Type,
    shape: &[i64],
    values: &[i64],
) -> Value {
    tf::constant(ed, loc, Attr::dense_ints(element, shape, values))
}

/// A constant with `text` for every element.
pub fn string_constant(ed: &mut Editor, loc: Loc, shape: &[i64], text: &'static str) -> Value {
    let count = shape.iter().product::<i64>() as usize;
    let strings = tfmill_ir::Tensor::from_strings(shape, vec![text.into(); count])
        .expect("one string for each element");
    tf::constant(ed, loc, Attr::dense(Type::tensor(shape, types::string()), strings))
}

/// The type of the key by which a compiled program is found.
pub fn program_key_type() -> Type {
    Type::tensor(&[3], types::string())
}
