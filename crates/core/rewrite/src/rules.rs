//! Sets of patterns, indexed by the op that they start from.

use std::cmp::Reverse;

use tfmill_ir::{Editor, HashMap, Op, OpKind, Rule};

type Apply<'a> = dyn Fn(&mut Editor, Op) -> Option<()> + Sync + 'a;

pub(crate) struct Entry<'a> {
    benefit: u16,
    pub apply: Box<Apply<'a>>,
}

/// Patterns are tried by falling benefit. Ties go to the ops' canonical forms, then to the patterns
/// for that op in the order added, then to those for any op.
#[derive(Default)]
pub struct RuleSet<'a> {
    by_root: HashMap<OpKind, Vec<Entry<'a>>>,
    for_any_op: Vec<Entry<'a>>,
    canonical: Option<fn(OpKind) -> bool>,
}

#[derive(Clone, Copy)]
pub(crate) enum Candidate<'s> {
    Canonical(&'static Rule),
    Added(&'s Entry<'s>),
}

impl Candidate<'_> {
    #[inline]
    pub fn apply(self, ed: &mut Editor, op: Op) -> Option<()> {
        let edits = ed.before(op).edit_count();
        let result = match self {
            Self::Canonical(rule) => (rule.apply)(ed, op),
            Self::Added(entry) => (entry.apply)(ed, op),
        };
        debug_assert!(
            result.is_some() || ed.edit_count() == edits,
            "a pattern for {op:?} edited, then gave up"
        );
        result
    }

    fn benefit(self) -> u16 {
        match self {
            Self::Canonical(rule) => rule.benefit,
            Self::Added(entry) => entry.benefit,
        }
    }
}

impl<'a> RuleSet<'a> {
    pub fn new() -> Self {
        Self::default()
    }

    /// The canonical forms of every op.
    pub fn canonical() -> Self {
        Self::new().with_canonical(|_| true)
    }

    /// Adds the canonical forms of the ops for which `wanted` holds.
    #[must_use]
    pub fn with_canonical(self, wanted: fn(OpKind) -> bool) -> Self {
        Self { canonical: Some(wanted), ..self }
    }

    #[must_use]
    pub fn with(self, rules: &[Rule]) -> Self {
        rules.iter().fold(self, |set, rule| set.with_closure(rule.root, rule.benefit, rule.apply))
    }

    /// Adds a pattern that needs more than the op, such as a pass option or a table row.
    #[must_use]
    pub fn with_closure(
        mut self,
        root: impl Into<Option<OpKind>>,
        benefit: u16,
        apply: impl Fn(&mut Editor, Op) -> Option<()> + Sync + 'a,
    ) -> Self {
        let entries =
            root.into().map_or(&mut self.for_any_op, |root| self.by_root.entry(root).or_default());
        entries.push(Entry { benefit, apply: Box::new(apply) });
        self
    }

    /// Drops the patterns that were added for these ops.
    #[must_use]
    pub fn without(mut self, roots: &[OpKind]) -> Self {
        self.by_root.retain(|root, _| !roots.contains(root));
        self
    }

    /// The patterns to try on a kind of op, in order.
    pub(crate) fn candidates(&self, kind: OpKind) -> Vec<Candidate<'_>> {
        let has_canonical = self.canonical.is_some_and(|wanted| wanted(kind));
        let canonical =
            kind.info().canonical_rules.iter().filter(|_| has_canonical).map(Candidate::Canonical);
        let added = self.by_root.get(&kind).into_iter().flatten().chain(&self.for_any_op);
        let mut all: Vec<_> = canonical.chain(added.map(Candidate::Added)).collect();
        all.sort_by_key(|candidate| Reverse(candidate.benefit()));
        all
    }
}
