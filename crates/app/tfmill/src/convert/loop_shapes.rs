//! Finds the loops whose variables keep their shapes, where the model does not say so.
//!
//! The proof is by induction. On a copy of the module, shapes are inferred as if no loop changed
//! any. If each body then returns the shapes that its loop starts with, that was right. Otherwise
//! the loops that do not are left out, and the rest are tried again.

use tfmill_dialect_standard::{Function, tensor};
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tensorflow::tf::shapes::meet;
use tfmill_ir::{Editor, HashSet, Op, Value, sym};

use crate::Model;

/// Each round costs one shape inference.
const MAX_ROUNDS: usize = 4;

/// Removes `shape_invariant`, which allows shapes to change, from the loops that need not have it.
pub(super) fn settle(model: &Model) {
    let ed = &mut Editor::new();
    let is_open = |op: &Op| {
        op.is(tf::While)
            && op.has_attr(sym!("shape_invariant"))
            && op.results().types().any(|ty| ty.rank().is_none())
    };
    let mut loops: Vec<Op> = model.module.walk().filter(is_open).collect();
    for _ in 0..MAX_ROUNDS {
        if loops.is_empty() {
            return;
        }
        let kept = keeping_shapes(model, &loops);
        if kept.len() == loops.len() {
            return loops
                .into_iter()
                .for_each(|op| _ = ed.remove_attr(op, sym!("shape_invariant")));
        }
        loops = kept;
    }
}

/// Those of `loops` that keep their shapes, supposing that all of them do.
fn keeping_shapes(model: &Model, loops: &[Op]) -> Vec<Op> {
    let ed = &mut Editor::new();
    let copy = model.duplicate();
    let wanted: HashSet<Op> = loops.iter().copied().collect();
    let pairs: Vec<(Op, Op)> = model
        .module
        .walk()
        .zip(copy.module.walk())
        .filter(|pair| wanted.contains(&pair.0))
        .collect();
    pairs.iter().for_each(|pair| _ = ed.remove_attr(pair.1, sym!("shape_invariant")));
    let is_inferred = copy.run(&["tf-shape-inference"]).is_ok();
    pairs
        .into_iter()
        .filter(|pair| is_inferred && returns_its_shapes(pair.1))
        .map(|pair| pair.0)
        .collect()
}

fn returns_its_shapes(op: Op) -> bool {
    let body =
        Some(op).filter(|op| !op.is_erased()).and_then(|op| Function::named_by(op, sym!("body")));
    let fits = |(next, first): (Value, Value)| {
        let next = before_casts(next).ty();
        meet(next, first.ty()) == next
            && tfmill_ir::shapes_compatible(next.shape(), first.ty().shape())
    };
    body.is_some_and(|body| body.returns().all(|end| end.operands().zip(op.operands()).all(fits)))
}

/// A cast of the shape only claims what is to be proved.
fn before_casts(mut value: Value) -> Value {
    while let Some(cast) = value.def_of(tf::Cast).or(value.def_of(tensor::Cast)) {
        if cast.operand(0).ty().element() != value.ty().element() {
            break;
        }
        value = cast.operand(0);
    }
    value
}
