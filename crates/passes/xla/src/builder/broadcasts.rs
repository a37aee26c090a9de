//! Broadcasts: by `chlo` ops in patterns, and spelled out in kernels.

use tfmill_dialect_hlo::{attrs, chlo, mhlo};
use tfmill_ir::{Attr, DYNAMIC, NewOp, OpKind, Type, Value, sym};
use tfmill_semantics::dims;

use super::{Hlo, axes, element, sizes};

impl Hlo {
    /// Axis `i` of `x` becomes axis `places[i]`.
    pub fn spread(&self, x: Value, places: &[i64], shape: &[i64]) -> Value {
        self.require(!shape.contains(&DYNAMIC));
        let new = self.new_op(mhlo::BroadcastInDim, &[x]);
        self.typed(
            new.attr(sym!("broadcast_dimensions"), self.dims(places)),
            x.ty().with_shape(shape),
        )
    }

    /// The same, for sizes that `extents` gives at run time.
    pub fn spread_to(&self, x: Value, places: &[i64], extents: Value, shape: &[i64]) -> Value {
        let new = self.new_op(mhlo::DynamicBroadcastInDim, &[x, extents]);
        self.typed(
            new.attr(sym!("broadcast_dimensions"), self.dims(places)),
            x.ty().with_shape(shape),
        )
    }

    /// The last axes of a result of this rank, which NumPy would give to `x`.
    pub fn trailing(&self, x: Value, rank: usize) -> Vec<i64> {
        axes(rank.saturating_sub(sizes(x).len())..rank)
    }

    /// Puts new axes before those of `x`.
    pub fn repeat(&self, x: Value, leading: &[i64]) -> Value {
        let new =
            self.new_op(mhlo::Broadcast, &[x]).attr(sym!("broadcast_sizes"), self.dims(leading));
        self.infer(new, element(x))
    }

    /// As XLA's client does it: new axes come first, and then those of size 1 grow.
    pub fn expand(&self, mut x: Value, shape: &[i64]) -> Value {
        let Some(added) = shape.len().checked_sub(sizes(x).len()) else {
            self.require(false);
            return x;
        };
        if added > 0 {
            x = self.spread(x, &axes(added..shape.len()), &[&shape[..added], sizes(x)].concat());
        }
        if sizes(x) == shape {
            return x;
        }
        let (kept, kept_sizes): (Vec<i64>, Vec<i64>) =
            (0..).zip(sizes(x)).filter(|&(axis, &size)| size == shape[axis as usize]).unzip();
        self.spread(self.reshape(x, &kept_sizes), &kept, shape)
    }

    pub fn common_shape(&self, operands: &[Value]) -> Option<Vec<i64>> {
        let grow = |all: Vec<i64>, x: &Value| {
            let shape = dims::broadcast_sizes(&all, x.ty().shape()?).ok();
            self.require(shape.is_some());
            Some(shape?.to_vec())
        };
        operands.iter().try_fold(Vec::new(), grow)
    }

    /// The operands in one shape.
    pub fn aligned<const N: usize>(&self, operands: [Value; N]) -> [Value; N] {
        let shape = self.common_shape(&operands).unwrap_or_default();
        operands.map(|x| self.expand(x, &shape))
    }

    /// A `chlo` op that leaves unsaid which axes go together.
    pub fn binary(&self, kind: OpKind, x: Value, y: Value) -> Value {
        self.broadcasting(self.new_op(kind, &[x, y]), None)
    }

    /// A `chlo` op that names the axes of the operand with fewer.
    pub fn binary_along(&self, kind: OpKind, x: Value, y: Value) -> Value {
        self.broadcasting(self.naming_axes(self.new_op(kind, &[x, y])), None)
    }

    pub fn test(&self, direction: &str, x: Value, y: Value) -> Value {
        self.broadcasting(self.comparison(direction, x, y), None)
    }

    pub fn test_along(&self, direction: &str, x: Value, y: Value) -> Value {
        self.broadcasting(self.naming_axes(self.comparison(direction, x, y)), None)
    }

    pub fn comparison(&self, direction: &str, x: Value, y: Value) -> NewOp {
        let direction = attrs::case("chlo", "comparison_direction", direction);
        self.new_op(chlo::BroadcastCompare, &[x, y]).attr(sym!("comparison_direction"), direction)
    }

    pub fn naming_axes(&self, new: NewOp) -> NewOp {
        let ranks = new.operands[0].ty().rank().zip(new.operands[1].ty().rank());
        let places = ranks.filter(|(a, b)| a != b).map(|(a, b)| axes(a.abs_diff(b)..a.max(b)));
        let places = places.map(|places| Attr::dense_array(Type::i64(), &places));
        new.optional_attr(sym!("broadcast_dimensions"), places)
    }

    /// Makes the `chlo` op with the type given, or else with the one that its operands imply.
    pub fn broadcasting(&self, new: NewOp, ty: Option<Type>) -> Value {
        let last = element(new.operands[new.operands.len() - 1]);
        let element = match new.kind {
            chlo::BroadcastCompare => Type::i1(),
            chlo::BroadcastComplex => Type::complex(last),
            _ => last,
        };
        let shape = self.common_shape(&new.operands);
        if !self.is_kernel() {
            return self.typed(new, ty.unwrap_or(Type::shaped(shape.as_deref(), element)));
        }
        let shape = shape.unwrap_or_default();
        let operands: Vec<Value> = new.operands.iter().map(|&x| self.expand(x, &shape)).collect();
        crate::chlo::without_broadcast(self, new.kind, new.dict(), &operands, element)
    }
}
