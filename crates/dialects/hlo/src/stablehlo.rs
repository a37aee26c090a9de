//! The `stablehlo` dialect, which is portable between compilers.

use tfmill_ir::Dialect;

use crate::Family;

shared_ops! { slot 33; }

pub static DIALECT: Dialect = Dialect {
    name: "stablehlo",
    slot: SLOT,
    rows: ROWS,
    materialize_constant: |ed, value, ty, loc| Family::Stable.materialize(ed, value, ty, loc),
    ..crate::SHARED
};
