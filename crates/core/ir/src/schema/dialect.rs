//! Dialects, and the process-wide list of those that are registered.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use super::{AttrConstraint, Folder, OpInfo, OpKind, Rule, TypeConstraint, Verifier};
use crate::text::Writer;
use crate::{Attr, Editor, HashMap, Loc, Name, Op, Region, Result, Type, Value};

pub(super) const SLOTS: usize = 64;

/// A family of ops. Write one as a static that ends in `..Dialect::DEFAULT`.
///
/// Hooks come as lists of tables, so that each file of a dialect can keep a table of its own.
/// Several hooks for one op run in the order listed.
pub struct Dialect {
    pub name: &'static str,
    /// `SLOT` and `ROWS` come from [`crate::ops`].
    pub slot: u8,
    pub rows: &'static [(&'static str, &'static str)],
    /// Whether ops without a row are legal.
    pub allows_unknown_ops: bool,
    /// Constraint names of the dialect's own, tried before the standard ones.
    pub type_constraint: fn(&str) -> Option<TypeConstraint>,
    pub attr_constraint: fn(&str) -> Option<AttrConstraint>,
    /// Runs once per op kind, after its row is read and before the tables below are applied. It
    /// turns the dialect's own tags into hooks.
    pub configure: fn(&mut OpInfo),
    /// Run before the op's regions are verified.
    pub verifiers: &'static [&'static [(OpKind, Verifier)]],
    /// Run after the op's regions are verified.
    pub region_verifiers: &'static [&'static [(OpKind, Verifier)]],
    /// Run once all else is verified, so they may look up symbols and trust what they find.
    pub symbol_verifiers: &'static [&'static [(OpKind, Verifier)]],
    /// Checks an attribute whose name starts with this dialect's, on any op.
    pub verify_attr: Option<AttrVerifier>,
    pub folders: &'static [&'static [(OpKind, Folder)]],
    /// Tried on any op of the dialect that no other folder handled.
    pub fallback_folder: Option<Folder>,
    /// The patterns of `-canonicalize`.
    pub canonical_rules: &'static [&'static [Rule]],
    /// Makes the constant op for a folded result, at the insertion point.
    pub materialize_constant: fn(&mut Editor, Attr, Type, Loc) -> Option<Op>,
    /// `None` keeps the dialect's ops from ever being inlined.
    pub inlining: Option<Inlining>,
}

pub type AttrVerifier = fn(Op, AttrSite, Name, Attr) -> Result;

/// Where on an op an attribute sits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttrSite {
    Op,
    Argument(usize),
    Result(usize),
}

/// A dialect's answers to the inliner.
pub struct Inlining {
    /// May this call of ours be replaced by the body of the callee?
    pub allows_call: fn(call: Op, callee: Op) -> bool,
    /// May `source` be inlined into `target`, a region of one of our ops?
    pub allows_region: fn(target: Region, source: Region) -> bool,
    /// May this op of ours be inlined? `is_copied` is false if its function is then discarded.
    pub allows_op: fn(op: Op, is_copied: bool) -> bool,
    /// Bridges a difference in type between one of our calls and its callee.
    pub cast: fn(&mut Editor, Value, Type, Loc) -> Option<Value>,
    /// Told of each inlined op that replaces one of our calls.
    pub on_inlined: Option<fn(&mut Editor, call: Op, inlined: Op)>,
}

impl Inlining {
    pub const ALWAYS: Self = Self {
        allows_call: |_, _| true,
        allows_region: |_, _| true,
        allows_op: |_, _| true,
        cast: |_, _, _, _| None,
        on_inlined: None,
    };
}

impl Dialect {
    pub const DEFAULT: Self = Self {
        name: "",
        slot: 0,
        rows: &[],
        allows_unknown_ops: false,
        type_constraint: |_| None,
        attr_constraint: |_| None,
        configure: |_| {},
        verifiers: &[],
        region_verifiers: &[],
        symbol_verifiers: &[],
        verify_attr: None,
        folders: &[],
        fallback_folder: None,
        canonical_rules: &[],
        materialize_constant: |_, _, _, _| None,
        inlining: None,
    };

    pub fn kinds(&self) -> impl Iterator<Item = OpKind> {
        (0..self.rows.len() as u32).map(|row| OpKind::of_row(self.slot, row))
    }
}

struct Registered {
    dialect: &'static Dialect,
    rows_by_name: OnceLock<HashMap<&'static str, OpKind>>,
}

static REGISTERED: [OnceLock<Registered>; SLOTS] = [const { OnceLock::new() }; SLOTS];

/// Makes a dialect known. It must happen before any of its ops is named; doing it again is harmless.
pub fn register(dialect: &'static Dialect) {
    for dialect in [&crate::builtin::DIALECT, dialect] {
        let entry = REGISTERED[dialect.slot as usize]
            .get_or_init(|| Registered { dialect, rows_by_name: OnceLock::new() });
        assert_eq!(entry.dialect.name, dialect.name, "two dialects share slot {}", dialect.slot);
    }
}

fn entry_named(name: &str) -> Option<&'static Registered> {
    REGISTERED.iter().filter_map(OnceLock::get).find(|entry| entry.dialect.name == name)
}

pub fn dialect_named(name: &str) -> Option<&'static Dialect> {
    entry_named(name).map(|entry| entry.dialect)
}

pub(super) fn in_slot(slot: usize) -> Option<&'static Dialect> {
    register(&crate::builtin::DIALECT);
    Some(REGISTERED.get(slot)?.get()?.dialect)
}

pub(super) fn find_row(dialect: &str, short_name: &str) -> Option<OpKind> {
    let Registered { dialect, rows_by_name } = entry_named(dialect)?;
    let index = || dialect.rows.iter().map(|&(name, _)| name).zip(dialect.kinds()).collect();
    rows_by_name.get_or_init(index).get(short_name).copied()
}

/// A type or attribute that a dialect defines. Each is a static, and is compared by address.
pub struct Parametric {
    pub dialect: &'static str,
    pub mnemonic: &'static str,
    /// Prints what follows the mnemonic, such as `<1x2>`.
    pub print: fn(&mut Writer<'_>, &[Attr]),
    /// For an attribute: its first parameter is its type, which prints after a colon.
    pub is_typed: bool,
}

impl Parametric {
    /// One that prints as its mnemonic alone.
    pub const fn simple(dialect: &'static str, mnemonic: &'static str) -> Self {
        Self::new(dialect, mnemonic, |_, _| {})
    }

    pub const fn new(
        dialect: &'static str,
        mnemonic: &'static str,
        print: fn(&mut Writer<'_>, &[Attr]),
    ) -> Self {
        Self { dialect, mnemonic, print, is_typed: false }
    }
}

impl PartialEq for Parametric {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Parametric {}

impl Hash for Parametric {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl fmt::Debug for Parametric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.dialect, self.mnemonic)
    }
}
