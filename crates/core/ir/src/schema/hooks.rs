//! The kinds of function that a dialect attaches to its ops.

use crate::{Attr, Editor, Effects, Op, OpKind, Result, SmallVec, Value, smallvec};

/// Runs after the op's row has been checked, so it may rely on counts, types and attributes.
/// It may give a warning in place of an error, which does not fail the check.
pub type Verifier = fn(Op) -> Result;

/// The op's effects, or `None` if they are unknown.
pub type EffectsHook = fn(Op) -> Option<Effects>;

/// Simplifies an op without making new ones. It may edit only the op itself.
pub type Folder = fn(&mut Editor, Op) -> Option<Folded>;

/// Rewrites an op, with the insertion point just before it. It gives `None` if it does not apply,
/// and must then have changed nothing; [`Editor::attempt`] helps where that is awkward.
pub type Pattern = fn(&mut Editor, Op) -> Option<()>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldResult {
    Value(Value),
    Constant(Attr),
}

#[derive(Clone, Debug)]
pub enum Folded {
    /// The op was changed and stays.
    InPlace,
    /// One replacement for each result.
    Results(SmallVec<[FoldResult; 2]>),
}

impl Folded {
    pub fn all<T: Into<FoldResult>>(results: impl IntoIterator<Item = T>) -> Self {
        Self::Results(results.into_iter().map(Into::into).collect())
    }
}

impl From<Value> for FoldResult {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Attr> for FoldResult {
    fn from(attr: Attr) -> Self {
        Self::Constant(attr)
    }
}

impl<T: Into<FoldResult>> From<T> for Folded {
    fn from(result: T) -> Self {
        Self::Results(smallvec![result.into()])
    }
}

/// A pattern, and the op that it starts from.
#[derive(Clone, Copy)]
pub struct Rule {
    /// `None` for any op.
    pub root: Option<OpKind>,
    /// Higher goes first; ties go in the order listed.
    pub benefit: u16,
    pub apply: Pattern,
}

pub const fn rule(root: OpKind, apply: Pattern) -> Rule {
    Rule { root: Some(root), benefit: 1, apply }
}

impl Rule {
    pub const fn for_any_op(apply: Pattern) -> Self {
        Self { root: None, benefit: 1, apply }
    }

    #[must_use]
    pub const fn benefit(self, benefit: u16) -> Self {
        Self { benefit, ..self }
    }
}
