//! Makes the ops that both targets have, each in its own spelling.
//!
//! Which op holds a constant, and in what type, follows TensorFlow's output from case to case.

use tfmill_dialect_standard::arith;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Editor, NewOp, Op, OpKind, Type, Value, sym};
use tfmill_passes_lowering::build::Build;

use crate::axes::{number, padded, pairs, permuted};
use crate::lite;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Lite,
    Tf,
}

/// An op of `tfl`, and its counterpart in `tf`.
pub type Pair = (OpKind, OpKind);

pub struct Emit<'a> {
    build: Build<'a>,
    target: Target,
}

pub fn vector(element: Type, values: &[i64]) -> Attr {
    Attr::dense_ints(element, &[values.len() as i64], values)
}

pub fn scalar(element: Type, value: i64) -> Attr {
    Attr::dense_ints(element, &[], &[value])
}

impl<'a> Emit<'a> {
    pub fn before(ed: &'a mut Editor, op: Op, target: Target) -> Self {
        Self { build: Build::before(ed, op), target }
    }

    pub fn is_lite(&self) -> bool {
        self.target == Target::Lite
    }

    pub fn choose<T>(&self, (lite, tf): (T, T)) -> T {
        if self.is_lite() { lite } else { tf }
    }

    pub fn edit<R>(&self, work: impl FnOnce(&mut Editor) -> R) -> R {
        self.build.edit(work)
    }

    pub fn op(&self, kind: OpKind, operands: &[Value]) -> NewOp {
        self.build.op(kind, operands)
    }

    pub fn either(&self, kinds: Pair, operands: &[Value]) -> NewOp {
        self.op(self.choose(kinds), operands)
    }

    /// Attributes that are not given get their defaults.
    pub fn create(&self, mut new: NewOp) -> Op {
        let given = new.dict();
        for spec in new.kind.info().attrs.iter().filter(|spec| !given.contains(spec.name)) {
            let is_activation = spec.name == tfl::attrs::activation();
            new = new.optional_attr(
                spec.name,
                if is_activation { Some("NONE".into()) } else { spec.default },
            );
        }
        self.build.create(new)
    }

    pub fn typed(&self, new: NewOp, ty: Type) -> Value {
        self.create(new.result(ty)).result(0)
    }

    pub fn apply(&self, kinds: Pair, operands: &[Value], ty: Type) -> Value {
        self.typed(self.either(kinds, operands), ty)
    }

    fn constant_of(&self, kind: OpKind, value: Attr) -> Value {
        self.create(self.op(kind, &[]).attr(sym!("value"), value).results(value.ty())).result(0)
    }

    /// The usual constant: `arith.constant` for `tfl`, and `tf.Const`.
    pub fn constant(&self, value: Attr) -> Value {
        self.constant_of(self.choose((arith::Constant, tf::Const)), value)
    }

    /// The constant of the target's own dialect.
    pub fn own_constant(&self, value: Attr) -> Value {
        self.constant_of(self.choose((tfl::Const, tf::Const)), value)
    }

    pub fn arith_constant(&self, value: Attr) -> Value {
        self.constant_of(arith::Constant, value)
    }

    /// A scalar with the elements of `like`.
    pub fn number(&self, like: Type, value: f64) -> Option<Value> {
        Some(self.constant(Attr::splat(like.with_shape(&[]), value)?))
    }

    pub fn i32s(&self, values: &[i64]) -> Value {
        self.constant(vector(Type::i32(), values))
    }

    pub fn i64s(&self, values: &[i64]) -> Value {
        self.constant(vector(Type::i64(), values))
    }

    /// Axes or positions, in the type that the target prefers.
    pub fn indices(&self, values: &[i64]) -> Value {
        self.constant(vector(self.choose((Type::i32(), Type::i64())), values))
    }

    pub fn cast(&self, x: Value, element: Type) -> Value {
        self.apply((tfl::Cast, tf::Cast), &[x], x.ty().with_element(element))
    }

    pub fn cast_if_needed(&self, x: Value, element: Type) -> Value {
        if x.ty().element() == element { x } else { self.cast(x, element) }
    }

    /// Most `tfl` ops take sizes and axes only in 32 bits.
    pub fn narrowed(&self, x: Value) -> Value {
        if self.is_lite() { self.cast(x, Type::i32()) } else { x }
    }

    pub fn transpose(&self, x: Value, order: &[i64]) -> Option<Value> {
        if order.is_sorted() {
            return Some(x);
        }
        let ty = permuted(x.ty(), order)?;
        let order = self.narrowed(self.own_constant(vector(Type::i64(), order)));
        Some(self.apply((tfl::Transpose, tf::Transpose), &[x, order], ty))
    }

    /// One size may be unknown.
    pub fn reshape(&self, x: Value, shape: &[i64]) -> Value {
        if x.ty().shape() == Some(shape) {
            return x;
        }
        self.reshape_by(
            x,
            self.arith_constant(vector(Type::i64(), shape)),
            x.ty().with_shape(shape),
        )
    }

    pub fn reshape_by(&self, x: Value, shape: Value, ty: Type) -> Value {
        self.apply((tfl::Reshape, tf::Reshape), &[x, self.narrowed(shape)], ty)
    }

    pub fn shape(&self, x: Value, element: Type) -> Option<Value> {
        Some(self.apply(
            (tfl::Shape, tf::Shape),
            &[x],
            Type::tensor(&[x.ty().rank()? as i64], element),
        ))
    }

    /// Drops the first axis.
    pub fn squeeze(&self, x: Value) -> Option<Value> {
        let new = self
            .either((tfl::Squeeze, tf::Squeeze), &[x])
            .attr(sym!("squeeze_dims"), Attr::array([0i64]));
        Some(self.typed(new, x.ty().with_shape(x.ty().shape()?.get(1..)?)))
    }

    pub fn slice(&self, x: Value, start: Value, sizes: Value, shape: &[i64]) -> Value {
        self.apply((tfl::Slice, tf::Slice), &[x, start, sizes], x.ty().with_shape(shape))
    }

    pub fn strided_slice(&self, x: Value, bounds: [Value; 3], ty: Type) -> Value {
        let new = self.either((tfl::StridedSlice, tf::StridedSlice), &[x]).operands(bounds);
        self.typed(if self.is_lite() { lite::without_masks(new) } else { new }, ty)
    }

    /// `axis_type` is that of the operand in which `tf` takes the axis.
    pub fn concatenate(&self, parts: &[Value], axis: i64, axis_type: Type, ty: Type) -> Value {
        let new = match self.target {
            Target::Lite => lite::concatenation(self.op(tfl::Concatenation, parts), axis),
            Target::Tf => {
                self.op(tf::ConcatV2, parts).operand(self.constant(scalar(axis_type, axis)))
            }
        };
        self.typed(new, ty)
    }

    /// A vector of scalars.
    pub fn pack(&self, scalars: &[Value]) -> Option<Value> {
        let count = scalars.len() as i64;
        let mut new = self.either((tfl::Pack, tf::Pack), scalars);
        if self.is_lite() {
            new = new.attr(sym!("axis"), lite::int(0)).attr(sym!("values_count"), lite::int(count));
        }
        Some(self.typed(new, scalars.first()?.ty().with_shape(&[count])))
    }

    /// No amount may be negative.
    pub fn pad(&self, x: Value, edges: &[[i64; 2]], fill: Value) -> Option<Value> {
        let amounts = self.arith_constant(pairs(edges));
        let is_zero = number(fill).is_some_and(|fill| fill.to_bits() == 0);
        let new = match self.is_lite() && is_zero {
            true => self.op(tfl::Pad, &[x, amounts]),
            false => self.either((tfl::PadV2, tf::PadV2), &[x, amounts, fill]),
        };
        Some(self.typed(new, padded(x.ty(), edges)?))
    }
}
