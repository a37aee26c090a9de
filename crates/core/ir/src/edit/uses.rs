//! Changing which values ops use.

use super::{Change, Editor};
use crate::store::records::USES;
use crate::store::scope::{Pool, allocate};
use crate::{Op, SmallVec, Type, Use, Value};

impl Editor {
    pub fn set_operand(&mut self, op: Op, index: usize, value: Value) {
        self.set_use(op.operand_use(index), value);
    }

    pub fn set_use(&mut self, operand: Use, value: Value) {
        self.unlink_use(operand);
        self.link_use(operand, value);
        self.notify(Change::Modified(operand.user()));
    }

    /// Replaces all operands; their number may change.
    pub fn set_operands(&mut self, op: Op, values: impl IntoIterator<Item = Value>) {
        let values: SmallVec<[Value; 8]> = values.into_iter().collect();
        let operands = &op.record().operands;
        op.operand_uses().for_each(|operand| self.unlink_use(operand));
        if values.len() > op.operand_count() {
            self.write(&operands.start, allocate(Pool::Uses, values.len()));
        }
        self.write(&operands.len, values.len() as u32);
        self.link_operands(op, &values);
        self.notify(Change::Modified(op));
    }

    /// Takes time in proportion to all operands, so add many with one call.
    pub fn append_operands(&mut self, op: Op, values: impl IntoIterator<Item = Value>) {
        self.set_operands(op, op.operands().chain(values));
    }

    /// Keeps the operands for whose index and value `keep` holds.
    pub fn retain_operands(&mut self, op: Op, mut keep: impl FnMut(usize, Value) -> bool) {
        let kept = op.operands().enumerate().filter(|&(index, value)| keep(index, value));
        self.set_operands(op, kept.map(|(_, value)| value));
    }

    pub fn replace_all_uses(&mut self, old: Value, new: Value) {
        self.replace_uses_if(old, new, |_| true);
    }

    pub fn replace_uses_if(&mut self, old: Value, new: Value, mut wanted: impl FnMut(Use) -> bool) {
        if old != new {
            old.uses()
                .filter(|&operand| wanted(operand))
                .for_each(|operand| self.set_use(operand, new));
        }
    }

    pub fn set_type(&mut self, value: Value, ty: Type) {
        if value.ty() != ty {
            self.write(&value.record().ty, ty.0.get());
            if let Some(op) = value.def() {
                self.notify(Change::Modified(op));
            }
        }
    }

    #[inline]
    pub(super) fn link_operands(&mut self, op: Op, values: &[Value]) {
        for (operand, &value) in op.operand_uses().zip(values) {
            operand.record().user.set(op.id());
            self.link_use(operand, value);
        }
    }

    /// Puts the use at the head of the value's list, as MLIR does: the order shows in output.
    #[inline]
    fn link_use(&mut self, operand: Use, value: Value) {
        let (record, head) = (operand.record(), &value.record().first_use);
        let next = head.get();
        self.write(&record.value, value.id());
        self.write(&record.prev, 0);
        self.write(&record.next, next);
        if next != 0 {
            self.write(&USES.get(next).prev, operand.id());
        }
        self.write(head, operand.id());
    }

    #[inline]
    pub(super) fn unlink_use(&mut self, operand: Use) {
        let record = operand.record();
        let (prev, next) = (record.prev.get(), record.next.get());
        let link =
            if prev == 0 { &operand.value().record().first_use } else { &USES.get(prev).next };
        self.write(link, next);
        if next != 0 {
            self.write(&USES.get(next).prev, prev);
        }
    }
}
