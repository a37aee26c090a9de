//! A cache that spares the verifier from checking the same row against the same types again.

use crate::Op;

const MOST_TYPES: usize = 5;
const SLOTS: usize = 1 << 13;

/// All that a row says anything about, but for the contents of regions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Outline([u32; 3 + MOST_TYPES]);

impl Outline {
    /// `None` for an op too large or too rare to be worth remembering.
    #[inline]
    pub fn of(op: Op, parent: Option<Op>) -> Option<Self> {
        let (operands, regions) = (op.operand_count(), op.region_count());
        if operands + op.result_count() > MOST_TYPES || regions > 3 || op.successors().len() > 0 {
            return None;
        }
        let mut words = [0; 3 + MOST_TYPES];
        words[0] = op.kind().id();
        words[1] = op.attrs().as_attr().id();
        words[2] = parent?.kind().id().checked_mul(32)? + (operands * 4 + regions) as u32;
        for (word, value) in words[3..].iter_mut().zip(op.operands()) {
            *word = value.ty().id();
        }
        for (word, value) in words[3 + operands..].iter_mut().zip(op.results()) {
            *word = value.ty().id();
        }
        Some(Self(words))
    }

    #[inline]
    fn slot(&self, slots: usize) -> usize {
        let mix = |hash: u64, &word: &u32| {
            (hash.rotate_left(21) ^ u64::from(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        };
        (self.0.iter().fold(0, mix) >> 40) as usize & (slots - 1)
    }
}

/// Outlines that passed. It starts small, since most functions are, and a new one evicts an old.
#[derive(Default)]
pub(super) struct Passed {
    slots: Vec<Outline>,
    insertions: usize,
}

impl Passed {
    #[inline]
    pub fn contains(&self, outline: &Outline) -> bool {
        !self.slots.is_empty() && self.slots[outline.slot(self.slots.len())] == *outline
    }

    pub fn insert(&mut self, outline: Outline) {
        self.insertions += 1;
        if self.insertions > self.slots.len() && self.slots.len() < SLOTS {
            self.slots = vec![Outline([0; 3 + MOST_TYPES]); (self.slots.len() * 4).max(32)];
        }
        let slot = outline.slot(self.slots.len());
        self.slots[slot] = outline;
    }
}
