//! The names that nearly every pass here needs.

pub use tfmill_dialect_standard::Function;
pub use tfmill_dialect_tensorflow::device::attrs::{self, device_of};
pub use tfmill_dialect_tensorflow::device::regions::{
    check_results, enclose, enclose_returning, returned, used_values,
};
pub use tfmill_dialect_tensorflow::{device, executor, tf, types};
pub use tfmill_ir::{
    Attr, Block, Diagnostic, Editor, HashMap, HashSet, Loc, Mapping, Name, Op, OpKind, Point,
    Result, Traits, Type, Use, Value, ensure, sym,
};
pub use tfmill_rewrite::{Pass, PassContext, PassOption};

pub use crate::support::holders::{self, launch};
pub use crate::support::ops::{all_of, distinct, ops_of_kind, try_each};
