//! A [`Build`] for the lowerings that print as TensorFlow's do: it folds nothing, and has the
//! constants of other widths that those use.

use std::ops::Deref;

use tfmill_dialect_standard::arith;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Op, OpKind, Type, Value, sym};

use crate::build::Build;

/// Builds what replaces one op, just before it.
pub struct Replacement<'a> {
    build: Build<'a>,
    root: Op,
}

impl<'a> Deref for Replacement<'a> {
    type Target = Build<'a>;

    fn deref(&self) -> &Build<'a> {
        &self.build
    }
}

impl<'a> Replacement<'a> {
    pub fn new(ed: &'a mut Editor, root: Op) -> Self {
        Self { build: Build::before(ed, root), root }
    }

    /// Replaces the op. A value whose op was built here takes the type of the result it replaces.
    pub fn finish(&self, values: &[Value]) -> Option<()> {
        let fitted = |(old, &new): (Value, &Value)| {
            let is_fresh = new.is_unused() && new.def().is_some() && new.constant().is_none();
            match new.ty() == old.ty() {
                true => new,
                false if is_fresh => {
                    self.edit(|ed| ed.set_type(new, old.ty()));
                    new
                }
                false => self.edit(|ed| tf::cast(ed, self.loc, new, old.ty())),
            }
        };
        let values: Vec<Value> = self.root.results().zip(values).map(fitted).collect();
        self.replace_all(self.root, values)
    }

    pub fn reduce(&self, kind: OpKind, input: Value, axes: Value, keep_dims: bool) -> Value {
        self.infer(
            self.op(kind, &[input, axes]).attr(sym!("keep_dims"), keep_dims),
            input.ty().element(),
        )
    }

    pub fn unfolded_cast(&self, value: Value, element: Type) -> Value {
        self.edit(|ed| tf::cast(ed, self.loc, value, value.ty().with_element(element)))
    }

    pub fn concat_along(&self, parts: &[Value], axis: Value) -> Value {
        self.tf(tf::ConcatV2, &[parts, &[axis]].concat())
    }

    pub fn unpack(&self, value: Value, axis: i64, count: usize) -> Vec<Value> {
        let unpack = self.op(tf::Unpack, &[value]).attr(sym!("axis"), axis);
        self.infer_all(unpack, &vec![value.ty().element(); count]).results().collect()
    }

    pub fn split(&self, value: Value, axis: Value, count: usize) -> Vec<Value> {
        let split = self.op(tf::Split, &[axis, value]);
        self.infer_all(split, &vec![value.ty().element(); count]).results().collect()
    }

    pub fn shape_as(&self, value: Value, element: Type) -> Value {
        let rank = value.ty().rank().map_or(tfmill_ir::DYNAMIC, |rank| rank as i64);
        self.typed(self.op(tf::Shape, &[value]), Type::tensor(&[rank], element))
    }

    /// # Panics
    /// Unless `ty` is static and [`is_numeric`].
    pub fn filled(&self, ty: Type, value: f64) -> Value {
        self.constant(Attr::splat(ty, value).expect("a static, numeric type"))
    }

    /// A scalar with the elements of `like`, which must be [`is_numeric`].
    pub fn scalar(&self, like: Type, value: f64) -> Value {
        self.filled(like.with_shape(&[]), value)
    }

    pub fn ints_as(&self, element: Type, values: &[i64]) -> Value {
        self.constant(vector(element, values))
    }

    pub fn i64s(&self, values: &[i64]) -> Value {
        self.ints_as(Type::i64(), values)
    }

    /// The same as [`Self::ints_as`], but an `arith.constant`.
    pub fn arith_ints(&self, element: Type, values: &[i64]) -> Value {
        self.edit(|ed| arith::constant(ed, self.loc, vector(element, values)))
    }
}

fn vector(element: Type, values: &[i64]) -> Attr {
    Attr::dense_ints(element, &[values.len() as i64], values)
}

/// Whether constants of this type's elements can be written: not strings, handles or references.
pub(crate) fn is_numeric(ty: Type) -> bool {
    ty.storage().is_some_and(|storage| storage != tfmill_ir::DType::String)
}
