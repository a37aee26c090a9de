//! The IR. It knows no dialect but `builtin`.
//!
//! **Handles read, the editor writes.** [`Op`], [`Value`], [`Block`], [`Type`], [`Attr`] and the
//! rest are `Copy` ids into process-wide tables, so `op.operand(0).ty()` needs no context and
//! editing during a walk is legal. Every change goes through an [`Editor`].
//!
//! Ids depend on thread scheduling. Handles therefore have no order, and a hash map keyed by them
//! must never be iterated to produce output.

mod analysis;
mod attr;
pub mod builtin;
mod diagnostic;
mod edit;
mod float_kind;
mod graph;
mod location;
mod name;
pub mod parallel;
pub mod schema;
mod store;
pub mod text;
mod types;

pub use analysis::dominance::Dominance;
pub use analysis::effects::{Access, Effect, Effects, Target};
pub use analysis::symbols::Visibility;
pub use analysis::verify::{verify, verify_with_warnings};
pub use attr::{Attr, AttrKind, Dict, Elements, NamedAttr};
pub use diagnostic::{Diagnostic, Result, Severity};
pub use edit::{Change, Checkpoint, Editor, Mapping, NewOp, Point};
pub use float_kind::FloatKind;
pub use graph::{Block, Op, Region, Use, Uses, Value, Values, Walk};
pub use location::{Loc, LocKind};
pub use name::Name;
pub use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};
pub use schema::{
    Dialect, FoldResult, Folded, Folder, OpInfo, OpKind, Parametric, Rule, Traits, Verifier, rule,
};
pub use smallvec::{SmallVec, smallvec};
pub use store::scope::{Arena, release_unused_tensors};
pub use tfmill_tensor::{DType, Tensor};
pub use types::{DYNAMIC, Sign, Type, TypeKind, shapes_compatible};

/// How deeply regions, types, attributes and locations may nest. Code may recurse this far.
pub const MAX_NESTING: usize = 1000;
