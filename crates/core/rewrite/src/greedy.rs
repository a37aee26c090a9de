//! The greedy driver: erases, folds and rewrites until nothing changes.
//!
//! The order of its steps shows in the output, so it is MLIR's. Each round hoists constants and
//! fills a stack of ops. An op that a rewrite touches goes back on the stack, with its parents.

use std::cell::Cell;

use tfmill_ir::{Change, Editor, HashMap, HashSet, Op, OpKind, Region, Traits};

use crate::rules::Candidate;
use crate::{ConstantPool, RuleSet, simplify_regions, try_fold};

#[derive(Clone, Copy)]
pub struct Greedy {
    pub top_down: bool,
    pub max_rounds: usize,
    pub fold: bool,
    pub hoist_constants: bool,
    pub simplify_regions: bool,
}

impl Greedy {
    /// What upstream's passes use, unless they say otherwise.
    pub const BOTTOM_UP: Self = Self {
        top_down: false,
        max_rounds: 10,
        fold: true,
        hoist_constants: true,
        simplify_regions: true,
    };
    /// What `-canonicalize` uses.
    pub const TOP_DOWN: Self = Self { top_down: true, ..Self::BOTTOM_UP };
}

/// Rewrites what is inside `root`. Says whether it came to rest within the allowed rounds.
pub fn apply_greedily(ed: &mut Editor, root: Op, rules: &RuleSet<'_>, config: Greedy) -> bool {
    Driver::with(ed, rules, config, |driver| {
        root.regions().filter(|&region| !driver.region(region)).count() == 0
    })
}

/// Rewrites `ops`, and the ops that doing so makes, and no others. Says whether anything changed.
pub fn apply_to_ops(ed: &mut Editor, ops: &[Op], rules: &RuleSet<'_>) -> bool {
    Driver::with(ed, rules, Greedy::BOTTOM_UP, |driver| {
        driver.allowed = Some(ops.iter().copied().collect());
        ops.iter().for_each(|&op| driver.push(op));
        driver.drain_stack()
    })
}

thread_local! {
    /// Indexed by op id. All clear between runs, and kept so that a run costs nothing per other op.
    static SPARE_MARKS: Cell<Vec<bool>> = const { Cell::new(Vec::new()) };
}

struct Driver<'a> {
    ed: &'a mut Editor,
    rules: &'a RuleSet<'a>,
    config: Greedy,
    scope: Option<Region>,
    allowed: Option<HashSet<Op>>,
    stack: Vec<Op>,
    is_stacked: Vec<bool>,
    changes: Vec<Change>,
    candidates: HashMap<OpKind, Vec<Candidate<'a>>>,
}

impl<'a> Driver<'a> {
    fn with(
        ed: &'a mut Editor,
        rules: &'a RuleSet<'a>,
        config: Greedy,
        run: impl FnOnce(&mut Self) -> bool,
    ) -> bool {
        let was_listening = ed.listen(true);
        let mut driver = Self {
            ed,
            rules,
            config,
            scope: None,
            allowed: None,
            stack: Vec::new(),
            is_stacked: SPARE_MARKS.take(),
            changes: Vec::new(),
            candidates: HashMap::default(),
        };
        let result = run(&mut driver);
        SPARE_MARKS.set(driver.is_stacked);
        driver.ed.listen(was_listening);
        result
    }

    fn region(&mut self, region: Region) -> bool {
        self.scope = Some(region);
        let mut constants = ConstantPool::default();
        (0..self.config.max_rounds).any(|_| {
            constants.clear();
            if self.config.top_down {
                region.walk().for_each(|op| self.enlist(op, &mut constants));
                self.stack.reverse();
            } else {
                region.walk_post_order().for_each(|op| self.enlist(op, &mut constants));
            }
            let mut changed = self.drain_stack();
            if self.config.simplify_regions {
                changed |= self.ed.quietly(|ed| simplify_regions(ed, region));
            }
            !changed
        })
    }

    #[inline]
    fn enlist(&mut self, op: Op, constants: &mut ConstantPool) {
        if self.config.hoist_constants && op.has(Traits::CONSTANT) && !constants.adopt(self.ed, op)
        {
            self.hear_changes();
        } else {
            self.push_with_parents(op);
        }
    }

    fn drain_stack(&mut self) -> bool {
        let mut changed = false;
        while let Some(op) = self.stack.pop() {
            self.is_stacked[op.id() as usize] = false;
            if !op.is_erased() && self.simplify(op) {
                changed = true;
                self.hear_changes();
            }
        }
        changed
    }

    #[inline]
    fn simplify(&mut self, op: Op) -> bool {
        if op.is_trivially_dead() {
            self.ed.erase(op);
            return true;
        }
        if self.config.fold && try_fold(self.ed, op) {
            return true;
        }
        let candidates =
            self.candidates.entry(op.kind()).or_insert_with(|| self.rules.candidates(op.kind()));
        candidates.iter().any(|candidate| candidate.apply(self.ed, op).is_some())
    }

    fn hear_changes(&mut self) {
        let mut changes = std::mem::take(&mut self.changes);
        self.ed.drain_changes(&mut changes);
        for change in changes.drain(..) {
            if let (Change::Inserted(op), Some(allowed)) = (change, &mut self.allowed) {
                allowed.insert(op);
            }
            if let Change::Inserted(op) | Change::Modified(op) | Change::LostUser(op) = change {
                self.push_with_parents(op);
            }
        }
        self.changes = changes;
    }

    #[inline]
    fn push_with_parents(&mut self, op: Op) {
        if let Some(allowed) = &self.allowed {
            return if allowed.contains(&op) {
                self.push(op)
            };
        }
        match op.ancestors().position(|op| op.parent_region() == self.scope) {
            Some(0) => self.push(op),
            Some(depth) => op.ancestors().take(depth + 1).for_each(|op| self.push(op)),
            None => {}
        }
    }

    #[inline]
    fn push(&mut self, op: Op) {
        let index = op.id() as usize;
        if index >= self.is_stacked.len() {
            self.is_stacked.resize(index + 4096, false);
        }
        if !std::mem::replace(&mut self.is_stacked[index], true) {
            self.stack.push(op);
        }
    }
}
