//! Reading an operation.

use std::fmt;
use std::num::NonZeroU32;

use crate::store::records::{ERASED, LISTS};
use crate::{
    Attr, Block, Dict, Loc, Name, OpInfo, OpKind, Region, Traits, Type, Use, Value, Values,
};

handle! {
    /// An operation. An erased one keeps its kind, attributes and results, and its id is not reused.
    Op, OpRecord, OPS
}

/// What it is.
impl Op {
    #[inline]
    pub fn kind(self) -> OpKind {
        OpKind::from_id(self.record().kind.get())
    }

    #[inline]
    pub fn is(self, kind: OpKind) -> bool {
        self.kind() == kind
    }

    #[inline]
    pub fn info(self) -> &'static OpInfo {
        self.kind().info()
    }

    /// The full name, such as `tf.AddV2`.
    pub fn name(self) -> &'static str {
        self.info().name.as_str()
    }

    /// The part of the name before the first dot.
    pub fn dialect_name(self) -> &'static str {
        self.info().dialect_name
    }

    /// Whether it has any of `traits`.
    #[inline]
    pub fn has(self, traits: Traits) -> bool {
        self.info().traits.intersects(traits)
    }

    #[inline]
    pub fn loc(self) -> Loc {
        let [low, high] = &self.record().loc;
        Loc(u64::from(high.get()) << 32 | u64::from(low.get()))
    }

    #[inline]
    pub fn is_erased(self) -> bool {
        self.record().block.get() == ERASED
    }
}

/// Operands and results.
impl Op {
    #[inline]
    pub fn operands(self) -> Values {
        Values::operands(self.record().operands.ids())
    }

    #[inline]
    pub fn operand_count(self) -> usize {
        self.record().operands.len.get() as usize
    }

    /// # Panics
    /// If there is no such operand. Use `op.operands().get(index)` on unverified ops.
    #[inline]
    pub fn operand(self, index: usize) -> Value {
        self.operand_use(index).value()
    }

    /// All operands, if there are exactly `N`.
    pub fn operand_array<const N: usize>(self) -> Option<[Value; N]> {
        (self.operand_count() == N).then(|| std::array::from_fn(|index| self.operand(index)))
    }

    #[inline]
    pub fn operand_use(self, index: usize) -> Use {
        Use::from_id(self.record().operands.id(index).expect("the op has this operand"))
    }

    #[inline]
    pub fn operand_uses(self) -> impl DoubleEndedIterator<Item = Use> + ExactSizeIterator {
        self.record().operands.ids().map(Use::from_id)
    }

    #[inline]
    pub fn results(self) -> Values {
        Values::results(self.record().results.ids())
    }

    #[inline]
    pub fn result_count(self) -> usize {
        self.record().results.len.get() as usize
    }

    /// # Panics
    /// If there is no such result.
    #[inline]
    pub fn result(self, index: usize) -> Value {
        Value::from_id(self.record().results.id(index).expect("the op has this result"))
    }

    /// The type of the first result.
    #[inline]
    pub fn ty(self) -> Type {
        self.result(0).ty()
    }

    /// Whether no result is used.
    #[inline]
    pub fn is_unused(self) -> bool {
        self.results().all(Value::is_unused)
    }

    /// The user of each use of each result, so an op may appear more than once.
    pub fn users(self) -> impl Iterator<Item = Op> {
        self.results().flat_map(Value::users)
    }
}

/// Attributes. Inherent and discardable ones share one dictionary; the op's row tells them apart.
impl Op {
    #[inline]
    pub fn attrs(self) -> Dict {
        Dict(Attr(NonZeroU32::new(self.record().attrs.get()).expect("an op has a dictionary")))
    }

    /// The attribute as stored, with no default.
    #[inline]
    pub fn attr(self, name: Name) -> Option<Attr> {
        self.attrs().get(name)
    }

    pub fn has_attr(self, name: Name) -> bool {
        self.attr(name).is_some()
    }

    /// The attribute, or else the default in the op's row.
    pub fn attr_or_default(self, name: Name) -> Option<Attr> {
        self.attr(name).or_else(|| self.info().attr_spec(name)?.default)
    }

    /// This and the typed getters below fall back on the default in the op's row.
    pub fn int_attr(self, name: Name) -> Option<i64> {
        self.attr_or_default(name)?.as_int()
    }

    pub fn ints_attr(self, name: Name) -> Option<Vec<i64>> {
        self.attr_or_default(name)?.as_ints()
    }

    pub fn float_attr(self, name: Name) -> Option<f64> {
        self.attr_or_default(name)?.as_float()
    }

    pub fn bool_attr(self, name: Name) -> Option<bool> {
        self.attr_or_default(name)?.as_bool()
    }

    /// Whether a boolean attribute is true.
    pub fn flag(self, name: Name) -> bool {
        self.bool_attr(name) == Some(true)
    }

    pub fn str_attr(self, name: Name) -> Option<&'static str> {
        self.attr_or_default(name)?.as_str()
    }

    pub fn type_attr(self, name: Name) -> Option<Type> {
        self.attr_or_default(name)?.as_type()
    }

    /// The attributes that the op's row does not declare.
    pub fn discardable_attrs(self) -> Dict {
        self.attrs().filtered(|name, _| self.info().attr_spec(name).is_none())
    }
}

/// Its place in the IR.
impl Op {
    #[inline]
    pub fn regions(self) -> impl DoubleEndedIterator<Item = Region> + ExactSizeIterator + Clone {
        self.record().regions.ids().map(|id| Region::from_id(LISTS.get(id).get()))
    }

    #[inline]
    pub fn region_count(self) -> usize {
        self.record().regions.len.get() as usize
    }

    pub fn region(self, index: usize) -> Region {
        self.regions().nth(index).expect("the op has this region")
    }

    /// The first block of the first region.
    ///
    /// # Panics
    /// If there is none, as in a function declaration.
    pub fn body(self) -> Block {
        self.region(0).entry().expect("the op has a body")
    }

    #[inline]
    pub fn successors(self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + Clone {
        self.record().successors.ids().map(|id| Block::from_id(LISTS.get(id).get()))
    }

    /// `None` for a top-level, detached or erased op.
    #[inline]
    pub fn block(self) -> Option<Block> {
        Block::from_link(self.record().block.get()).filter(|block| block.id() != ERASED)
    }

    #[inline]
    pub fn parent_region(self) -> Option<Region> {
        self.block()?.region()
    }

    #[inline]
    pub fn parent(self) -> Option<Op> {
        self.block()?.parent()
    }

    /// This op, its parent, and so on to the top.
    pub fn ancestors(self) -> impl Iterator<Item = Op> {
        std::iter::successors(Some(self), |op| op.parent())
    }

    /// The nearest op of `kind` around this one.
    pub fn enclosing(self, kind: OpKind) -> Option<Op> {
        self.ancestors().skip(1).find(|op| op.is(kind))
    }

    /// Whether `other` is this op or is nested in it.
    pub fn contains(self, other: Op) -> bool {
        other.ancestors().any(|op| op == self)
    }

    #[inline]
    pub fn next(self) -> Option<Op> {
        Self::from_link(self.record().next.get())
    }

    #[inline]
    pub fn prev(self) -> Option<Op> {
        Self::from_link(self.record().prev.get())
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.name(), self.id())
    }
}
