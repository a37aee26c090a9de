//! Choosing between channels-last and channels-first, and cancelling the transposes that result.

pub mod assignment;
mod formats;
pub mod move_transposes;

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Loc, Result, Type, Value};
use tfmill_rewrite::{Pass, PassContext, PassOption};

pub const PIPELINE: Pass =
    Pass::pipeline("tf-layout-optimization", "Assigns layouts and cancels the transposes.", expand)
        .options(&[
            assignment::FORCED_FORMAT,
            PassOption::new(
                "skip-fold-transpose-in-ops",
                "false",
                "Move transposes only through element-wise ops.",
            ),
        ]);

fn expand(cx: &PassContext<'_>) -> Result<String> {
    let (format, folds) =
        (cx.text_option("force-data-format"), !cx.option::<bool>("skip-fold-transpose-in-ops")?);
    let moves = ["begin", "end"].map(|direction| {
        format!("tf-move-transposes{{direction={direction} fold-transpose-in-ops={folds}}}")
    });
    Ok(format!("tf-layout-assignment{{force-data-format={format}}},{}", moves.join(",")))
}

/// Item `i` of the result is item `permutation[i]` of `items`, where an item is `width` numbers.
fn permuted(items: &[i64], permutation: &[i64], width: usize) -> Vec<i64> {
    permutation.iter().flat_map(|&axis| &items[axis as usize * width..][..width]).copied().collect()
}

fn inverse(permutation: &[i64]) -> Vec<i64> {
    let mut inverse = vec![0; permutation.len()];
    (0..).zip(permutation).for_each(|(index, &axis)| inverse[axis as usize] = index);
    inverse
}

fn permuted_type(ty: Type, permutation: &[i64]) -> Type {
    ty.shape()
        .filter(|shape| shape.len() == permutation.len())
        .map_or(ty, |shape| ty.with_shape(&permuted(shape, permutation, 1)))
}

/// `constant` holds `permutation`.
fn transpose(
    ed: &mut Editor,
    loc: Loc,
    value: Value,
    constant: Value,
    permutation: &[i64],
) -> Value {
    tf::Transpose
        .at(loc)
        .operands([value, constant])
        .result(permuted_type(value.ty(), permutation))
        .value(ed)
}

/// Gives `result`, whose op now computes it in another layout, back to its users as it was.
fn restore(ed: &mut Editor, result: Value, constant: Value, permutation: &[i64]) {
    let declared = result.ty();
    ed.set_type(result, permuted_type(declared, &inverse(permutation)));
    let restored =
        tf::Transpose.at(result.loc()).operands([result, constant]).result(declared).create(ed);
    ed.replace_uses_if(result, restored.result(0), |operand| operand.user() != restored);
}
