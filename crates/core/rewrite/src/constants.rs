//! Keeping one copy of each constant, at the top of its function.

use std::collections::hash_map::Entry;

use tfmill_ir::{
    Attr, Block, Dialect, Editor, HashMap, HashSet, Loc, Op, Point, Traits, Type, Value,
};

/// The constants seen so far, by where they were hoisted to, dialect, value and type.
#[derive(Default)]
pub struct ConstantPool {
    known: HashMap<(Block, u8, Attr, Type), Op>,
    owned: HashSet<Op>,
}

/// The block that constants used in `block` are hoisted to.
pub fn hoisting_block(mut block: Block) -> Block {
    loop {
        let barrier = Traits::ISOLATED | Traits::KEEPS_CONSTANTS | Traits::UNREGISTERED;
        match block.parent().filter(|parent| !parent.has(barrier)).and_then(Op::block) {
            Some(outer) => block = outer,
            None => return block.region().and_then(|region| region.entry()).unwrap_or(block),
        }
    }
}

impl ConstantPool {
    /// Hoists the constant `op`, or replaces it with an equal one. Says whether it is still there.
    pub fn adopt(&mut self, ed: &mut Editor, op: Op) -> bool {
        let (Some(value), Some(block), Some(dialect)) =
            (op.result(0).constant(), op.block(), op.info().dialect)
        else {
            return true;
        };
        let home = hoisting_block(block);
        match self.known.entry((home, dialect.slot, value, op.ty())) {
            Entry::Occupied(earlier) => {
                let earlier = *earlier.get();
                ed.replace_op(op, earlier.results());
                ed.set_loc(earlier, Loc::UNKNOWN);
                return false;
            }
            Entry::Vacant(place) => place.insert(op),
        };
        if block != home || op.prev().is_some_and(|prev| !self.owned.contains(&prev)) {
            ed.quietly(|ed| ed.move_op(op, Point::start(home)));
            ed.set_loc(op, Loc::UNKNOWN);
        }
        self.owned.insert(op);
        true
    }

    /// A constant of `dialect` for use in `block`, made at the top if there is none yet.
    pub fn get(
        &mut self,
        ed: &mut Editor,
        block: Block,
        dialect: &Dialect,
        value: Attr,
        ty: Type,
    ) -> Option<Value> {
        let home = hoisting_block(block);
        let key = (home, dialect.slot, value, ty);
        if let Some(known) = self.known.get(&key).filter(|op| !op.is_erased()) {
            return Some(known.result(0));
        }
        let make = |ed: &mut Editor| (dialect.materialize_constant)(ed, value, ty, Loc::UNKNOWN);
        let op = ed.with_point(Point::start(home), make)?;
        self.known.insert(key, op);
        self.owned.insert(op);
        Some(op.result(0))
    }

    pub fn clear(&mut self) {
        self.known.clear();
        self.owned.clear();
    }
}
