//! Everything known about one kind of op.

use std::ops::Range;

use super::{AttrConstraint, Dialect, EffectsHook, Folder, Rule, TypeConstraint, Verifier};
use crate::{Access, Attr, AttrKind, Dict, Name, Op, OpKind, Values, sym};

bitflags::bitflags! {
    /// Properties that generic code asks about. A row names each in lower case.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u32 {
        /// Nothing is checked or assumed, and no attribute is inherent. Ops without a row are
        /// like this, and so is one whose row only records facts for its dialect.
        const UNREGISTERED = 1 << 0;
        /// Reads and writes nothing. The row word `pure` means this and `speculatable`.
        const NO_EFFECTS = 1 << 1;
        /// Safe to run where the program would not have.
        const SPECULATABLE = 1 << 2;
        /// Has the effects of the ops in its regions, besides its own.
        const RECURSIVE_EFFECTS = 1 << 3;
        const COMMUTATIVE = 1 << 4;
        /// `f(f(x))` folds to `f(x)`, and `f(x, x)` to `x`.
        const IDEMPOTENT = 1 << 5;
        /// `f(f(x))` folds to `x`.
        const INVOLUTION = 1 << 6;
        /// Its one result is its attribute `value`.
        const CONSTANT = 1 << 7;
        const TERMINATOR = 1 << 8;
        /// A terminator that hands its operands to its parent's results or caller.
        const RETURN_LIKE = 1 << 9;
        /// Its regions use no value from outside.
        const ISOLATED = 1 << 10;
        /// Constants inside are not hoisted out of it.
        const KEEPS_CONSTANTS = 1 << 11;
        /// In its regions, uses may come before definitions.
        const GRAPH_REGIONS = 1 << 12;
        const NO_TERMINATOR = 1 << 13;
        const NO_REGION_ARGUMENTS = 1 << 14;
        /// Each region has at most one block.
        const SINGLE_BLOCK = 1 << 15;
        /// Named by its attribute `sym_name`.
        const SYMBOL = 1 << 16;
        const SYMBOL_TABLE = 1 << 17;
        /// Has `function_type`, `arg_attrs` and `res_attrs`, and a body that matches them.
        const FUNCTION = 1 << 18;
        /// Its variadic operand groups have equal sizes.
        const SAME_VARIADIC_OPERANDS = 1 << 19;
        const SAME_VARIADIC_RESULTS = 1 << 20;
        /// Its results print under their names in the row (`%outputs, %control`), not as `%0:2`.
        const NAMED_RESULTS = 1 << 21;
        /// Can be looked up by its `sym_name` like a symbol, but is never dropped as an unused one.
        const NAMED = 1 << 22;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    One,
    Optional,
    Variadic,
}

/// A declared operand or result, which may stand for a group of them.
pub struct Port {
    pub name: &'static str,
    pub arity: Arity,
    pub constraint: TypeConstraint,
}

/// An inherent attribute.
pub struct AttrSpec {
    pub name: Name,
    /// An optional attribute stays absent; a required one with a default is filled in.
    pub is_optional: bool,
    pub default: Option<Attr>,
    pub constraint: AttrConstraint,
}

pub struct RegionSpec {
    pub name: &'static str,
    pub is_variadic: bool,
    pub has_one_block: bool,
}

/// A word of a row that is not a trait, such as `parent(func.func)`.
#[derive(Clone, Copy, Debug)]
pub struct Tag {
    pub name: &'static str,
    /// What is between the parentheses, if anything.
    pub text: &'static str,
}

pub struct OpInfo {
    pub kind: OpKind,
    pub name: Name,
    pub dialect_name: &'static str,
    pub dialect: Option<&'static Dialect>,
    pub traits: Traits,
    pub operands: Vec<Port>,
    pub results: Vec<Port>,
    pub attrs: Vec<AttrSpec>,
    pub regions: Vec<RegionSpec>,
    /// `None` for any number.
    pub successor_count: Option<usize>,
    pub tags: Vec<Tag>,
    /// Each names an operand, a result, or else a resource of the dialect's own.
    pub effects: Vec<(Access, Name)>,
    /// Replaces `effects` and the effect traits.
    pub effects_hook: Option<EffectsHook>,
    /// For a call, the attribute that names the callee: the row says `calls(attribute)`.
    pub callee_attr: Option<Name>,
    /// What its regions must end with: the row says `ends_with(op)`.
    pub terminator: Option<OpKind>,
    pub verifiers: Vec<Verifier>,
    pub region_verifiers: Vec<Verifier>,
    pub symbol_verifiers: Vec<Verifier>,
    pub folders: Vec<Folder>,
    pub canonical_rules: Vec<Rule>,
    pub(super) defaults: Vec<(Name, Attr)>,
}

impl OpInfo {
    pub(super) fn unregistered(kind: OpKind, name: Name) -> Self {
        let dialect_name = name.as_str().split('.').next().unwrap_or_default();
        Self {
            kind,
            name,
            dialect_name,
            dialect: super::dialect_named(dialect_name),
            traits: Traits::UNREGISTERED,
            operands: Vec::new(),
            results: Vec::new(),
            attrs: Vec::new(),
            regions: Vec::new(),
            successor_count: Some(0),
            tags: Vec::new(),
            effects: Vec::new(),
            effects_hook: None,
            callee_attr: None,
            terminator: None,
            verifiers: Vec::new(),
            region_verifiers: Vec::new(),
            symbol_verifiers: Vec::new(),
            folders: Vec::new(),
            canonical_rules: Vec::new(),
            defaults: Vec::new(),
        }
    }

    /// The name without its dialect.
    pub fn short_name(&self) -> &'static str {
        self.name.as_str().get(self.dialect_name.len() + 1..).unwrap_or_default()
    }

    pub fn is_registered(&self) -> bool {
        !self.traits.contains(Traits::UNREGISTERED)
    }

    #[inline]
    pub fn attr_spec(&self, name: Name) -> Option<&AttrSpec> {
        self.attrs.iter().find(|spec| spec.name == name)
    }

    /// Whether the attribute prints in `<{...}>`.
    #[inline]
    pub fn is_inherent(&self, name: Name) -> bool {
        self.is_registered() && self.attr_spec(name).is_some()
    }

    /// The text of the first tag called `name`.
    pub fn tag(&self, name: &str) -> Option<&'static str> {
        self.tags.iter().find(|tag| tag.name == name).map(|tag| tag.text)
    }

    pub fn has_tag(&self, name: &str) -> bool {
        self.tag(name).is_some()
    }

    /// `attrs`, plus the default of each required attribute that it lacks.
    #[inline]
    pub fn with_defaults(&self, attrs: Dict) -> Dict {
        if self.defaults.iter().all(|&(name, _)| attrs.contains(name)) {
            return attrs;
        }
        Dict::new(self.defaults.iter().copied().chain(attrs.iter()))
    }
}

/// Operands and results by their place or name in the row.
impl Op {
    /// The operands that the row's operand number `port` stands for.
    pub fn operand_group(self, port: usize) -> Values {
        self.operands().slice(self.operand_range(port))
    }

    pub fn operand_range(self, port: usize) -> Range<usize> {
        let sizes = || self.attr(sym!("operandSegmentSizes"));
        group_range(&self.info().operands, port, self.operand_count(), sizes)
    }

    pub fn result_group(self, port: usize) -> Values {
        let sizes = || self.attr(sym!("resultSegmentSizes"));
        self.results().slice(group_range(&self.info().results, port, self.result_count(), sizes))
    }

    /// The operands, or else the results, that the row calls `name`.
    pub fn values_named(self, name: &str) -> Option<Values> {
        let position = |ports: &[Port]| ports.iter().position(|port| port.name == name);
        let operands = position(&self.info().operands).map(|port| self.operand_group(port));
        operands.or_else(|| position(&self.info().results).map(|port| self.result_group(port)))
    }
}

fn group_range(
    ports: &[Port],
    port: usize,
    count: usize,
    segment_sizes: impl FnOnce() -> Option<Attr>,
) -> Range<usize> {
    let variable = |ports: &[Port]| ports.iter().filter(|port| port.arity != Arity::One).count();
    let groups = variable(ports);
    if groups == 0 {
        return port..port + 1;
    }
    if let Some(AttrKind::DenseArray { values, .. }) = segment_sizes().map(Attr::kind) {
        let start = values.iter().take(port).sum::<i64>() as usize;
        return start..start.saturating_add(values.get(port).map_or(0, |&size| size as usize));
    }
    let size = count.saturating_sub(ports.len() - groups) / groups;
    let earlier = variable(&ports[..port]);
    let start = port - earlier + earlier * size;
    start..start + if ports[port].arity == Arity::One { 1 } else { size }
}
