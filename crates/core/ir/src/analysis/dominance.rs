//! Which definitions are available where.

use crate::{Block, HashMap, Op, Region, Traits, Value};

/// Dominator trees, built on demand for regions of more than one block. Make a new one after
/// changing branches.
#[derive(Default)]
pub struct Dominance {
    trees: HashMap<Region, Tree>,
}

/// Holds only reachable blocks.
struct Tree {
    /// In reverse post-order, so a block's dominators come before it.
    blocks: Vec<Block>,
    position: HashMap<Block, usize>,
    parent: Vec<usize>,
}

impl Dominance {
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether `user` may use `value`.
    pub fn value_dominates(&mut self, value: Value, user: Op) -> bool {
        match (value.def(), value.block()) {
            (Some(def), _) => self.op_dominates(def, user),
            (None, Some(block)) => {
                sibling_in(block, user).is_some_and(|(_, other)| self.block_dominates(block, other))
            }
            (None, None) => false,
        }
    }

    /// Whether `first` has always run by the time `second` starts.
    pub fn op_dominates(&mut self, first: Op, second: Op) -> bool {
        let Some(block) = first.block() else { return false };
        match sibling_in(block, second) {
            Some((second, other)) if other == block => first.is_before(second) || is_graph(block),
            Some((_, other)) => self.block_dominates(block, other),
            None => false,
        }
    }

    /// For two blocks of one region. Everything dominates an unreachable block.
    pub fn block_dominates(&mut self, first: Block, second: Block) -> bool {
        let Some(region) = first.region().filter(|_| first != second) else { return true };
        let tree = self.tree(region);
        let Some(mut at) = tree.position.get(&second).copied() else { return true };
        let Some(&goal) = tree.position.get(&first) else { return false };
        while at > goal {
            at = tree.parent[at];
        }
        at == goal
    }

    pub fn is_reachable(&mut self, block: Block) -> bool {
        block.is_entry()
            || block.region().is_some_and(|r| self.tree(r).position.contains_key(&block))
    }

    /// Each reachable block with its immediate dominator, dominators first.
    pub fn immediate_dominators(&mut self, region: Region) -> Vec<(Block, Option<Block>)> {
        let tree = self.tree(region);
        let parent = |at: usize| (at > 0).then(|| tree.blocks[tree.parent[at]]);
        tree.blocks.iter().enumerate().map(|(at, &block)| (block, parent(at))).collect()
    }

    fn tree(&mut self, region: Region) -> &Tree {
        self.trees.entry(region).or_insert_with(|| Tree::new(region))
    }
}

/// The ancestor of `op` in the region of `block`, and the block that it is in.
fn sibling_in(block: Block, op: Op) -> Option<(Op, Block)> {
    let placed = op.ancestors().filter_map(|op| Some((op, op.block()?)));
    placed.into_iter().find(|&(_, other)| other == block || other.region() == block.region())
}

/// Whether order means nothing in this block. An unknown op's only block is given that benefit.
fn is_graph(block: Block) -> bool {
    let is_alone = block.prev().is_none() && block.next().is_none();
    is_alone
        && block.parent().is_some_and(|op| op.has(Traits::GRAPH_REGIONS | Traits::UNREGISTERED))
}

impl Tree {
    /// The iterative algorithm of Cooper, Harvey and Kennedy.
    fn new(region: Region) -> Self {
        const UNKNOWN: usize = usize::MAX;
        let blocks = region.reverse_post_order();
        let position: HashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
        let mut parent = vec![UNKNOWN; blocks.len()];
        parent.iter_mut().take(1).for_each(|root| *root = 0);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (from, block) in blocks.iter().enumerate() {
                for to in block.successors().filter_map(|to| position.get(&to).copied()) {
                    let (mut a, mut b) =
                        (from, if parent[to] == UNKNOWN { from } else { parent[to] });
                    while a != b {
                        if a > b { a = parent[a] } else { b = parent[b] }
                    }
                    changed |= std::mem::replace(&mut parent[to], a) != a;
                }
            }
        }
        Self { blocks, position, parent }
    }
}

impl Region {
    /// The reachable blocks, each before its successors except along loops.
    pub fn reverse_post_order(self) -> Vec<Block> {
        let mut order = Vec::new();
        let mut seen: crate::HashSet<Block> = self.entry().into_iter().collect();
        let mut stack: Vec<_> =
            self.entry().map(|entry| (entry, entry.successors())).into_iter().collect();
        while let Some((block, successors)) = stack.last_mut() {
            match successors.find(|&next| next.region() == Some(self) && seen.insert(next)) {
                Some(next) => stack.push((next, next.successors())),
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }
}
