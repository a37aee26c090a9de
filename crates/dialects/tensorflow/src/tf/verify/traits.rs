//! Checks that many ops share.

use tfmill_ir::{DYNAMIC, Op, OpInfo, Result, Type, Verifier, ensure, shapes_compatible};

use super::{Table, joined, may_be_equal};
use crate::tf;
use crate::types::{self, Shape};

pub(super) static VERIFIERS: Table = &[
    (tf::BroadcastGradientArgs, all_vectors),
    (tf::CrossReplicaSum, keeps_type),
    (tf::Cumprod, keeps_type),
    (tf::Cumsum, keeps_type),
    (tf::CumulativeLogsumexp, keeps_type),
    (tf::Equal, broadcasts_if_strict),
    (tf::InplaceAdd, keeps_type),
    (tf::MatrixBandPart, keeps_type),
    (tf::MirrorPad, paddings_are_matrix),
    (tf::MirrorPadGrad, paddings_are_matrix),
    (tf::NotEqual, broadcasts_if_strict),
    (tf::Pad, paddings_are_matrix),
    (tf::PadV2, paddings_are_matrix),
    (tf::StopGradient, keeps_type),
];

/// Turns the tags of a row into verifiers, in the row's order.
pub fn attach_trait_verifiers(info: &mut OpInfo) {
    for tag in &info.tags {
        info.verifiers.push(match tag.name {
            "broadcasts" => broadcasts as Verifier,
            "identical_element" => identical_element,
            "same_element" => same_element,
            "same_shape" => same_shape,
            "same_type" => same_type,
            "same_type_or_ref" => same_type_or_ref,
            _ => continue,
        });
    }
}

fn all_types(op: Op) -> impl Iterator<Item = Type> + Clone {
    op.operands().types().chain(op.results().types())
}

/// The usual case, in which every check here passes.
#[inline]
fn has_one_type(op: Op) -> bool {
    let ty = op.ty();
    op.result_count() == 1 && op.operands().types().all(|operand| operand == ty)
}

fn same_shape(op: Op) -> Result {
    let mut shapes = all_types(op).filter_map(Type::shape);
    let Some(first) = shapes.next() else { return Ok(()) };
    let merged =
        shapes.try_fold(Shape::from_slice(first), |known, next| types::merge_shapes(&known, next));
    ensure!(op, merged.is_some(), "requires the same shape for all operands and results");
    Ok(())
}

fn same_element(op: Op) -> Result {
    let element = op.ty().element();
    let agrees =
        |other: Type| other == element || types::drop_ref(other) == types::drop_ref(element);
    ensure!(
        op,
        all_types(op).map(Type::element).all(agrees),
        "requires compatible element types for all operands and results"
    );
    Ok(())
}

fn identical_element(op: Op) -> Result {
    let element = op.ty().element();
    ensure!(
        op,
        all_types(op).all(|ty| ty.element() == element),
        "requires the same element type for all operands and results"
    );
    Ok(())
}

fn same_type(op: Op) -> Result {
    if has_one_type(op) {
        return Ok(());
    }
    same_shape(op)?;
    same_element(op)
}

/// The operand may be a reference to what the result holds.
fn same_type_or_ref(op: Op) -> Result {
    if has_one_type(op) {
        return Ok(());
    }
    same_shape(op)?;
    match op.operands().types().all(|ty| types::merge(ty, op.ty(), true).is_some()) {
        true => Ok(()),
        false => {
            Err(op.bare_error("requires all operands and results to have compatible element types"))
        }
    }
}

fn broadcasts(op: Op) -> Result {
    if has_one_type(op) {
        return Ok(());
    }
    let mut shapes = op.operands().types().filter_map(Type::shape);
    let Some(first) = shapes.next() else { return Ok(()) };
    let shape = shapes
        .try_fold(Shape::from_slice(first), |known, next| types::broadcast_shapes(&known, next));
    let shape = shape.ok_or_else(|| op.error("operands don't have broadcast-compatible shapes"))?;
    let Some(result) = op.ty().shape() else { return Ok(()) };
    // An unranked operand may add leading axes, so only the trailing ones are compared.
    let fits = result.len() >= shape.len()
        && result.iter().rev().zip(shape.iter().rev()).all(|(&a, &b)| may_be_equal(a, b));
    ensure!(
        op,
        fits,
        "result type '{}' not broadcast compatible with broadcasted operands's shapes '{}'",
        shape_text(result),
        shape_text(&shape)
    );
    Ok(())
}

fn shape_text(shape: &[i64]) -> String {
    let size = |&size: &i64| if size == DYNAMIC { "?".into() } else { size.to_string() };
    joined(shape.iter().map(size), "x")
}

fn broadcasts_if_strict(op: Op) -> Result {
    if op.flag(tfmill_ir::sym!("incompatible_shape_error")) { broadcasts(op) } else { Ok(()) }
}

/// The result could have the type of the first operand.
fn keeps_type(op: Op) -> Result {
    let (input, output) = (op.operand(0).ty(), op.ty());
    ensure!(
        op,
        shapes_compatible(input.shape(), output.shape())
            && types::elements_compatible(input, output),
        "failed to verify that all of {{{}, {}}} have dynamically equal types ",
        op.info().operands[0].name,
        op.info().results[0].name
    );
    Ok(())
}

fn paddings_are_matrix(op: Op) -> Result {
    ensure!(op, super::may_have_rank(op.operand(1), 2), "failed to verify that operand 1 is 2-D");
    Ok(())
}

fn all_vectors(op: Op) -> Result {
    for (side, values) in [("operand", op.operands()), ("result", op.results())] {
        for (index, value) in values.enumerate() {
            ensure!(
                op,
                super::may_have_rank(value, 1),
                "failed to verify that {side} {index} is 1-D"
            );
        }
    }
    Ok(())
}
