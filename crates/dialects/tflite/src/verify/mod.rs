//! The checks of single ops, and of the traits that `tf` ops lack.

mod layers;
mod others;
mod pieces;

use tfmill_ir::{Op, OpInfo, OpKind, Result, Verifier, ensure, shapes_compatible};

pub(crate) static VERIFIERS: &[&[(OpKind, Verifier)]] =
    &[layers::VERIFIERS, others::VERIFIERS, pieces::VERIFIERS];

pub(crate) fn attach_trait_verifiers(info: &mut OpInfo) {
    if info.has_tag("identical_type") {
        info.verifiers.push(identical_type);
    }
    if info.has_tag("same_operand_shape") {
        info.verifiers.push(same_operand_shape);
    }
}

fn identical_type(op: Op) -> Result {
    let agrees = op.operands().types().all(|ty| {
        ty.element() == op.ty().element() && shapes_compatible(ty.shape(), op.ty().shape())
    });
    ensure!(op, agrees, "requires the same type for all operands and results");
    Ok(())
}

fn same_operand_shape(op: Op) -> Result {
    let first = op.operand(0).ty().shape();
    let agrees = op.operands().types().all(|ty| shapes_compatible(ty.shape(), first));
    ensure!(op, agrees, "requires the same shape for all operands");
    Ok(())
}
