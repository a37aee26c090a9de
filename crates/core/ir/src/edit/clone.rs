//! Deep copies of ops and regions.

use super::{Editor, Point};
use crate::{Block, HashMap, Op, Region, Use, Value};

/// What stands for each old value and block in a copy. Anything unmapped stands for itself.
#[derive(Default, Clone)]
pub struct Mapping {
    values: HashMap<Value, Value>,
    blocks: HashMap<Block, Block>,
    /// Operands, in the copy being made, that had no mapping when they were met.
    unmapped: Vec<Use>,
}

impl Mapping {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn insert(&mut self, old: Value, new: Value) {
        self.values.insert(old, new);
    }

    pub fn insert_all(
        &mut self,
        old: impl IntoIterator<Item = Value>,
        new: impl IntoIterator<Item = Value>,
    ) {
        self.values.extend(old.into_iter().zip(new));
    }

    pub fn get(&self, old: Value) -> Option<Value> {
        self.values.get(&old).copied()
    }

    pub fn lookup(&self, old: Value) -> Value {
        self.get(old).unwrap_or(old)
    }

    pub fn lookup_block(&self, old: Block) -> Block {
        self.blocks.get(&old).copied().unwrap_or(old)
    }
}

impl Editor {
    /// Copies `op`, with all it contains, to the insertion point, and maps its results.
    pub fn clone_op(&mut self, op: Op, mapping: &mut Mapping) -> Op {
        let copy = self.copy_op(op, mapping);
        self.resolve_forward_uses(mapping);
        copy
    }

    /// Appends copies of the blocks of `from` to `to`. Block arguments that are already mapped
    /// are left out of the copy.
    pub fn clone_region(&mut self, from: Region, to: Region, mapping: &mut Mapping) {
        self.copy_blocks(from, to, mapping, true);
        self.resolve_forward_uses(mapping);
    }

    fn copy_op(&mut self, op: Op, mapping: &mut Mapping) -> Op {
        let mut new = op.kind().at(op.loc());
        new.results.extend(op.results().types());
        new.operands.extend(op.operands().map(|operand| mapping.lookup(operand)));
        new.successors.extend(op.successors().map(|block| mapping.lookup_block(block)));
        for region in op.regions() {
            let copy = self.new_region();
            self.copy_blocks(region, copy, mapping, false);
            new.regions.push(copy);
        }
        let copy = self.create(&new, op.attrs());
        let operands = copy.operand_uses().zip(op.operands());
        mapping
            .unmapped
            .extend(operands.filter(|(new, old)| new.value() == *old).map(|(new, _)| new));
        mapping.insert_all(op.results(), copy.results());
        copy
    }

    fn copy_blocks(&mut self, from: Region, to: Region, mapping: &mut Mapping, drop_mapped: bool) {
        for block in from.blocks() {
            let copy = self.add_block(to, []);
            mapping.blocks.insert(block, copy);
            for argument in block.arguments() {
                if !drop_mapped || mapping.get(argument).is_none() {
                    let new = self.add_argument(copy, argument.ty(), argument.loc());
                    mapping.insert(argument, new);
                }
            }
        }
        for block in from.blocks() {
            self.with_point(Point::End(mapping.lookup_block(block)), |ed| {
                block.ops().for_each(|op| _ = ed.copy_op(op, mapping));
            });
        }
    }

    /// In a graph region or a CFG, a use may come before its definition.
    fn resolve_forward_uses(&mut self, mapping: &mut Mapping) {
        for operand in mapping.unmapped.drain(..) {
            if let Some(&new) = mapping.values.get(&operand.value()) {
                self.set_use(operand, new);
            }
        }
    }
}
