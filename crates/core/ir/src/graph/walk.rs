//! Walks over nested ops, without recursion.

use crate::{Block, Op, Region, SmallVec};

/// The ops under something, each before those nested in it.
///
/// The op just returned may be erased, moved or replaced; ops inserted next to it are not visited.
/// To erase or move *other* ops that the walk has not reached, collect it first and skip those
/// that [`Op::is_erased`].
pub struct Walk {
    pending: SmallVec<[Step; 8]>,
    /// The op just returned, whose regions come next.
    entered: Option<Op>,
}

#[derive(Clone, Copy)]
enum Step {
    Only(Op),
    /// This op and the rest of its block.
    From(Op),
    /// This block and the rest of its region.
    Blocks(Block),
}

impl Walk {
    fn new(first: Option<Step>) -> Self {
        Self { pending: first.into_iter().collect(), entered: None }
    }

    /// Does not go into the regions of the op just returned.
    pub fn skip_regions(&mut self) {
        self.entered = None;
    }
}

impl Iterator for Walk {
    type Item = Op;

    #[inline]
    fn next(&mut self) -> Option<Op> {
        if let Some(op) = self.entered.take().filter(|op| op.region_count() > 0 && !op.is_erased())
        {
            self.pending.extend(op.regions().rev().filter_map(Region::entry).map(Step::Blocks));
        }
        loop {
            let op = match self.pending.pop()? {
                Step::Only(op) => op,
                Step::From(op) => {
                    if let Some(next) = op.next() {
                        self.pending.push(Step::From(next));
                    }
                    op
                }
                Step::Blocks(block) => {
                    self.pending.extend(block.next().map(Step::Blocks));
                    self.pending.extend(block.first().map(Step::From));
                    continue;
                }
            };
            // An erased op keeps its link to the next, so the walk can step over it.
            if !op.is_erased() {
                self.entered = Some(op);
                return Some(op);
            }
        }
    }
}

/// Turns a walk inside out. The order is fixed at the start; ops erased meanwhile are skipped.
fn post_order(walk: Walk) -> impl DoubleEndedIterator<Item = Op> {
    let mut ordered = Vec::new();
    let mut open: Vec<Op> = Vec::new();
    for op in walk {
        while let Some(finished) = open.pop_if(|last| op.parent() != Some(*last)) {
            ordered.push(finished);
        }
        if op.region_count() == 0 { ordered.push(op) } else { open.push(op) }
    }
    ordered.extend(open.into_iter().rev());
    ordered.into_iter().filter(|op| !op.is_erased())
}

macro_rules! walks {
    ($($owner:ty: $first:expr),*) => {
        $(impl $owner {
            /// Every op here, parents first. An op's walk starts with the op itself.
            pub fn walk(self) -> Walk {
                Walk::new($first(self))
            }

            /// Every op here, parents last, which is MLIR's default order. It is a snapshot: any
            /// edit is legal meanwhile, erased ops are skipped and new ones are not visited.
            pub fn walk_post_order(self) -> impl DoubleEndedIterator<Item = Op> {
                post_order(self.walk())
            }
        })*
    };
}

walks! {
    Op: |op| Some(Step::Only(op)),
    Block: |block: Block| block.first().map(Step::From),
    Region: |region: Region| region.entry().map(Step::Blocks)
}
