//! The `mhlo` dialect: XLA's own version of `stablehlo`, with folds and a few more ops.

use tfmill_ir::{Attr, Dialect, Editor, Op, Type, sym};

use crate::Family;

shared_ops! { slot 32;
    Acos "acos" unary!();
    Acosh "acosh" unary!();
    Asin "asin" unary!();
    Asinh "asinh" unary!();
    Atanh "atanh" unary!();
    Copy "copy" unary!();
    Cosh "cosh" unary!();
    Erf "erf" unary!();
    Sinh "sinh" unary!();
    TopK "topk" "(operand: tensor) <k: i64, largest?: bool = true> -> (values: tensor, indices: tensor) pure named_results";
}

pub static DIALECT: Dialect = Dialect {
    name: "mhlo",
    slot: SLOT,
    rows: ROWS,
    fallback_folder: Some(crate::fold::fold),
    canonical_rules: &[crate::canonical::RULES],
    materialize_constant: |ed, value, ty, loc| Family::Mhlo.materialize(ed, value, ty, loc),
    ..crate::SHARED
};

/// The encoding with a bound, or `DYNAMIC`, for each dimension.
pub fn type_extensions(bounds: &[i64]) -> Attr {
    crate::attrs::bounds(Family::Mhlo, bounds)
}

/// Makes each splat under `root` the broadcast of a scalar, which is all that an op that
/// broadcasts by itself needs.
pub fn unfold_splats(ed: &mut Editor, root: Op) {
    root.walk_post_order().filter(|op| op.is(Constant)).for_each(|op| _ = unfold_splat(ed, op));
}

fn unfold_splat(ed: &mut Editor, op: Op) -> Option<()> {
    let element = Some(op.ty().element()).filter(|ty| ty.is_int() || ty.is_float())?;
    let tensor = op.result(0).constant_tensor().filter(|all| all.is_splat() && all.len() > 1)?;
    let scalar = Attr::dense(Type::tensor(&[], element), tensor.splat_to(&[])?);
    let scalar = Family::Mhlo.constant(ed.before(op), op.loc(), scalar);
    let broadcast = BroadcastInDim.at(op.loc()).operand(scalar);
    broadcast.attr(sym!("broadcast_dimensions"), Family::Mhlo.dims(&[])).replace(ed, op);
    Some(())
}
