//! Writing formulas in `tf` ops, with result types inferred.

use std::cell::RefCell;

use tfmill_dialect_standard::arith;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, NewOp, Op, OpKind, Type, Value, sym};

/// Builds the replacement of one op, just before it. Methods take `&self`, so that calls can nest.
pub struct Builder<'a> {
    ed: RefCell<&'a mut Editor>,
    root: Op,
}

macro_rules! binary_ops {
    ($($method:ident $kind:ident),*) => {$(
        pub fn $method(&self, a: Value, b: Value) -> Value {
            self.op(tf::$kind, &[a, b])
        }
    )*};
}

impl<'a> Builder<'a> {
    pub fn new(ed: &'a mut Editor, root: Op) -> Self {
        Self { ed: RefCell::new(ed.before(root)), root }
    }

    /// Replaces the op. A value whose op was built here takes the type of the result it replaces.
    pub fn finish(&self, values: &[Value]) -> Option<()> {
        let ed = &mut **self.ed.borrow_mut();
        let fitted = |(old, &new): (Value, &Value)| {
            let is_fresh = new.is_unused() && new.def().is_some() && new.constant().is_none();
            match new.ty() == old.ty() {
                true => new,
                false if is_fresh => {
                    ed.set_type(new, old.ty());
                    new
                }
                false => tf::cast(ed, self.root.loc(), new, old.ty()),
            }
        };
        let values: Vec<Value> = self.root.results().zip(values).map(fitted).collect();
        ed.replace_op(self.root, values);
        Some(())
    }

    /// An op to give attributes and results, and then to [`Builder::make`].
    pub fn start(&self, kind: OpKind, operands: &[Value]) -> NewOp {
        kind.at(self.root.loc()).operands(operands.iter().copied())
    }

    /// Makes the op with exactly the result types given.
    pub fn make(&self, op: NewOp) -> Op {
        op.create(&mut self.ed.borrow_mut())
    }

    /// Makes the op with `count` results of `element`, whose shapes are inferred.
    pub fn infer(&self, op: NewOp, element: Type, count: usize) -> Op {
        let op =
            self.make(op.results(std::iter::repeat_n(Type::unranked(element.element()), count)));
        tf::shapes::refine_results(&mut self.ed.borrow_mut(), op);
        op
    }

    /// An op whose result has the elements of its first operand.
    pub fn op(&self, kind: OpKind, operands: &[Value]) -> Value {
        self.infer(self.start(kind, operands), operands[0].ty(), 1).result(0)
    }

    pub fn typed(&self, kind: OpKind, operands: &[Value], ty: Type) -> Value {
        self.make(self.start(kind, operands).result(ty)).result(0)
    }

    binary_ops!(add AddV2, sub Sub, mul Mul, div Div, reshape Reshape, transpose Transpose, expand_dims ExpandDims);

    pub fn compare(&self, kind: OpKind, a: Value, b: Value) -> Value {
        let is_equality = matches!(kind, tf::Equal | tf::NotEqual);
        let op = self
            .start(kind, &[a, b])
            .optional_attr(sym!("incompatible_shape_error"), is_equality.then(|| true.into()));
        self.infer(op, Type::i1(), 1).result(0)
    }

    pub fn select(&self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.infer(self.start(tf::SelectV2, &[condition, if_true, if_false]), if_true.ty(), 1)
            .result(0)
    }

    pub fn reduce(&self, kind: OpKind, input: Value, axes: Value, keep_dims: bool) -> Value {
        self.infer(
            self.start(kind, &[input, axes]).attr(sym!("keep_dims"), keep_dims),
            input.ty(),
            1,
        )
        .result(0)
    }

    pub fn cast(&self, value: Value, element: Type) -> Value {
        tf::cast(
            &mut self.ed.borrow_mut(),
            self.root.loc(),
            value,
            value.ty().with_element(element),
        )
    }

    pub fn concat(&self, parts: &[Value], axis: Value) -> Value {
        self.op(tf::ConcatV2, &[parts, &[axis]].concat())
    }

    pub fn unpack(&self, value: Value, axis: i64, count: usize) -> Vec<Value> {
        self.infer(self.start(tf::Unpack, &[value]).attr(sym!("axis"), axis), value.ty(), count)
            .results()
            .collect()
    }

    pub fn split(&self, value: Value, axis: Value, count: usize) -> Vec<Value> {
        self.infer(self.start(tf::Split, &[axis, value]), value.ty(), count).results().collect()
    }

    pub fn shape(&self, value: Value, element: Type) -> Value {
        let rank = value.ty().rank().map_or(tfmill_ir::DYNAMIC, |rank| rank as i64);
        self.typed(tf::Shape, &[value], Type::tensor(&[rank], element))
    }

    pub fn constant(&self, value: Attr) -> Value {
        tf::constant(&mut self.ed.borrow_mut(), self.root.loc(), value)
    }

    /// # Panics
    /// Unless `ty` is static and [`is_numeric`].
    pub fn splat(&self, ty: Type, value: f64) -> Value {
        self.constant(Attr::splat(ty, value).expect("a static, numeric type"))
    }

    /// A scalar with the elements of `like`, which must be [`is_numeric`].
    pub fn scalar(&self, like: Type, value: f64) -> Value {
        self.splat(like.with_shape(&[]), value)
    }

    pub fn ints(&self, element: Type, values: &[i64]) -> Value {
        self.constant(vector(element, values))
    }

    pub fn i64s(&self, values: &[i64]) -> Value {
        self.ints(Type::i64(), values)
    }

    /// The same as [`Builder::ints`], but an `arith.constant`.
    pub fn arith_ints(&self, element: Type, values: &[i64]) -> Value {
        arith::constant(&mut self.ed.borrow_mut(), self.root.loc(), vector(element, values))
    }
}

fn vector(element: Type, values: &[i64]) -> Attr {
    Attr::dense_ints(element, &[values.len() as i64], values)
}

/// Whether constants of this type's elements can be written: not strings, handles or references.
pub(crate) fn is_numeric(ty: Type) -> bool {
    ty.storage().is_some_and(|storage| storage != tfmill_ir::DType::String)
}
