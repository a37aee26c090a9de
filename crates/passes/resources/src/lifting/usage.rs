//! How a block uses each variable.

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Block, Editor, HashMap, Op, SmallVec, Traits, Type, Use, Value};

/// What one block does with one variable.
#[derive(Default)]
pub struct Accesses {
    pub reads: SmallVec<[Op; 1]>,
    pub writes: SmallVec<[Op; 1]>,
    /// Whether the handle goes to some other op, or into a region.
    pub escapes: bool,
    /// Whether the block's terminator gives the handle.
    pub is_given: bool,
}

/// The handles that a block uses, in order of first use.
#[derive(Default)]
pub struct Usage {
    pub handles: Vec<Value>,
    accesses: HashMap<Value, Accesses>,
}

impl Usage {
    pub fn of(block: Block) -> Self {
        let mut usage = Self::default();
        for op in block.walk() {
            let is_direct = op.block() == Some(block);
            for operand in op.operand_uses().filter(|used| types::is_resource(used.value().ty())) {
                let accesses = usage.accesses.entry(operand.value()).or_insert_with(|| {
                    usage.handles.push(operand.value());
                    Accesses::default()
                });
                match op.kind() {
                    _ if !is_direct => accesses.escapes = true,
                    tf::ReadVariableOp => accesses.reads.push(op),
                    tf::AssignVariableOp if operand.index() == 0 => accesses.writes.push(op),
                    _ if op.has(Traits::TERMINATOR) => accesses.is_given = true,
                    _ => accesses.escapes = true,
                }
            }
        }
        usage
    }

    pub fn get(&self, handle: Value) -> Option<&Accesses> {
        self.accesses.get(&handle)
    }
}

/// Once writes have been forwarded, all reads come first, and there is at most one write.
impl Accesses {
    pub fn replace_reads(&self, ed: &mut Editor, initial: Value) {
        for &read in &self.reads {
            replace_value(ed, read, read.result(0), initial);
            ed.erase(read);
        }
    }

    /// Erases the write, and gives its value. That may come from a read of another variable, so
    /// replace the reads of all variables first.
    pub fn take_write(&self, ed: &mut Editor) -> Option<Value> {
        let last = self.writes.last()?.operand(1);
        self.writes.iter().for_each(|&write| ed.erase(write));
        Some(last)
    }
}

/// The sharpest type that `handle` and the accesses to it give for its value.
pub fn value_type<'a>(handle: Value, all: impl Iterator<Item = &'a Accesses>) -> Option<Type> {
    let accessed = all.flat_map(|accesses| {
        let written = accesses.writes.iter().map(|write| write.operand(1).ty());
        accesses.reads.iter().map(|read| read.ty()).chain(written)
    });
    let mut all_types = types::only_subtype(handle.ty()).into_iter().chain(accessed);
    let first = all_types.next()?;
    let sharpest = all_types.try_fold(first, |known, ty| types::merge(known, ty, false));
    Some(sharpest.unwrap_or(Type::unranked(first.element())))
}

/// Users outside the `tf` dialect insist on their types, so they get a cast, made before `place`.
pub fn replace_value(ed: &mut Editor, place: Op, old: Value, new: Value) {
    let needs_cast = |operand: Use| operand.user().dialect_name() != "tf";
    if old.ty() != new.ty() && !types::is_resource(old.ty()) && old.uses().any(needs_cast) {
        let cast = tf::cast(ed.before(place), place.loc(), new, old.ty());
        ed.replace_uses_if(old, cast, needs_cast);
    }
    ed.replace_all_uses(old, new);
}
