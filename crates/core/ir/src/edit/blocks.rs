//! Making, moving and erasing blocks, their arguments, and regions.

use super::{Editor, Point};
use crate::store::records::{ARGUMENT_WIDTH, LISTS, OWNED_BY_BLOCK};
use crate::store::scope::{Pool, allocate};
use crate::{Block, Loc, Op, Region, Type, Value};

impl Region {
    pub(super) fn detached() -> Self {
        let region = Self::from_id(allocate(Pool::Regions, 1));
        let record = region.record();
        [&record.op, &record.first, &record.last].into_iter().for_each(|link| link.set(0));
        region
    }
}

impl Editor {
    /// An empty region, to fill and then give to [`super::NewOp::region`].
    pub fn new_region(&mut self) -> Region {
        Region::detached()
    }

    /// An empty block that is in no region yet.
    pub fn new_block(&mut self) -> Block {
        let block = Block::from_id(allocate(Pool::Blocks, 1));
        let record = block.record();
        for link in [&record.region, &record.prev, &record.next, &record.first, &record.last] {
            link.set(0);
        }
        record.arguments.init(0, 0);
        record.argument_capacity.set(0);
        block
    }

    /// Appends a block whose arguments have `types` and the location of the region's op.
    pub fn add_block(&mut self, region: Region, types: impl IntoIterator<Item = Type>) -> Block {
        let block = self.new_block();
        let loc = region.parent().map_or(Loc::UNKNOWN, Op::loc);
        types.into_iter().for_each(|ty| _ = self.add_argument(block, ty, loc));
        self.move_block(block, region, None);
        block
    }

    /// Puts `block` in `region`, before the block `next` or else at the end.
    pub fn move_block(&mut self, block: Block, region: Region, next: Option<Block>) {
        self.detach_block(block);
        let prev = next.map_or(region.last(), Block::prev);
        let (record, ends) = (block.record(), region.record());
        self.write(&record.region, region.id());
        self.write(&record.prev, prev.map_or(0, Block::id));
        self.write(&record.next, next.map_or(0, Block::id));
        self.write(prev.map_or(&ends.first, |prev| &prev.record().next), block.id());
        self.write(next.map_or(&ends.last, |next| &next.record().prev), block.id());
    }

    /// Moves every block of `from` to the end of `to`.
    pub fn move_blocks(&mut self, from: Region, to: Region) {
        from.blocks().for_each(|block| self.move_block(block, to, None));
    }

    /// Moves every op of `from`, in order.
    pub fn move_ops(&mut self, from: Block, to: Point) {
        from.ops().for_each(|op| self.move_op(op, to));
    }

    /// Moves the ops of `block`, with `arguments` in place of its own, and erases it.
    pub fn inline_block(&mut self, block: Block, to: Point, arguments: &[Value]) {
        block.arguments().zip(arguments).for_each(|(old, &new)| self.replace_all_uses(old, new));
        self.move_ops(block, to);
        self.detach_block(block);
    }

    /// Moves `first` and the ops after it to a new block, which follows their old one.
    pub fn split_block(&mut self, first: Op) -> Block {
        let (old, new) = (first.block().expect("the op is in a block"), self.new_block());
        if let Some(region) = old.region() {
            self.move_block(new, region, old.next());
        }
        for op in std::iter::successors(Some(first), |op| op.next()) {
            self.move_op(op, Point::End(new));
        }
        new
    }

    pub fn erase_block(&mut self, block: Block) {
        block.ops_reversed().for_each(|op| self.erase(op));
        self.detach_block(block);
    }

    fn detach_block(&mut self, block: Block) {
        let Some(region) = block.region() else { return };
        let (prev, next, ends) = (block.prev(), block.next(), region.record());
        self.write(prev.map_or(&ends.first, |prev| &prev.record().next), next.map_or(0, Block::id));
        self.write(next.map_or(&ends.last, |next| &next.record().prev), prev.map_or(0, Block::id));
        self.write(&block.record().region, 0);
    }

    pub fn add_argument(&mut self, block: Block, ty: Type, loc: Loc) -> Value {
        self.insert_argument(block, block.argument_count(), ty, loc)
    }

    pub fn insert_argument(&mut self, block: Block, index: usize, ty: Type, loc: Loc) -> Value {
        let (record, count) = (block.record(), block.argument_count());
        if count == record.argument_capacity.get() as usize {
            let capacity = (count as u32 * 2).max(2);
            let (old, new) = (record.arguments.start.get(), allocate_arguments(capacity));
            for offset in 0..count as u32 * ARGUMENT_WIDTH {
                LISTS.get(new + offset).set(LISTS.get(old + offset).get());
            }
            self.write(&record.arguments.start, new);
            self.write(&record.argument_capacity, capacity);
        }
        for later in (index..count).rev() {
            self.place_argument(block, later + 1, block.argument(later), block.argument_loc(later));
        }
        let value = Value::from_id(allocate(Pool::Values, 1));
        value.init(ty, block.id() | OWNED_BY_BLOCK, index);
        self.place_argument(block, index, value, loc);
        self.write(&record.arguments.len, count as u32 + 1);
        value
    }

    /// Keeps the arguments for which `keep` holds; it sees each with its old index. The others
    /// must be unused.
    pub fn retain_arguments(&mut self, block: Block, mut keep: impl FnMut(Value) -> bool) {
        let kept = block.arguments().filter(|&argument| keep(argument));
        let kept: Vec<_> = kept.map(|argument| (argument, argument.loc())).collect();
        for (index, &(argument, loc)) in kept.iter().enumerate() {
            self.place_argument(block, index, argument, loc);
        }
        self.write(&block.record().arguments.len, kept.len() as u32);
    }

    pub fn set_argument_loc(&mut self, argument: Value, loc: Loc) {
        if let Some(block) = argument.argument_of() {
            self.place_argument(block, argument.index(), argument, loc);
        }
    }

    fn place_argument(&mut self, block: Block, index: usize, value: Value, loc: Loc) {
        let entry = block.record().arguments.start.get() + index as u32 * ARGUMENT_WIDTH;
        for (slot, word) in (entry..).zip([value.id(), loc.0 as u32, (loc.0 >> 32) as u32]) {
            self.write(LISTS.get(slot), word);
        }
        self.write(&value.record().index, index as u32);
    }
}

fn allocate_arguments(capacity: u32) -> u32 {
    allocate(Pool::Lists, (capacity * ARGUMENT_WIDTH) as usize)
}
