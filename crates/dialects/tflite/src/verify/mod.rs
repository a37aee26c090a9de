//! The checks of single ops, and of the traits that `tf` ops lack.

mod layers;
mod others;
mod pieces;

use tfmill_dialect_standard::quant::Uniform;
use tfmill_ir::{Op, OpInfo, OpKind, Result, Type, Verifier, ensure, shapes_compatible};

pub(crate) static VERIFIERS: &[&[(OpKind, Verifier)]] =
    &[layers::VERIFIERS, others::VERIFIERS, pieces::VERIFIERS];

pub(crate) fn attach_trait_verifiers(info: &mut OpInfo) {
    if info.has_tag("identical_type") {
        info.verifiers.push(identical_type);
    }
    if info.kind == crate::Concatenation {
        info.verifiers.push(same_scales);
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

/// Only the kernel for unsigned bytes can rescale what it joins.
fn same_scales(op: Op) -> Result {
    let is_bound = |ty: &Type| Uniform::of(*ty).is_some_and(|uniform| uniform.storage.is_signed);
    let mut types = op.operands().types().chain(op.results().types()).filter(is_bound);
    let Some(first) = types.next() else { return Ok(()) };
    let parameters = |ty| Uniform::of(ty).map(|uniform| (uniform.scales, uniform.zero_points));
    match types.find(|&ty| parameters(ty) != parameters(first)) {
        Some(other) => Err(op.error(format_args!(
            "quantization parameters violate the same scale constraint: {} vs. {}",
            first.element(),
            other.element()
        ))),
        None => Ok(()),
    }
}
