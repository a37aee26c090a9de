//! Making ops.

use super::Editor;
use crate::store::records::{ERASED, LISTS, Span};
use crate::store::scope::{Pool, allocate};
use crate::{Attr, Block, Dict, Loc, Name, Op, OpKind, Region, SmallVec, Type, Value};

/// The description of an op to make. Start one with [`OpKind::at`]:
///
/// ```ignore
/// let sum = tf::AddV2.at(op.loc()).operands([a, b]).result(op.ty()).value(ed);
/// ```
#[must_use]
#[derive(Clone)]
pub struct NewOp {
    pub kind: OpKind,
    pub loc: Loc,
    pub operands: SmallVec<[Value; 4]>,
    pub results: SmallVec<[Type; 4]>,
    pub regions: SmallVec<[Region; 4]>,
    pub successors: SmallVec<[Block; 4]>,
    dict: Option<Dict>,
    added: SmallVec<[(Name, Attr); 4]>,
}

impl OpKind {
    #[inline]
    pub fn at(self, loc: Loc) -> NewOp {
        NewOp {
            kind: self,
            loc,
            operands: SmallVec::new(),
            results: SmallVec::new(),
            regions: SmallVec::new(),
            successors: SmallVec::new(),
            dict: None,
            added: SmallVec::new(),
        }
    }
}

impl NewOp {
    pub fn operand(mut self, value: Value) -> Self {
        self.operands.push(value);
        self
    }

    pub fn operands(mut self, values: impl IntoIterator<Item = Value>) -> Self {
        self.operands.extend(values);
        self
    }

    pub fn result(mut self, ty: Type) -> Self {
        self.results.push(ty);
        self
    }

    pub fn results(mut self, types: impl IntoIterator<Item = Type>) -> Self {
        self.results.extend(types);
        self
    }

    /// Does nothing when given `None`.
    pub fn optional_attr(self, name: Name, value: Option<Attr>) -> Self {
        value.into_iter().fold(self, |op, value| op.attr(name, value))
    }

    pub fn attr(mut self, name: Name, value: impl Into<Attr>) -> Self {
        self.set_attr(name, value.into());
        self
    }

    /// Adds every entry of `dict`, replacing those of the same name.
    pub fn attrs(mut self, dict: Dict) -> Self {
        self.set_attrs(dict);
        self
    }

    /// Adopts a region made by [`Editor::new_region`].
    pub fn region(mut self, region: Region) -> Self {
        self.regions.push(region);
        self
    }

    /// Adds `count` regions without blocks.
    pub fn empty_regions(mut self, count: usize) -> Self {
        self.regions.extend((0..count).map(|_| Region::detached()));
        self
    }

    pub fn successor(mut self, block: Block) -> Self {
        self.successors.push(block);
        self
    }

    pub fn set_attr(&mut self, name: Name, value: Attr) {
        self.added.push((name, value));
    }

    #[inline]
    pub fn set_attrs(&mut self, dict: Dict) {
        if self.dict.is_none() && self.added.is_empty() {
            self.dict = Some(dict);
        } else {
            self.added.extend(dict.iter());
        }
    }

    /// The attributes given so far.
    #[inline]
    pub fn dict(&self) -> Dict {
        let dict = self.dict.unwrap_or_default();
        if self.added.is_empty() { dict } else { dict.with_all(self.added.iter().copied()) }
    }

    /// Makes the op at the editor's insertion point. Required attributes get their defaults.
    #[inline]
    pub fn create(&self, ed: &mut Editor) -> Op {
        ed.create(self, self.kind.info().with_defaults(self.dict()))
    }

    /// Makes the op and gives its first result.
    pub fn value(&self, ed: &mut Editor) -> Value {
        self.create(ed).result(0)
    }

    /// Makes the op just before `old`, and replaces `old` with it. Without result types of its
    /// own, it takes those of `old`.
    pub fn replace(mut self, ed: &mut Editor, old: Op) -> Op {
        if self.results.is_empty() {
            self.results.extend(old.results().types());
        }
        let new = self.create(ed.before(old));
        ed.replace_op(old, new.results());
        new
    }
}

impl Editor {
    pub(super) fn create(&mut self, new: &NewOp, attrs: Dict) -> Op {
        let op = Op::from_id(allocate(Pool::Ops, 1));
        let record = op.record();
        record.kind.set(new.kind.id());
        record.attrs.set(attrs.as_attr().0.get());
        record.loc[0].set(new.loc.0 as u32);
        record.loc[1].set((new.loc.0 >> 32) as u32);
        for link in [&record.block, &record.prev, &record.next, &record.order] {
            link.set(0);
        }
        self.on_undo(&record.block, ERASED);

        record.results.init(allocate(Pool::Values, new.results.len()), new.results.len());
        for (index, (result, &ty)) in op.results().zip(&new.results).enumerate() {
            result.init(ty, op.id(), index);
        }
        record.operands.init(allocate(Pool::Uses, new.operands.len()), new.operands.len());
        self.link_operands(op, &new.operands);
        store_list(&record.regions, new.regions.iter().map(|region| region.id()));
        store_list(&record.successors, new.successors.iter().map(|block| block.id()));
        new.regions.iter().for_each(|region| self.write(&region.record().op, op.id()));
        self.link(op, self.point);
        op
    }

    /// Replaces `old` with a copy that has other operands and result types, and takes over its
    /// regions. Uses of `old` are left to the caller, who then erases it.
    pub fn rebuild(&mut self, old: Op, operands: &[Value], results: &[Type]) -> Op {
        let mut new = old.kind().at(old.loc()).empty_regions(old.region_count());
        new.operands.extend_from_slice(operands);
        new.results.extend_from_slice(results);
        new.successors.extend(old.successors());
        let new = self.before(old).create(&new, old.attrs());
        old.regions().zip(new.regions()).for_each(|(from, to)| self.move_blocks(from, to));
        new
    }
}

impl Value {
    #[inline]
    pub(super) fn init(self, ty: Type, owner: u32, index: usize) {
        let record = self.record();
        record.ty.set(ty.0.get());
        record.first_use.set(0);
        record.owner.set(owner);
        record.index.set(index as u32);
    }
}

#[inline]
fn store_list(span: &Span, ids: impl ExactSizeIterator<Item = u32>) {
    span.init(if ids.len() == 0 { 0 } else { allocate(Pool::Lists, ids.len()) }, ids.len());
    span.ids().zip(ids).for_each(|(slot, id)| LISTS.get(slot).set(id));
}
