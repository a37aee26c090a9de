//! SSA values and their uses.

use std::fmt;
use std::num::NonZeroU32;
use std::ops::{Bound, Range, RangeBounds};

use crate::store::records::{ARGUMENT_WIDTH, LISTS, OWNED_BY_BLOCK};
use crate::{Attr, Block, Loc, Op, OpKind, Region, Tensor, Traits, Type, sym};

handle! {
    /// The result of an op, or an argument of a block.
    Value, ValueRecord, VALUES
}

handle! {
    /// One operand of one op.
    Use, UseRecord, USES
}

impl Value {
    #[inline]
    pub fn ty(self) -> Type {
        Type(NonZeroU32::new(self.record().ty.get()).expect("a value has a type"))
    }

    /// The op that defines it; `None` for a block argument.
    #[inline]
    pub fn def(self) -> Option<Op> {
        let owner = self.record().owner.get();
        if owner & OWNED_BY_BLOCK == 0 { Op::from_link(owner) } else { None }
    }

    /// The op that defines it, if that is of `kind`.
    #[inline]
    pub fn def_of(self, kind: OpKind) -> Option<Op> {
        self.def().filter(|op| op.is(kind))
    }

    /// The block that it is an argument of.
    #[inline]
    pub fn argument_of(self) -> Option<Block> {
        let owner = self.record().owner.get();
        if owner & OWNED_BY_BLOCK == 0 { None } else { Block::from_link(owner ^ OWNED_BY_BLOCK) }
    }

    /// Its position among the results or arguments.
    #[inline]
    pub fn index(self) -> usize {
        self.record().index.get() as usize
    }

    /// The block in which it is defined.
    #[inline]
    pub fn block(self) -> Option<Block> {
        self.def().map_or_else(|| self.argument_of(), Op::block)
    }

    pub fn region(self) -> Option<Region> {
        self.block()?.region()
    }

    pub fn loc(self) -> Loc {
        match self.argument_of() {
            Some(block) => block.argument_loc(self.index()),
            None => self.def().map_or(Loc::UNKNOWN, Op::loc),
        }
    }

    /// The attribute of the constant op that defines it: `value`, or else its first.
    #[inline]
    pub fn constant(self) -> Option<Attr> {
        let op = self.def().filter(|op| op.has(Traits::CONSTANT))?;
        op.attr(sym!("value")).or_else(|| Some(op.attrs().iter().next()?.1))
    }

    pub fn constant_tensor(self) -> Option<Tensor> {
        self.constant()?.as_tensor()
    }

    /// The elements of an integer constant.
    pub fn constant_ints(self) -> Option<Vec<i64>> {
        self.constant()?.as_ints()
    }

    /// Newest first. The use just returned may be changed or erased while iterating.
    #[inline]
    pub fn uses(self) -> Uses {
        Uses(Use::from_link(self.record().first_use.get()))
    }

    /// The user of each use, so an op may appear more than once.
    #[inline]
    pub fn users(self) -> impl Iterator<Item = Op> + Clone {
        self.uses().map(Use::user)
    }

    #[inline]
    pub fn is_unused(self) -> bool {
        self.record().first_use.get() == 0
    }

    /// The use, if there is exactly one.
    #[inline]
    pub fn only_use(self) -> Option<Use> {
        let mut uses = self.uses();
        uses.next().filter(|_| uses.0.is_none())
    }

    pub fn has_one_use(self) -> bool {
        self.only_use().is_some()
    }
}

impl Use {
    #[inline]
    pub fn value(self) -> Value {
        Value::from_id(self.record().value.get())
    }

    #[inline]
    pub fn user(self) -> Op {
        Op::from_id(self.record().user.get())
    }

    /// Its position among the user's operands.
    pub fn index(self) -> usize {
        (self.id() - self.user().record().operands.start.get()) as usize
    }
}

#[derive(Clone)]
pub struct Uses(Option<Use>);

impl Iterator for Uses {
    type Item = Use;

    #[inline]
    fn next(&mut self) -> Option<Use> {
        let current = self.0?;
        self.0 = Use::from_link(current.record().next.get());
        Some(current)
    }
}

/// Some operands, results or block arguments. It is both an iterator and a small slice-like view.
///
/// It reads the IR lazily: collect it with [`Values::to_vec`] before erasing the op or changing
/// its number of operands.
#[derive(Clone)]
pub struct Values {
    source: Source,
    ids: Range<u32>,
}

#[derive(Clone, Copy)]
enum Source {
    Operands,
    Results,
    Arguments { list: u32 },
}

impl Values {
    #[inline]
    pub(crate) fn operands(ids: Range<u32>) -> Self {
        Self { source: Source::Operands, ids }
    }

    #[inline]
    pub(crate) fn results(ids: Range<u32>) -> Self {
        Self { source: Source::Results, ids }
    }

    pub(crate) fn arguments(list: u32, count: u32) -> Self {
        Self { source: Source::Arguments { list }, ids: 0..count }
    }

    #[inline(always)]
    fn at(&self, id: u32) -> Value {
        match self.source {
            Source::Operands => Use::from_id(id).value(),
            Source::Results => Value::from_id(id),
            Source::Arguments { list } => {
                Value::from_id(LISTS.get(list + id * ARGUMENT_WIDTH).get())
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    pub fn get(&self, index: usize) -> Option<Value> {
        self.ids.clone().nth(index).map(|id| self.at(id))
    }

    /// The part in `range`, cut to what exists.
    #[must_use]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Self {
        let end = match range.end_bound() {
            Bound::Included(&end) => end + 1,
            Bound::Excluded(&end) => end,
            Bound::Unbounded => usize::MAX,
        };
        let end = end.min(self.len());
        let start = match range.start_bound() {
            Bound::Included(&start) | Bound::Excluded(&start) => start.min(end),
            Bound::Unbounded => 0,
        };
        let first = self.ids.start;
        Self { source: self.source, ids: first + start as u32..first + end as u32 }
    }

    #[inline]
    pub fn types(self) -> impl DoubleEndedIterator<Item = Type> + ExactSizeIterator + Clone {
        self.map(Value::ty)
    }

    pub fn to_vec(&self) -> Vec<Value> {
        self.clone().collect()
    }

    pub fn type_vec(&self) -> Vec<Type> {
        self.clone().types().collect()
    }
}

impl Iterator for Values {
    type Item = Value;

    #[inline(always)]
    fn next(&mut self) -> Option<Value> {
        self.ids.next().map(|id| self.at(id))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.ids.size_hint()
    }

    fn nth(&mut self, n: usize) -> Option<Value> {
        self.ids.nth(n).map(|id| self.at(id))
    }

    fn last(mut self) -> Option<Value> {
        self.next_back()
    }
}

impl DoubleEndedIterator for Values {
    #[inline]
    fn next_back(&mut self) -> Option<Value> {
        self.ids.next_back().map(|id| self.at(id))
    }
}

impl ExactSizeIterator for Values {}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}: {}", self.id(), self.ty())
    }
}

impl fmt::Debug for Use {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "operand {} of {:?}", self.index(), self.user())
    }
}
