//! Sizes that are known only at run time, as values of the `shape`, `tensor` and `arith` dialects.

use tfmill_dialect_hlo::{mhlo, shape};
use tfmill_dialect_standard::{arith, tensor};
use tfmill_ir::{Attr, Type, Value};

use super::Hlo;

impl Hlo {
    /// An `arith.constant`.
    pub fn host_constant(&self, value: Attr) -> Value {
        self.edit(|ed| arith::constant(ed, self.loc, value))
    }

    pub fn index(&self, value: i64) -> Value {
        self.host_constant(Attr::int(value, Type::index()))
    }

    pub fn index_cast(&self, x: Value, element: Type) -> Value {
        self.typed(self.new_op(arith::IndexCast, &[x]), x.ty().with_element(element))
    }

    pub fn times(&self, a: Value, b: Value) -> Value {
        self.typed(self.new_op(arith::MulI, &[a, b]), a.ty())
    }

    pub fn shape_of(&self, x: Value) -> Value {
        self.typed(self.new_op(shape::ShapeOf, &[x]), shape::extents(x.ty().rank()))
    }

    pub fn extent_tensor(&self, shape: Value, rank: usize) -> Value {
        self.typed(self.new_op(shape::ToExtentTensor, &[shape]), shape::extents(Some(rank)))
    }

    pub fn extract(&self, vector: Value, index: usize) -> Value {
        self.typed(
            self.new_op(tensor::Extract, &[vector, self.index(index as i64)]),
            vector.ty().element(),
        )
    }

    /// The size of an axis, as an index.
    pub fn size_of(&self, x: Value, axis: usize) -> Value {
        match x.ty().dim(axis).filter(|&size| size >= 0) {
            Some(size) => self.index(size),
            None => {
                self.typed(self.new_op(tensor::Dim, &[x, self.index(axis as i64)]), Type::index())
            }
        }
    }

    pub fn vector_of(&self, items: &[Value], element: Type) -> Value {
        self.typed(
            self.new_op(tensor::FromElements, items),
            Type::tensor(&[items.len() as i64], element),
        )
    }

    pub fn reshape_to(&self, x: Value, sizes: &[Value], ty: Type) -> Value {
        self.typed(
            self.new_op(mhlo::DynamicReshape, &[x, self.vector_of(sizes, Type::index())]),
            ty,
        )
    }

    /// What `body` computes, provided that the constraint behind `witness` holds.
    pub fn assuming(&self, witness: Value, body: impl FnOnce() -> Value) -> Value {
        let region = self.edit(|ed| ed.new_region());
        let (outer, block) = self.edit(|ed| (ed.point(), ed.add_block(region, [])));
        self.edit(|ed| _ = ed.at_end(block));
        let value = body();
        self.create(self.new_op(shape::AssumingYield, &[value]));
        self.edit(|ed| _ = ed.at(outer));
        self.typed(self.new_op(shape::Assuming, &[witness]).region(region), value.ty())
    }

    pub fn witness(&self, kind: tfmill_ir::OpKind, operands: &[Value]) -> Value {
        self.typed(self.new_op(kind, operands), shape::witness())
    }
}
