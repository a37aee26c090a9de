//! Moving, replacing, erasing and annotating ops.

use super::{Change, Editor, Point};
use crate::analysis::symbols;
use crate::store::records::{ERASED, LISTS};
use crate::{Attr, Block, Dict, Loc, Name, Op, SmallVec, Value};

impl Editor {
    pub fn move_op(&mut self, op: Op, to: Point) {
        if to != Point::Before(op) {
            self.unlink(op);
            self.link(op, to);
        }
    }

    pub fn move_before(&mut self, op: Op, anchor: Op) {
        self.move_op(op, Point::Before(anchor));
    }

    pub fn move_after(&mut self, op: Op, anchor: Op) {
        self.move_op(op, Point::after(anchor));
    }

    /// Redirects the uses of each result to the matching value, and erases `op`.
    pub fn replace_op(&mut self, op: Op, values: impl IntoIterator<Item = Value>) {
        let values: SmallVec<[Value; 4]> = values.into_iter().collect();
        debug_assert_eq!(values.len(), op.result_count(), "replacing {op:?}");
        op.results().zip(values).for_each(|(old, new)| self.replace_all_uses(old, new));
        self.erase(op);
    }

    /// Erases `op` and all that it contains. Its results must have no users by the end of the pass.
    pub fn erase(&mut self, op: Op) {
        if op.is_erased() {
            return;
        }
        if op.region_count() > 0 {
            let nested: Vec<Op> = op.walk().skip(1).collect();
            nested.into_iter().rev().for_each(|inner| self.erase_one(inner));
        }
        self.erase_one(op);
    }

    fn erase_one(&mut self, op: Op) {
        op.operand_uses().for_each(|operand| self.unlink_use(operand));
        if self.changes.is_some() {
            for operand in op.operands() {
                if let Some(def) = operand.def().filter(|_| has_at_most_one_user(operand)) {
                    self.notify(Change::LostUser(def));
                }
            }
            self.notify(Change::Erased(op));
        }
        self.write(&op.record().operands.len, 0);
        self.unlink(op);
        self.write(&op.record().block, ERASED);
    }

    pub fn set_attrs(&mut self, op: Op, attrs: Dict) {
        if attrs != op.attrs() {
            self.write(&op.record().attrs, attrs.as_attr().0.get());
            symbols::index(op);
            self.notify(Change::Modified(op));
        }
    }

    pub fn set_attr(&mut self, op: Op, name: Name, value: impl Into<Attr>) {
        self.set_attrs(op, op.attrs().with(name, value));
    }

    /// Gives the value that the attribute had.
    pub fn remove_attr(&mut self, op: Op, name: Name) -> Option<Attr> {
        let old = op.attr(name)?;
        self.set_attrs(op, op.attrs().without(name));
        Some(old)
    }

    pub fn set_loc(&mut self, op: Op, loc: Loc) {
        let [low, high] = &op.record().loc;
        self.write(low, loc.0 as u32);
        self.write(high, (loc.0 >> 32) as u32);
    }

    pub fn set_successor(&mut self, op: Op, index: usize, block: Block) {
        let slot = op.record().successors.id(index).expect("the op has this successor");
        self.write(LISTS.get(slot), block.id());
        self.notify(Change::Modified(op));
    }

    #[inline]
    pub(super) fn link(&mut self, op: Op, point: Point) {
        let Some(block) = point.block() else { return };
        let (prev, next) = match point {
            Point::Before(next) => (next.prev(), Some(next)),
            _ => (block.last(), None),
        };
        let (record, ends) = (op.record(), block.record());
        self.write(&record.block, block.id());
        self.write(&record.prev, prev.map_or(0, Op::id));
        self.write(&record.next, next.map_or(0, Op::id));
        self.write(prev.map_or(&ends.first, |prev| &prev.record().next), op.id());
        self.write(next.map_or(&ends.last, |next| &next.record().prev), op.id());
        record.order.set(if next.is_none() { Op::order_after(prev) } else { 0 });
        symbols::index(op);
        self.notify(Change::Inserted(op));
    }

    /// Leaves the op's own `next` alone, so that a walk standing on it can go on.
    #[inline]
    fn unlink(&mut self, op: Op) {
        let Some(block) = op.block() else { return };
        if self.point == Point::Before(op) {
            self.point = Point::after(op);
        }
        let (prev, next, ends) = (op.prev(), op.next(), block.record());
        self.write(prev.map_or(&ends.first, |prev| &prev.record().next), next.map_or(0, Op::id));
        self.write(next.map_or(&ends.last, |next| &next.record().prev), prev.map_or(0, Op::id));
        self.write(&op.record().block, 0);
        // Its neighbours may be renumbered before it comes back.
        self.on_undo(&op.record().order, 0);
    }
}

fn has_at_most_one_user(value: Value) -> bool {
    let mut users = value.users();
    let first = users.next();
    users.all(|user| Some(user) == first)
}
