//! Recognises the loops that `tf.map_fn` makes: counters go from 0 by 1 up to fixed limits, each
//! round fills one place of some new lists, and nothing else changes.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Type, Value};

use super::{Loop, without_identities};

/// Values are known by their positions among the loop's operands.
#[derive(Default)]
pub struct MapShape {
    pub counters: Vec<usize>,
    /// Each list or flow, and the op that writes to it.
    pub outputs: Vec<(usize, Op)>,
    pub invariants: Vec<usize>,
    /// Operands of the loop, or constants of its condition. The least is the number of rounds.
    pub limits: Vec<Value>,
    /// The size that the first list was made with.
    pub size: Option<Value>,
}

impl MapShape {
    pub fn of(the_loop: Loop) -> Option<Self> {
        // The condition will no longer run.
        the_loop.cond.body().body_ops().all(Op::has_no_effects).then_some(())?;
        let mut shape = Self::default();
        for (index, initial) in the_loop.op.operands().enumerate() {
            if the_loop.is_invariant(index) {
                shape.invariants.push(index);
            } else if counts(the_loop, index) && integer(initial) == Some(0) {
                shape.counters.push(index);
            } else {
                shape.outputs.push((index, only_write(the_loop, index)?));
                shape.size = shape.size.or(Some(reserved_size(initial)?));
            }
        }
        let is_own_place = |&(_, write): &(usize, Op)| shape.counter(write.operand(1)).is_some();
        (!shape.outputs.is_empty() && shape.outputs.iter().all(is_own_place)).then_some(())?;
        shape.limits = shape.find_limits(the_loop)?;
        Some(shape)
    }

    /// The position of the counter that `value` is, in either function.
    pub fn counter(&self, value: Value) -> Option<usize> {
        position(value).filter(|index| self.counters.contains(index))
    }

    /// The condition must be a conjunction of `counter < limit`.
    fn find_limits(&self, the_loop: Loop) -> Option<Vec<Value>> {
        let mut pending = vec![the_loop.cond.returns().next()?.operands().get(0)?];
        let (mut limits, mut seen) = (Vec::new(), tfmill_ir::HashSet::default());
        while let Some(value) = pending.pop() {
            let op = value.def()?;
            match op.kind() {
                _ if !seen.insert(op) => {}
                tf::Identity | tf::ToBool | tf::LogicalAnd => pending.extend(op.operands().rev()),
                tf::Less if self.counter(op.operand(0)).is_some() => {
                    let limit = without_identities(op.operand(1));
                    limits.push(match position(limit) {
                        Some(index) if self.invariants.contains(&index) => {
                            the_loop.op.operand(index)
                        }
                        _ => integer(limit).map(|_| limit)?,
                    });
                }
                _ => return None,
            }
        }
        Some(limits)
    }
}

/// The number in a constant of one element.
pub fn integer(value: Value) -> Option<i64> {
    without_identities(value).constant_tensor().filter(|tensor| tensor.len() == 1)?.int_at(0)
}

fn position(value: Value) -> Option<usize> {
    let value = without_identities(value);
    value.def().is_none().then(|| value.index())
}

fn counts(the_loop: Loop, index: usize) -> bool {
    let sum = without_identities(the_loop.next(index)).def();
    let sum = sum
        .filter(|op| matches!(op.kind(), tf::Add | tf::AddV2) && op.ty().element() == Type::i32());
    sum.and_then(Op::operand_array).is_some_and(|[a, b]| {
        [(a, b), (b, a)]
            .iter()
            .any(|&(own, step)| position(own) == Some(index) && integer(step) == Some(1))
    })
}

/// The operand of a write that takes the list, or the flow.
pub fn written_operand(write: Op) -> usize {
    if write.is(tf::TensorListSetItem) { 0 } else { 3 }
}

/// The op that writes to a list, if the list goes nowhere else on its way through the body.
fn only_write(the_loop: Loop, index: usize) -> Option<Op> {
    let mut value = the_loop.body.arguments().get(index)?;
    let mut write = None;
    while value != the_loop.next(index) {
        let operand = value.only_use()?;
        let user = operand.user();
        match user.kind() {
            tf::Identity => {}
            tf::TensorListSetItem | tf::TensorArrayWriteV3
                if write.is_none() && operand.index() == written_operand(user) =>
            {
                write = Some(user)
            }
            _ => return None,
        }
        value = user.result(0);
    }
    write.filter(|_| value.has_one_use())
}

fn reserved_size(list: Value) -> Option<Value> {
    let source = without_identities(list).def()?;
    match source.kind() {
        tf::TensorListReserve => Some(source.operand(1)),
        tf::TensorArrayV3 => Some(source.operand(0)),
        _ => None,
    }
}
