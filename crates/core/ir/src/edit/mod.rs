//! The [`Editor`], through which every change to the IR goes.

mod blocks;
mod build;
mod clone;
mod ops;
mod uses;

pub use build::NewOp;
pub use clone::Mapping;

use crate::store::records::Cell;
use crate::{Block, Diagnostic, Op, Value};

/// Where new ops go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Default)]
pub enum Point {
    /// Nowhere: ops are made detached.
    #[default]
    Detached,
    Before(Op),
    End(Block),
}

impl Point {
    /// Ops inserted here follow `op`, in the order of their insertion.
    pub fn after(op: Op) -> Self {
        match (op.next(), op.block()) {
            (Some(next), _) => Self::Before(next),
            (None, Some(block)) => Self::End(block),
            (None, None) => Self::Detached,
        }
    }

    pub fn start(block: Block) -> Self {
        block.first().map_or(Self::End(block), Self::Before)
    }

    /// The first place where `value` is available.
    pub fn after_value(value: Value) -> Self {
        match value.def() {
            Some(op) => Self::after(op),
            None => value.block().map_or(Self::Detached, Self::start),
        }
    }

    pub fn block(self) -> Option<Block> {
        match self {
            Self::Detached => None,
            Self::Before(op) => op.block(),
            Self::End(block) => Some(block),
        }
    }
}

/// What a rewrite driver hears about, while it is listening.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// Created, or moved.
    Inserted(Op),
    /// Its operands, attributes or result types changed.
    Modified(Op),
    /// It lost a user, and has at most one left.
    LostUser(Op),
    Erased(Op),
}

/// A state of the IR to return to. See [`Editor::checkpoint`].
#[must_use]
pub struct Checkpoint {
    writes: usize,
    changes: usize,
    edit_count: u64,
    point: Point,
    is_outermost: bool,
}

/// Changes the IR, and collects the diagnostics of the pass that holds it.
///
/// An editor is cheap to make and belongs to one thread. Threads may edit different functions of
/// one module at once, provided none reads what another writes.
#[derive(Default)]
pub struct Editor {
    point: Point,
    changes: Option<Vec<Change>>,
    journal: Option<Vec<(&'static Cell, u32)>>,
    diagnostics: Vec<Diagnostic>,
    writes: u64,
}

impl Editor {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn point(&self) -> Point {
        self.point
    }

    /// Sets the insertion point. If the op at the point is erased or moved, the point stays put.
    #[inline]
    pub fn at(&mut self, point: Point) -> &mut Self {
        self.point = point;
        self
    }

    #[inline]
    pub fn before(&mut self, op: Op) -> &mut Self {
        self.at(Point::Before(op))
    }

    pub fn after(&mut self, op: Op) -> &mut Self {
        self.at(Point::after(op))
    }

    pub fn at_start(&mut self, block: Block) -> &mut Self {
        self.at(Point::start(block))
    }

    pub fn at_end(&mut self, block: Block) -> &mut Self {
        self.at(Point::End(block))
    }

    /// Runs `work` at another insertion point, then returns to this one.
    pub fn with_point<R>(&mut self, point: Point, work: impl FnOnce(&mut Self) -> R) -> R {
        let saved = std::mem::replace(&mut self.point, point);
        let result = work(self);
        self.point = saved;
        result
    }

    /// Reports a diagnostic without failing. A pass fails by returning an error.
    pub fn emit(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.diagnostics)
    }

    /// Grows with every edit, so two readings tell whether anything was written in between.
    pub fn edit_count(&self) -> u64 {
        self.writes
    }

    /// Starts or stops recording [`Change`]s, and says whether it was recording.
    pub fn listen(&mut self, on: bool) -> bool {
        let was_on = self.changes.is_some();
        if on != was_on {
            self.changes = on.then(Vec::new);
        }
        was_on
    }

    /// Runs `work` without recording its changes.
    pub fn quietly<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let changes = self.changes.take();
        let result = work(self);
        self.changes = changes;
        result
    }

    /// Takes over the diagnostics and edit count of an editor that worked on this one's behalf.
    pub fn absorb(&mut self, mut worker: Editor) {
        self.diagnostics.append(&mut worker.diagnostics);
        self.writes += worker.writes;
    }

    /// Moves the changes recorded so far to the end of `into`.
    #[inline]
    pub fn drain_changes(&mut self, into: &mut Vec<Change>) {
        if let Some(changes) = &mut self.changes {
            into.append(changes);
        }
    }

    /// Asks the listening driver to look at `op` again.
    #[inline]
    pub fn touch(&mut self, op: Op) {
        self.notify(Change::Modified(op));
    }

    /// Starts recording edits so that they can be undone. Checkpoints nest; each must be given to
    /// [`Editor::commit`] or [`Editor::roll_back`], innermost first.
    pub fn checkpoint(&mut self) -> Checkpoint {
        let is_outermost = self.journal.is_none();
        Checkpoint {
            writes: self.journal.get_or_insert_default().len(),
            changes: self.changes.as_ref().map_or(0, Vec::len),
            edit_count: self.writes,
            point: self.point,
            is_outermost,
        }
    }

    pub fn commit(&mut self, checkpoint: Checkpoint) {
        if checkpoint.is_outermost {
            self.journal = None;
        }
    }

    /// Undoes every edit since `checkpoint`, use-list order included.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        if let Some(journal) = &mut self.journal {
            journal.drain(checkpoint.writes..).rev().for_each(|(cell, old)| cell.set(old));
        }
        if let Some(changes) = &mut self.changes {
            changes.truncate(checkpoint.changes);
        }
        self.point = checkpoint.point;
        self.writes = checkpoint.edit_count;
        self.commit(checkpoint);
    }

    /// Runs `work`, and undoes its edits if it gives `None`.
    pub fn attempt<R>(&mut self, work: impl FnOnce(&mut Self) -> Option<R>) -> Option<R> {
        let checkpoint = self.checkpoint();
        let result = work(self);
        if result.is_some() {
            self.commit(checkpoint)
        } else {
            self.roll_back(checkpoint)
        }
        result
    }

    #[inline(always)]
    fn write(&mut self, cell: &'static Cell, value: u32) {
        self.on_undo(cell, cell.get());
        self.writes += 1;
        cell.set(value);
    }

    #[inline(always)]
    fn on_undo(&mut self, cell: &'static Cell, value: u32) {
        if let Some(journal) = &mut self.journal {
            journal.push((cell, value));
        }
    }

    #[inline(always)]
    fn notify(&mut self, change: Change) {
        if let Some(changes) = &mut self.changes {
            changes.push(change);
        }
    }
}
