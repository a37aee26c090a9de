//! Checks the shapes of the twins' ops, and what their regions take and give.
//!
//! Element types are not checked: quantized forms allow many mixtures.

use tfmill_ir::{Op, Result, Type, ensure, shapes_compatible};

use crate::{infer, stable_kind, stablehlo as hlo};

pub fn shapes(op: Op) -> Result {
    let Some(shape) = infer::result_shape(op).map_err(|problem| op.error(problem))? else {
        return Ok(());
    };
    for ty in op.results().types().filter(|ty| !shapes_compatible(ty.shape(), Some(&shape))) {
        let inferred = Type::tensor(&shape, ty.element());
        ensure!(
            op,
            false,
            "inferred type(s) '{inferred}' are incompatible with return type(s) of operation '{ty}'"
        );
    }
    Ok(())
}

pub fn regions(op: Op) -> Result {
    let (operands, results) = (op.operand_count(), op.result_count());
    let kind = stable_kind(op.kind());
    for (index, region) in op.regions().enumerate() {
        let (takes, gives, fits) = match kind {
            hlo::Case | hlo::If => (0, results, true),
            hlo::Reduce | hlo::ReduceWindow => (operands, results, operands == 2 * results),
            hlo::Scatter => (2 * results, results, operands == 2 * results + 1),
            hlo::Sort => (2 * operands, 1, operands == results),
            hlo::While => (operands, if index == 0 { 1 } else { results }, operands == results),
            _ => return Ok(()),
        };
        ensure!(op, fits, "has {operands} operands, which do not suit {results} results");
        let end = region.ops().last().filter(|end| stable_kind(end.kind()) == hlo::Return);
        let is_whole = region.arguments().len() == takes
            && end.is_some_and(|end| end.operand_count() == gives);
        ensure!(op, is_whole, "region #{index} must take {takes} values and return {gives}");
    }
    ensure!(op, kind != hlo::Case || op.region_count() > 0, "expect at least one branch");
    Ok(())
}
