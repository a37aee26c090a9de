//! Dialect conversion: rewriting until every op is legal, and undoing what leads nowhere.
//!
//! A pattern counts only if each op that it makes or changes is legal, or can be made so in turn.
//! Replacements take effect at once, so a pattern sees operands that are already converted. One
//! that changes a type bridges the difference itself, with `builtin.unrealized_conversion_cast`.

use tfmill_ir::{Change, Editor, HashSet, Op, OpKind, Result, Traits};

use crate::{RuleSet, try_fold};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Legality {
    Legal,
    /// Legal, with all that is inside it.
    LegalWithContents,
    Illegal,
    /// Converted if possible. It may stay only if it was there before a partial conversion.
    Unknown,
}

/// Converts what it can under `root`, and fails, changing nothing, if an illegal op is left.
pub fn convert_partially(
    ed: &mut Editor,
    root: Op,
    rules: &RuleSet<'_>,
    target: &dyn Fn(Op) -> Legality,
) -> Result {
    Converter { rules, target, in_progress: Vec::new() }.run(ed, root, false)
}

/// Fails, changing nothing, unless every op under `root` ends up legal.
pub fn convert_fully(
    ed: &mut Editor,
    root: Op,
    rules: &RuleSet<'_>,
    target: &dyn Fn(Op) -> Legality,
) -> Result {
    Converter { rules, target, in_progress: Vec::new() }.run(ed, root, true)
}

struct Converter<'a> {
    rules: &'a RuleSet<'a>,
    target: &'a dyn Fn(Op) -> Legality,
    /// The patterns being applied, so that none feeds on its own output.
    in_progress: Vec<(OpKind, usize)>,
}

impl Converter<'_> {
    fn run(&mut self, ed: &mut Editor, root: Op, is_full: bool) -> Result {
        let (mut ops, mut walk) = (Vec::new(), root.walk());
        while let Some(op) = walk.next() {
            ops.push(op);
            if op.region_count() > 0 && (self.target)(op) == Legality::LegalWithContents {
                walk.skip_regions();
            }
        }
        let (was_listening, checkpoint) = (ed.listen(true), ed.checkpoint());
        let result = ops.into_iter().try_for_each(|op| {
            let is_done = self.legalize(ed, op);
            let why = match is_full {
                _ if is_done => return Ok(()),
                true => "",
                false if (self.target)(op) == Legality::Illegal => {
                    " that was explicitly marked illegal"
                }
                false => return Ok(()),
            };
            Err(op.bare_error(format_args!("failed to legalize operation '{}'{why}", op.name())))
        });
        if result.is_ok() {
            ed.commit(checkpoint)
        } else {
            ed.roll_back(checkpoint)
        }
        ed.listen(was_listening);
        result
    }

    fn legalize(&mut self, ed: &mut Editor, op: Op) -> bool {
        if op.is_erased()
            || matches!((self.target)(op), Legality::Legal | Legality::LegalWithContents)
        {
            return true;
        }
        let fold = |ed: &mut Editor| (!op.has(Traits::CONSTANT) && try_fold(ed, op)).then_some(());
        if self.step(ed, op, usize::MAX, &fold) {
            return true;
        }
        let mut candidates = self.rules.candidates(op.kind()).into_iter().enumerate();
        candidates.any(|(index, candidate)| self.step(ed, op, index, &|ed| candidate.apply(ed, op)))
    }

    /// Applies one rewrite and legalizes what it leaves, or undoes it all.
    fn step(
        &mut self,
        ed: &mut Editor,
        op: Op,
        index: usize,
        rewrite: &dyn Fn(&mut Editor) -> Option<()>,
    ) -> bool {
        if self.in_progress.contains(&(op.kind(), index)) {
            return false;
        }
        let attempt = |ed: &mut Editor| {
            rewrite(ed)?;
            let mut changes = Vec::new();
            ed.drain_changes(&mut changes);
            let mut seen = HashSet::default();
            let inserted = changes.into_iter().filter_map(|change| match change {
                Change::Inserted(op) => Some(op),
                _ => None,
            });
            self.in_progress.push((op.kind(), index));
            let is_legal = inserted.chain([op]).all(|op| !seen.insert(op) || self.legalize(ed, op));
            self.in_progress.pop();
            is_legal.then_some(())
        };
        ed.attempt(attempt).is_some()
    }
}
