//! Ops that have the shapes of their primitive, and the few ways in which TensorFlow's differ.

use tfmill_ir::{Attr, Name, Op, sym};
use tfmill_semantics::{Facts, PartialShape, Prim, Result, Shapes, UNKNOWN, dims, infer};

use super::node::Node;
use super::{MISSING_ATTRIBUTE, NOT_MINE, matrices};
use crate::tf::{self, meaning};

pub fn shapes(node: &Node<'_>) -> Result<Shapes> {
    let meaning = meaning::decode(node.op).ok_or(NOT_MINE)?;
    if !has_needed_attrs(node.op, &meaning.prim) {
        return Err(MISSING_ATTRIBUTE);
    }
    match (node.op.kind(), &meaning.prim) {
        (tf::AddN, _) => node.each(merged(node, 0..node.count())?),
        (tf::ClipByValue, _) => node.each(node.facts().partial_shape(0)),
        (tf::Equal | tf::NotEqual, _) if !node.op.flag(sym!("incompatible_shape_error")) => {
            node.each(lenient_comparison(node))
        }
        (tf::MatMul, _) => node.each(Some(matrices::product(node)?)),
        (tf::BatchMatMul, &Prim::MatMul { transpose_lhs, transpose_rhs }) => {
            node.each(matrices::batch_product(node, [transpose_lhs, transpose_rhs])?)
        }
        (tf::Select, _) => node.each(select(node)?),
        (_, prim) => infer(prim, &node.as_primitive(&meaning)),
    }
}

fn has_needed_attrs(op: Op, prim: &Prim) -> bool {
    let has = |names: &[Name]| names.iter().all(|&name| op.has_attr(name));
    match prim {
        Prim::Compare(_) if matches!(op.kind(), tf::Equal | tf::NotEqual) => {
            op.attr(sym!("incompatible_shape_error")).and_then(Attr::as_bool).is_some()
        }
        Prim::Gather { .. } => op.is(tf::Gather) || has(&[sym!("batch_dims")]),
        Prim::MatMul { .. } => op.is(tf::MatMul) || has(&[sym!("adj_x"), sym!("adj_y")]),
        Prim::OneHot { .. } | Prim::Pack { .. } | Prim::Unpack { .. } => has(&[sym!("axis")]),
        Prim::Reduce { .. } => has(&[sym!("keep_dims")]),
        Prim::Squeeze(_) => has(&[sym!("squeeze_dims")]),
        Prim::StridedSlice(_) => has(&[
            sym!("begin_mask"),
            sym!("end_mask"),
            sym!("ellipsis_mask"),
            sym!("new_axis_mask"),
            sym!("shrink_axis_mask"),
        ]),
        _ => true,
    }
}

/// The one shape that all these operands have.
pub fn merged(node: &Node<'_>, operands: impl IntoIterator<Item = usize>) -> Result<PartialShape> {
    let merge = |shape: PartialShape, index| dims::merge(shape.as_deref(), node.shape(index));
    operands.into_iter().try_fold(None, merge)
}

/// Operands that do not broadcast give a scalar, so the rank is known only if it is known whether
/// they do.
fn lenient_comparison(node: &Node<'_>) -> PartialShape {
    let (x, y) = (node.shape(0)?, node.shape(1)?);
    let is_open = |(&a, &b): (&i64, &i64)| (a == UNKNOWN || b == UNKNOWN) && a != 1 && b != 1;
    let is_decided = !x.iter().rev().zip(y.iter().rev()).any(is_open);
    is_decided.then(|| dims::broadcast_sizes(x, y).unwrap_or_default())
}

/// The condition is a scalar, a vector along the first axis, or of the same shape as the rest.
fn select(node: &Node<'_>) -> Result<PartialShape> {
    let shape = merged(node, [1, 2])?;
    match node.shape(0) {
        Some(condition) if condition.len() > 1 && shape.is_some() => merged(node, 0..3),
        _ => Ok(shape),
    }
}
