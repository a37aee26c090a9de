//! Blocks and regions.

use std::fmt;
use std::iter::successors;

use crate::store::records::{ARGUMENT_WIDTH, LISTS};
use crate::{HashSet, Loc, Op, Traits, Value, Values};

handle! {
    /// A list of ops, with arguments.
    Block, BlockRecord, BLOCKS
}

handle! {
    /// A list of blocks that belongs to an op.
    Region, RegionRecord, REGIONS
}

impl Block {
    #[inline]
    pub fn region(self) -> Option<Region> {
        Region::from_link(self.record().region.get())
    }

    #[inline]
    pub fn parent(self) -> Option<Op> {
        self.region()?.parent()
    }

    pub fn arguments(self) -> Values {
        let arguments = &self.record().arguments;
        Values::arguments(arguments.start.get(), arguments.len.get())
    }

    pub fn argument_count(self) -> usize {
        self.record().arguments.len.get() as usize
    }

    pub fn argument(self, index: usize) -> Value {
        self.arguments().get(index).expect("the block has this argument")
    }

    pub(crate) fn argument_loc(self, index: usize) -> Loc {
        let entry = self.record().arguments.start.get() + index as u32 * ARGUMENT_WIDTH;
        Loc(u64::from(LISTS.get(entry + 2).get()) << 32 | u64::from(LISTS.get(entry + 1).get()))
    }

    #[inline]
    pub fn first(self) -> Option<Op> {
        Op::from_link(self.record().first.get())
    }

    #[inline]
    pub fn last(self) -> Option<Op> {
        Op::from_link(self.record().last.get())
    }

    /// The last op, if it may be a terminator.
    pub fn terminator(self) -> Option<Op> {
        self.last().filter(|op| op.has(Traits::TERMINATOR | Traits::UNREGISTERED))
    }

    /// The op just returned may be erased or moved while iterating, and ops inserted right after
    /// it are not visited. To erase or move later ops too, collect first.
    #[inline]
    pub fn ops(self) -> impl Iterator<Item = Op> + Clone {
        successors(self.first(), |op| op.next())
    }

    pub fn ops_reversed(self) -> impl Iterator<Item = Op> + Clone {
        successors(self.last(), |op| op.prev())
    }

    /// Every op but the terminator.
    pub fn body_ops(self) -> impl Iterator<Item = Op> + Clone {
        self.ops().filter(|op| op.next().is_some() || !op.has(Traits::TERMINATOR))
    }

    pub fn next(self) -> Option<Block> {
        Self::from_link(self.record().next.get())
    }

    pub fn prev(self) -> Option<Block> {
        Self::from_link(self.record().prev.get())
    }

    pub fn is_entry(self) -> bool {
        self.prev().is_none()
    }

    pub fn successors(self) -> impl DoubleEndedIterator<Item = Block> {
        self.last().into_iter().flat_map(Op::successors)
    }

    /// The op of this block that is, or contains, `op`.
    pub fn ancestor_of(self, op: Op) -> Option<Op> {
        op.ancestors().find(|op| op.block() == Some(self))
    }
}

impl Region {
    #[inline]
    pub fn parent(self) -> Option<Op> {
        Op::from_link(self.record().op.get())
    }

    /// Its position among its parent's regions.
    pub fn index(self) -> Option<usize> {
        self.parent()?.regions().position(|region| region == self)
    }

    #[inline]
    pub fn entry(self) -> Option<Block> {
        Block::from_link(self.record().first.get())
    }

    pub fn last(self) -> Option<Block> {
        Block::from_link(self.record().last.get())
    }

    /// The block, if there is exactly one.
    pub fn only_block(self) -> Option<Block> {
        self.entry().filter(|block| block.next().is_none())
    }

    pub fn is_empty(self) -> bool {
        self.entry().is_none()
    }

    pub fn blocks(self) -> impl Iterator<Item = Block> + Clone {
        successors(self.entry(), |block| block.next())
    }

    /// The arguments of the entry block.
    pub fn arguments(self) -> Values {
        self.entry().map_or(Values::arguments(0, 0), Block::arguments)
    }

    /// The ops of its own blocks, not those nested deeper.
    pub fn ops(self) -> impl Iterator<Item = Op> + Clone {
        self.blocks().flat_map(Block::ops)
    }

    /// Whether `op` is anywhere inside.
    pub fn contains(self, op: Op) -> bool {
        op.ancestors().any(|op| op.parent_region() == Some(self))
    }

    /// Whether `value` is defined anywhere inside.
    pub fn defines(self, value: Value) -> bool {
        value
            .region()
            .is_some_and(|own| own == self || own.parent().is_some_and(|op| self.contains(op)))
    }

    /// The values defined outside and used inside, once each, in order of first use.
    pub fn captures(self) -> Vec<Value> {
        let mut seen = HashSet::default();
        let used = self.walk_post_order().flat_map(Op::operands);
        used.filter(|&value| !self.defines(value) && seen.insert(value)).collect()
    }
}

impl fmt::Debug for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "^{}", self.id())
    }
}

impl fmt::Debug for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "region#{}", self.id())
    }
}
