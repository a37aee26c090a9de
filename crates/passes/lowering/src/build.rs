//! Writes small graphs as nested expressions: `b.mul(x, b.add(y, b.like(y, 1.0)))`.

use std::cell::RefCell;

use tfmill_dialect_standard::{Function, arith};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, DYNAMIC, Editor, Loc, NewOp, Op, OpKind, Tensor, Type, Value, sym};
use tfmill_rewrite::try_fold;

/// Makes ops in front of one that is being replaced, with its location.
pub struct Build<'a> {
    ed: RefCell<&'a mut Editor>,
    pub loc: Loc,
    constant_kind: OpKind,
}

impl<'a> Build<'a> {
    /// Its constants are `tf.Const`.
    pub fn before(ed: &'a mut Editor, op: Op) -> Self {
        Self { ed: RefCell::new(ed.before(op)), loc: op.loc(), constant_kind: tf::Const }
    }

    /// Its constants are `arith.constant`.
    pub fn plain(ed: &'a mut Editor, op: Op) -> Self {
        Self { constant_kind: arith::Constant, ..Self::before(ed, op) }
    }

    /// Its constants are `tfl.pseudo_const`.
    pub fn lite(ed: &'a mut Editor, op: Op) -> Self {
        Self { constant_kind: tfmill_dialect_tflite::Const, ..Self::before(ed, op) }
    }

    pub fn edit<R>(&self, work: impl FnOnce(&mut Editor) -> R) -> R {
        work(&mut self.ed.borrow_mut())
    }

    pub fn op(&self, kind: OpKind, operands: &[Value]) -> NewOp {
        kind.at(self.loc).operands(operands.iter().copied())
    }

    pub fn create(&self, new: NewOp) -> Op {
        self.edit(|ed| new.create(ed))
    }

    pub fn typed(&self, new: NewOp, ty: Type) -> Value {
        self.create(new.result(ty)).result(0)
    }

    /// Replaces `old`, and gives what a pattern does when it has applied.
    pub fn replace(&self, old: Op, value: Value) -> Option<()> {
        if value.def().is_some() && value.is_unused() {
            let ty = tf::shapes::meet(old.ty(), value.ty());
            self.edit(|ed| ed.set_type(value, ty));
        }
        self.replace_all(old, [value])
    }

    pub fn replace_all(&self, old: Op, values: impl IntoIterator<Item = Value>) -> Option<()> {
        self.edit(|ed| ed.replace_op(old, values));
        Some(())
    }

    /// Replaces `old` with a `tfl.reshape` of `x`, in whose shape one size may be unknown.
    pub fn replace_with_reshape(&self, old: Op, x: Value) -> Option<()> {
        let shape = old.ty().shape().filter(|shape| is_spellable(shape))?;
        self.replace_with(old, self.op(tfmill_dialect_tflite::Reshape, &[x, self.ints(shape)]))
    }

    /// Replaces `old` with an op of the same result types.
    pub fn replace_with(&self, old: Op, new: NewOp) -> Option<()> {
        self.edit(|ed| new.replace(ed, old));
        Some(())
    }

    pub fn constant(&self, value: Attr) -> Value {
        let new = self.constant_kind.at(self.loc).attr(sym!("value"), value).results(value.ty());
        self.create(new).result(0)
    }

    pub fn tensor(&self, tensor: Tensor) -> Value {
        self.constant(Attr::tensor(tensor))
    }

    /// An `i32` scalar.
    pub fn int(&self, value: i64) -> Value {
        self.constant(Attr::dense_ints(Type::i32(), &[], &[value]))
    }

    /// An `i32` vector.
    pub fn ints(&self, values: &[i64]) -> Value {
        self.constant(Attr::dense_ints(Type::i32(), &[values.len() as i64], values))
    }

    /// An `i32` matrix of two columns, such as paddings.
    pub fn pairs(&self, rows: &[[i64; 2]]) -> Value {
        self.constant(Attr::dense_ints(Type::i32(), &[rows.len() as i64, 2], rows.as_flattened()))
    }

    /// # Panics
    /// If the elements are not numbers.
    pub fn splat(&self, shape: &[i64], element: Type, value: f64) -> Value {
        self.constant(Attr::splat(Type::tensor(shape, element), value).expect("a numeric type"))
    }

    /// A scalar with the element type of `x`.
    pub fn like(&self, x: Value, value: f64) -> Value {
        self.splat(&[], x.ty().element(), value)
    }

    pub fn no_value(&self) -> Value {
        self.edit(|ed| tfmill_dialect_tflite::no_value(ed, self.loc))
    }

    /// A `tf` op with results of these element types, and the shapes that inference gives.
    pub fn infer_all(&self, mut new: NewOp, elements: &[Type]) -> Op {
        let given = new.dict();
        for spec in new.kind.info().attrs.iter().filter(|spec| !given.contains(spec.name)) {
            new = new.optional_attr(spec.name, spec.default);
        }
        let op = self.create(new.results(elements.iter().map(|&element| Type::unranked(element))));
        self.edit(|ed| tf::shapes::refine_results(ed, op));
        op
    }

    pub fn infer(&self, new: NewOp, element: Type) -> Value {
        self.infer_all(new, &[element]).result(0)
    }

    /// A `tf` op whose result has the element type of its first operand.
    pub fn tf(&self, kind: OpKind, operands: &[Value]) -> Value {
        self.infer(self.op(kind, operands), operands[0].ty().element())
    }

    /// What a value that was just made folds to, so that later shapes can use it.
    pub fn folded(&self, value: Value) -> Value {
        self.edit(|ed| {
            let Some(op) = value.def().filter(|op| op.result_count() == 1) else { return value };
            // A user keeps hold of whatever replaces the value.
            let holder = tf::Identity.at(self.loc).operand(value).result(value.ty()).create(ed);
            ed.with_point(ed.point(), |ed| try_fold(ed, op));
            let value = holder.operand(0);
            ed.erase(holder);
            value
        })
    }

    pub fn cast(&self, x: Value, element: Type) -> Value {
        if x.ty().element() == element {
            return x;
        }
        let cast = self.op(tf::Cast, &[x]).attr(sym!("Truncate"), false);
        self.folded(self.typed(cast, x.ty().with_element(element)))
    }

    pub fn transpose(&self, x: Value, permutation: &[i64]) -> Value {
        self.tf(tf::Transpose, &[x, self.ints(permutation)])
    }

    pub fn reshape(&self, x: Value, shape: &[i64]) -> Value {
        self.tf(tf::Reshape, &[x, self.ints(shape)])
    }

    /// A `tfl.reshape`.
    pub fn reshaped(&self, x: Value, shape: &[i64]) -> Value {
        let reshape = self.op(tfmill_dialect_tflite::Reshape, &[x, self.ints(shape)]);
        self.typed(reshape, x.ty().with_shape(shape))
    }

    pub fn add(&self, x: Value, y: Value) -> Value {
        self.tf(tf::AddV2, &[x, y])
    }

    pub fn sub(&self, x: Value, y: Value) -> Value {
        self.tf(tf::Sub, &[x, y])
    }

    pub fn mul(&self, x: Value, y: Value) -> Value {
        self.tf(tf::Mul, &[x, y])
    }

    pub fn div(&self, x: Value, y: Value) -> Value {
        self.tf(tf::RealDiv, &[x, y])
    }

    pub fn plus(&self, x: Value, number: f64) -> Value {
        self.add(x, self.like(x, number))
    }

    pub fn times(&self, x: Value, number: f64) -> Value {
        self.mul(x, self.like(x, number))
    }

    pub fn compare(&self, kind: OpKind, x: Value, y: Value) -> Value {
        self.infer(self.op(kind, &[x, y]), Type::i1())
    }

    pub fn select(&self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.infer(self.op(tf::SelectV2, &[condition, if_true, if_false]), if_true.ty().element())
    }

    pub fn expand_dims(&self, x: Value, axis: i64) -> Value {
        self.tf(tf::ExpandDims, &[x, self.int(axis)])
    }

    pub fn concat(&self, parts: &[Value], axis: i64) -> Value {
        self.folded(self.tf(tf::ConcatV2, &[parts, &[self.int(axis)]].concat()))
    }

    pub fn shape(&self, x: Value) -> Value {
        self.folded(self.infer(self.op(tf::Shape, &[x]), Type::i32()))
    }

    /// The size of one axis, as a scalar that is constant if it can be.
    pub fn size(&self, x: Value, axis: usize) -> Value {
        match x.ty().dim(axis).filter(|&size| size != DYNAMIC) {
            Some(size) => self.int(size),
            None => self.gather(self.shape(x), self.int(axis as i64), 0),
        }
    }

    pub fn gather(&self, x: Value, indices: Value, axis: i64) -> Value {
        self.tf(tf::GatherV2, &[x, indices, self.int(axis)])
    }

    pub fn vector(&self, scalars: &[Value]) -> Value {
        if scalars.is_empty() { self.ints(&[]) } else { self.folded(self.tf(tf::Pack, scalars)) }
    }

    /// Reshapes to scalar sizes, keeping in the type those that are constant.
    pub fn reshape_to(&self, x: Value, sizes: &[Value]) -> Value {
        let known = |size: &Value| size.constant_tensor().and_then(|size| size.single_int());
        let shape: Vec<i64> = sizes.iter().map(|size| known(size).unwrap_or(DYNAMIC)).collect();
        self.typed(self.op(tf::Reshape, &[x, self.vector(sizes)]), x.ty().with_shape(&shape))
    }

    pub fn product(&self, sizes: impl IntoIterator<Item = Value>) -> Value {
        sizes.into_iter().fold(self.int(1), |all, size| self.folded(self.mul(all, size)))
    }

    /// `0, 1, ..., limit - 1`
    pub fn range(&self, limit: Value) -> Value {
        self.folded(self.tf(tf::Range, &[self.int(0), limit, self.int(1)]))
    }
}

/// Whether a constant can give a reshape this shape, with -1 for the size that is unknown.
pub fn is_spellable(shape: &[i64]) -> bool {
    let unknown = shape.iter().filter(|&&size| size == DYNAMIC).count();
    unknown == 0 || (unknown == 1 && !shape.contains(&0))
}

/// Gives each function the types that its arguments and returned values now have.
pub fn sync_signatures(ed: &mut Editor, module: Op) {
    for function in Function::all_in(module).filter(|function| function.entry().is_some()) {
        function.sync_signature(ed);
    }
}

/// The highest or lowest scalar of a numeric type.
pub fn limit(element: Type, is_highest: bool) -> Attr {
    let width = element.bit_width().unwrap_or(64).min(64);
    let integer = match element.is_unsigned() || width == 1 {
        true => -i64::from(is_highest),
        false if is_highest => i64::MAX >> (64 - width),
        false => i64::MIN >> (64 - width),
    };
    let infinity = if is_highest { f64::INFINITY } else { f64::NEG_INFINITY };
    let float = Attr::splat(Type::tensor(&[], element), infinity).filter(|_| !element.is_int());
    float.unwrap_or_else(|| Attr::dense_ints(element, &[], &[integer]))
}
