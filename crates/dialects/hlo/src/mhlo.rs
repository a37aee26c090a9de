//! The `mhlo` dialect: XLA's own version of `stablehlo`, with folds and a few more ops.

use tfmill_ir::{Attr, Dialect};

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
