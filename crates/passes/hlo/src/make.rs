//! Reads and makes the ops of either twin, by their `stablehlo` kinds.

use tfmill_dialect_hlo::{Family, shape, stable_kind, stablehlo as hlo};
use tfmill_ir::{Attr, Editor, Loc, Mapping, NewOp, Op, OpKind, Type, Value, sym};

/// The op that defines `x`, if it is `kind` or its twin.
pub fn def_of(x: Value, kind: OpKind) -> Option<Op> {
    x.def().filter(|op| stable_kind(op.kind()) == kind)
}

/// Empty if the attribute is absent.
pub fn list(op: Op, name: &str) -> Vec<i64> {
    op.ints_attr(name.into()).unwrap_or_default()
}

pub fn permuted<T: Copy>(items: &[T], permutation: &[i64]) -> Vec<T> {
    permutation.iter().map(|&axis| items[axis as usize]).collect()
}

pub fn inverse(permutation: &[i64]) -> Vec<i64> {
    let mut axes: Vec<i64> = (0..permutation.len() as i64).collect();
    axes.sort_by_key(|&axis| permutation[axis as usize]);
    axes
}

/// A value of unknown rank stays one.
pub fn permuted_type(ty: Type, permutation: &[i64]) -> Type {
    ty.shape().map_or(ty, |shape| ty.with_shape(&permuted(shape, permutation)))
}

/// Makes ops in front of one, in its dialect and at its location.
pub struct Make<'a> {
    pub ed: &'a mut Editor,
    pub family: Family,
    pub loc: Loc,
    anchor: Op,
}

impl<'a> Make<'a> {
    pub fn before(ed: &'a mut Editor, op: Op) -> Self {
        let family = Family::of(op.kind()).unwrap_or(Family::Stable);
        Self { ed: ed.before(op), family, loc: op.loc(), anchor: op }
    }

    /// Replaces the op that the others went in front of.
    pub fn finish(self, result: Value) -> Option<()> {
        self.ed.replace_op(self.anchor, [result]);
        Some(())
    }

    pub fn op(&self, kind: OpKind, operands: &[Value], ty: Type) -> NewOp {
        self.family.kind(kind).at(self.loc).operands(operands.iter().copied()).result(ty)
    }

    /// Like `model`, with its attributes and regions.
    pub fn like(&mut self, model: Op, operands: &[Value], ty: Type) -> Op {
        let copy = self.ed.clone_op(model, &mut Mapping::new());
        self.ed.set_operands(copy, operands.iter().copied());
        self.ed.set_type(copy.result(0), ty);
        copy
    }

    pub fn set_list(&mut self, op: Op, name: &str, values: &[i64]) {
        self.ed.set_attr(op, name.into(), self.family.dims(values));
    }

    pub fn constant(&mut self, value: Attr) -> Value {
        self.family.constant(self.ed, self.loc, value)
    }

    pub fn elementwise(&mut self, kind: OpKind, operands: &[Value]) -> Value {
        self.op(kind, operands, operands[0].ty()).value(self.ed)
    }

    pub fn transpose(&mut self, x: Value, permutation: &[i64]) -> Value {
        self.op(hlo::Transpose, &[x], permuted_type(x.ty(), permutation))
            .attr(sym!("permutation"), self.family.dims(permutation))
            .value(self.ed)
    }

    /// `sizes` must be given if `ty` does not know them.
    pub fn broadcast(&mut self, x: Value, axes: &[i64], ty: Type, sizes: Option<Value>) -> Value {
        let new = match sizes {
            Some(sizes) => self.op(hlo::DynamicBroadcastInDim, &[x, sizes], ty),
            None => self.op(hlo::BroadcastInDim, &[x], ty),
        };
        new.attr(sym!("broadcast_dimensions"), self.family.dims(axes)).value(self.ed)
    }

    pub fn shape_of(&mut self, x: Value) -> Value {
        let rank = x.ty().rank().map_or(tfmill_ir::DYNAMIC, |rank| rank as i64);
        let ty = Type::tensor(&[rank], Type::index());
        shape::ShapeOf.at(self.loc).operand(x).result(ty).value(self.ed)
    }

    pub fn shape_if_unknown(&mut self, x: Value) -> Option<Value> {
        x.ty().static_shape().is_none().then(|| self.shape_of(x))
    }
}
