//! Constant-time order of ops within a block.
//!
//! Ops carry increasing numbers with gaps. An inserted op has none until it is asked about; it
//! then takes one from the gap, or a window around it is spread out until there is room.

use crate::Op;

/// The gap left after an op appended to a block.
const STRIDE: u32 = 64;

impl Op {
    /// Whether this op comes before `other`, which must be in the same block.
    #[inline]
    pub fn is_before(self, other: Op) -> bool {
        debug_assert_eq!(self.block(), other.block());
        // Numbering one op can renumber the other, so read only after both have numbers.
        for op in [self, other] {
            if op.order() == 0 {
                op.number_window();
            }
        }
        self.order() < other.order()
    }

    #[inline]
    fn order(self) -> u32 {
        self.record().order.get()
    }

    /// The number for an op appended after `prev`, or 0 to leave it for later.
    #[inline]
    pub(crate) fn order_after(prev: Option<Op>) -> u32 {
        match prev.map(Op::order) {
            None => STRIDE,
            Some(0) => 0,
            Some(order) => order.checked_add(STRIDE).unwrap_or(0),
        }
    }

    #[cold]
    fn number_window(self) {
        let (mut first, mut last, mut count) = (self, self, 1u64);
        let mut reach = 0;
        loop {
            let mut steps = 0;
            while let Some(prev) = first.prev().filter(|prev| steps < reach || prev.order() == 0) {
                (first, steps) = (prev, steps + 1);
            }
            count += std::mem::take(&mut steps);
            while let Some(next) = last.next().filter(|next| steps < reach || next.order() == 0) {
                (last, steps) = (next, steps + 1);
            }
            count += steps;

            let low = first.prev().map_or(0, Op::order);
            let high = last.next().map_or(u32::MAX, Op::order);
            let gap = u64::from(high - low) / (count + 1);
            // Wider windows must end up sparser, which keeps the amortised cost logarithmic.
            let is_whole_block = first.prev().is_none() && last.next().is_none();
            if gap > u64::from(count.ilog2()).pow(2) || is_whole_block {
                let window = std::iter::successors(Some(first), |op| op.next());
                for (position, op) in (1..=count).zip(window) {
                    op.record().order.set(low + (position * gap) as u32);
                }
                return;
            }
            reach = count;
        }
    }
}
