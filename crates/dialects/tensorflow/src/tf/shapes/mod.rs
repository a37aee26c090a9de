//! The result types of `tf` ops, exactly as precise as TensorFlow's own shape functions.
//!
//! This looks at one op at a time. Control flow and calls belong to the pass `tf-shape-inference`.

mod arrays;
mod handles;
mod images;
mod matrices;
mod node;
mod primitives;
mod rules;
mod xla;

use node::Node;
pub use node::{Constants, Literals};
use tfmill_ir::{DYNAMIC, Editor, Op, SmallVec, Type, shapes_compatible};
use tfmill_semantics::{Dims, Invalid, Result, Shapes};
pub use xla::check_convolution;
pub use xla::integer_fields;

use crate::types;

pub type ResultTypes = SmallVec<[Type; 2]>;

/// Sharpens the result types of a new op, whose users must accept any compatible type.
pub fn refine_results(ed: &mut Editor, op: Op) {
    for (result, ty) in op.results().zip(result_types(op, &Literals)) {
        if result.ty() != ty {
            ed.set_type(result, ty);
        }
    }
}

/// The result types of `op`, with whatever its operands and attributes add to them.
pub fn result_types(op: Op, constants: &dyn Constants) -> ResultTypes {
    let mut refined: ResultTypes = op.results().types().collect();
    let node = Node::new(op, constants);
    let Some(shapes) = shapes(&node).ok().filter(|shapes| shapes.len() == refined.len()) else {
        return refined;
    };
    let first_fits = refined
        .iter()
        .zip(&shapes)
        .take(1)
        .all(|(ty, shape)| shapes_compatible(ty.shape(), shape.as_deref()));
    for (ty, shape) in refined.iter_mut().zip(shapes) {
        *ty = meet_shape(*ty, shape.as_deref());
    }
    if let Some(first) = refined.first_mut()
        && first_fits
        && holds_tensors(*first)
        && let Some(held) = handles::held_by_result(&node)
    {
        *first = meet(*first, types::with_subtypes(*first, &held));
    }
    refined
}

/// What a family of shape functions gives for an op that is not one of its own.
const NOT_MINE: Invalid = Invalid("the op belongs to another family");
const MISSING_ATTRIBUTE: Invalid = Invalid("an attribute is missing or malformed");

fn shapes(node: &Node<'_>) -> Result<Shapes> {
    let families = [
        primitives::shapes,
        handles::shapes,
        images::shapes,
        arrays::shapes,
        matrices::shapes,
        xla::shapes,
    ];
    let mut answers = families.into_iter().map(|family| family(node));
    answers.find(|answer| !matches!(answer, Err(NOT_MINE))).unwrap_or_else(|| rules::shapes(node))
}

fn holds_tensors(ty: Type) -> bool {
    types::is_resource(ty) || types::is_variant(ty)
}

/// Whether a type could say more: about its shape, or about what its handles hold.
pub fn is_refinable(ty: Type) -> bool {
    if ty.static_shape().is_none() {
        return ty.is_tensor();
    }
    holds_tensors(ty) && {
        let held = types::subtypes(ty);
        held.is_empty() || held.into_iter().any(is_refinable)
    }
}

/// `ty`, with its gaps filled from `other`. Where they disagree `ty` prevails.
pub fn meet(ty: Type, other: Type) -> Type {
    if ty == other || !other.is_tensor() {
        return ty;
    }
    let shaped = meet_shape(ty, other.shape());
    if !holds_tensors(ty) || types::definition(ty) != types::definition(other) {
        return shaped;
    }
    let (mut held, held_by_other) = (types::subtypes(ty), types::subtypes(other));
    if held.is_empty() {
        held = held_by_other;
    } else if held.len() == held_by_other.len() {
        for (own, other) in held.iter_mut().zip(held_by_other) {
            // A list may be declared with a placeholder for the type of its elements.
            let is_placeholder = types::is_variant(*own) && !types::is_variant(other);
            *own = if is_placeholder { other } else { meet(*own, other) };
        }
    }
    types::with_subtypes(shaped, &held)
}

/// `ty`, with its unknown sizes taken from `shape`.
pub fn meet_shape(ty: Type, shape: Option<&[i64]>) -> Type {
    match (ty.shape(), shape) {
        (None, Some(shape)) if ty.is_tensor() => ty.with_shape(shape),
        (Some(own), Some(shape)) if own.len() == shape.len() && own != shape => {
            let sizes = own.iter().zip(shape).map(|(&a, &b)| if a == DYNAMIC { b } else { a });
            let sizes: Dims = sizes.collect();
            if *sizes == *own { ty } else { ty.with_shape(&sizes) }
        }
        _ => ty,
    }
}
