//! What ops are: dialects, the rows that describe their ops, and the hooks that rows cannot express.

pub mod constraint;
mod dialect;
mod hooks;
mod info;
mod kind;
mod row;

pub use constraint::{AttrConstraint, TypeConstraint};
pub use dialect::{AttrSite, Dialect, Inlining, Parametric, dialect_named, register};
pub use hooks::{EffectsHook, FoldResult, Folded, Folder, Pattern, Rule, Verifier, rule};
pub use info::{Arity, AttrSpec, OpInfo, Port, RegionSpec, Tag, Traits};
pub use kind::OpKind;
pub use row::split_top_level;
