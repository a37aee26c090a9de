//! Builds the HLO that replaces one op.
//!
//! No method fails by itself. An op that would be invalid spoils the builder, and the whole
//! rewrite is then undone.

mod arrays;
mod broadcasts;
mod regions;
mod sizes;
mod terms;

use std::cell::{Cell, RefCell};

pub use regions::{Windows, identity_of};
pub use terms::Term;
use tfmill_dialect_hlo::{Family, attrs, chlo, infer, mhlo};
use tfmill_dialect_standard::{quant, tensor};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{
    Attr, Editor, Loc, NewOp, Op, OpKind, Type, TypeKind, Value, shapes_compatible, sym,
};

/// Upstream has three sources of HLO, and each spells the same thing in its own way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// The patterns of `xla-legalize-tf`.
    Pattern,
    /// Their copy in `tf-stablehlo`, which writes out more defaults.
    Lite,
    /// XLA's kernels: static shapes, no `chlo`, and no constants with many equal elements.
    Kernel,
}

/// Gives the values that replace the op's results. An unused result may stand for itself.
pub type Lowering = fn(&Hlo, Op) -> Option<Vec<Value>>;
pub type Table = &'static [(&'static [OpKind], Lowering)];

pub fn one(value: impl Into<Value>) -> Option<Vec<Value>> {
    Some(vec![value.into()])
}

pub fn rows(tables: &[Table]) -> impl Iterator<Item = (OpKind, Lowering)> {
    let rows = tables.iter().copied().flatten();
    rows.flat_map(|&(kinds, lowering)| kinds.iter().map(move |&kind| (kind, lowering)))
}

pub fn is_number(ty: Type) -> bool {
    let element = ty.element();
    element.is_int() || element.is_float() || element.is_complex()
}

/// The sizes of a value that is known to be ranked.
pub fn sizes(x: Value) -> &'static [i64] {
    x.ty().shape().unwrap_or_default()
}

pub fn element(x: Value) -> Type {
    x.ty().element()
}

pub fn real_part(element: Type) -> Type {
    if let TypeKind::Complex(part) = *element.kind() { part } else { element }
}

pub fn constant_int(value: Value) -> Option<i64> {
    value.constant_tensor()?.single_int()
}

/// An axis that may count from the end.
pub fn axis_of(x: Value, axis: i64) -> Option<usize> {
    tfmill_semantics::dims::axis(axis, x.ty().rank()?).ok()
}

/// The axes of `x` that a constant names.
pub fn named_axes(x: Value, list: Value) -> Option<Vec<i64>> {
    list.constant_ints()?.into_iter().map(|axis| Some(axis_of(x, axis)? as i64)).collect()
}

pub fn axes(range: std::ops::Range<usize>) -> Vec<i64> {
    range.map(|axis| axis as i64).collect()
}

/// `list`, with another item at one place.
pub fn with_item(list: &[i64], place: usize, item: i64) -> Vec<i64> {
    list.iter().enumerate().map(|(index, &own)| if index == place { item } else { own }).collect()
}

pub struct Hlo {
    ed: RefCell<Editor>,
    loc: Loc,
    pub family: Family,
    pub style: Style,
    is_spoiled: Cell<bool>,
}

impl Hlo {
    /// Replaces `op` with the `mhlo` that `lowering` makes, or changes nothing.
    pub fn rewrite(
        ed: &mut Editor,
        op: Op,
        style: Style,
        lowering: impl FnOnce(&Self, Op) -> Option<Vec<Value>>,
    ) -> Option<()> {
        Self::rewrite_in(Family::Mhlo, ed, op, style, lowering)
    }

    pub fn rewrite_in(
        family: Family,
        ed: &mut Editor,
        op: Op,
        style: Style,
        lowering: impl FnOnce(&Self, Op) -> Option<Vec<Value>>,
    ) -> Option<()> {
        ed.attempt(|ed| {
            let lent = RefCell::new(std::mem::take(ed.before(op)));
            let h = Self { ed: lent, loc: op.loc(), family, style, is_spoiled: Cell::new(false) };
            let outcome = lowering(&h, op).and_then(|values| h.replace(op, values));
            *ed = h.ed.into_inner();
            outcome
        })
    }

    fn replace(&self, op: Op, values: Vec<Value>) -> Option<()> {
        (values.len() == op.result_count()).then_some(())?;
        let values: Vec<Value> = values
            .into_iter()
            .zip(op.results())
            .map(|(new, old)| self.retyped(new, old.ty()))
            .collect();
        (!self.is_spoiled.get()).then_some(())?;
        self.edit(|ed| {
            for (old, new) in op.results().zip(values).filter(|(old, new)| old != new) {
                ed.replace_all_uses(old, new);
            }
            ed.erase(op);
        });
        Some(())
    }

    /// The same tensor, with more or less known of its shape.
    pub fn retyped(&self, x: Value, ty: Type) -> Value {
        self.require(element(x) == ty.element() && shapes_compatible(x.ty().shape(), ty.shape()));
        if x.ty() == ty { x } else { self.typed(self.new_op(tensor::Cast, &[x]), ty) }
    }

    pub fn edit<R>(&self, work: impl FnOnce(&mut Editor) -> R) -> R {
        work(&mut self.ed.borrow_mut())
    }

    pub fn require(&self, condition: bool) {
        self.is_spoiled.set(self.is_spoiled.get() || !condition);
    }

    pub fn is_kernel(&self) -> bool {
        self.style == Style::Kernel
    }

    pub fn dims(&self, values: &[i64]) -> Attr {
        self.family.dims(values)
    }

    pub fn case(&self, mnemonic: &str, case: &str) -> Attr {
        attrs::case(self.family.name(), mnemonic, case)
    }

    pub fn new_op(&self, kind: OpKind, operands: &[Value]) -> NewOp {
        self.family.kind(kind).at(self.loc).operands(operands.iter().copied())
    }

    pub fn create(&self, new: NewOp) -> Op {
        let op = self.edit(|ed| new.create(ed));
        if Family::of(op.kind()).is_some() {
            let is_plain = |ty: Type| {
                !ty.is_tensor()
                    || ty.rank().is_some()
                        && (is_number(ty)
                            || quant::is_quantized(ty)
                            || ty.element() == Type::index())
            };
            self.require(op.operands().chain(op.results()).map(Value::ty).all(is_plain));
            let fits = |shape: Option<Vec<i64>>| {
                op.results().types().all(|ty| shapes_compatible(ty.shape(), shape.as_deref()))
            };
            self.require(infer::result_shape(op).is_ok_and(fits));
        }
        op
    }

    pub fn typed(&self, new: NewOp, ty: Type) -> Value {
        self.create(new.result(ty)).result(0)
    }

    /// An op whose shape follows from its operands. It keeps the bounds of an operand of that shape.
    pub fn infer_all(&self, new: NewOp, elements: &[Type]) -> Vec<Value> {
        let unranked = elements.iter().map(|&element| Type::unranked(element));
        let op = self.edit(|ed| new.results(unranked).create(ed));
        let shape = infer::result_shape(op).ok().flatten();
        self.require(shape.is_some());
        let shape = shape.unwrap_or_default();
        let alike = op.operands().types().find(|ty| ty.shape() == Some(&shape));
        for (result, &element) in op.results().zip(elements) {
            let ty = alike.map_or(Type::tensor(&shape, element), |ty| ty.with_element(element));
            self.edit(|ed| ed.set_type(result, ty));
        }
        op.results().to_vec()
    }

    pub fn infer(&self, new: NewOp, element: Type) -> Value {
        self.infer_all(new, &[element])[0]
    }

    /// An op whose result has the elements of its last operand.
    pub fn op(&self, kind: OpKind, operands: &[Value]) -> Value {
        self.infer(self.new_op(kind, operands), element(operands[operands.len() - 1]))
    }

    /// The op that gives the result of `old`. It takes that type, unless that says too little.
    pub fn last(&self, new: NewOp, old: Op) -> Value {
        let ty = old.ty();
        match if self.is_kernel() { ty.static_shape() } else { ty.shape() } {
            Some(_) => self.typed(new, ty),
            None => self.infer(new, ty.element()),
        }
    }

    /// A `tf` op, for other patterns to take on.
    pub fn tf(&self, new: NewOp, element: Type) -> Value {
        let op = self.create(new.result(Type::unranked(element)));
        self.edit(|ed| tf::shapes::refine_results(ed, op));
        op.result(0)
    }

    pub fn tf_constant(&self, value: Attr) -> Value {
        self.edit(|ed| tf::constant(ed, self.loc, value))
    }

    pub fn constant(&self, value: Attr) -> Value {
        self.edit(|ed| self.family.constant(ed, self.loc, value))
    }

    pub fn ints(&self, element: Type, values: &[i64]) -> Value {
        self.constant(Attr::dense_ints(element, &[values.len() as i64], values))
    }

    pub fn int(&self, element: Type, value: i64) -> Value {
        self.constant(Attr::dense_ints(element, &[], &[value]))
    }

    pub fn scalar(&self, element: Type, number: f64) -> Value {
        self.splat(Type::tensor(&[], element), number)
    }

    pub fn splat(&self, ty: Type, number: f64) -> Value {
        if let Some(shape @ [_, ..]) = ty.static_shape().filter(|_| self.is_kernel()) {
            return self.spread(self.scalar(ty.element(), number), &[], shape);
        }
        let value = ty.static_shape().and_then(|_| Attr::splat(ty, number));
        self.require(value.is_some());
        self.constant(value.unwrap_or_else(|| Attr::dense_ints(Type::i1(), &[], &[0])))
    }

    /// `number`, in the shape and type of `x`.
    pub fn like(&self, x: Value, number: f64) -> Value {
        match x.ty().static_shape() {
            Some(_) => self.splat(x.ty(), number),
            None => self.constant_like(x, number),
        }
    }

    /// The same, but as a `chlo` op even if the shape is known.
    pub fn constant_like(&self, x: Value, number: f64) -> Value {
        let value = match real_part(element(x)) {
            _ if self.is_kernel() => return self.splat(x.ty(), number),
            part if part.is_float() => Attr::float(number, part),
            part => Attr::int(number as i64, part),
        };
        self.typed(self.new_op(chlo::ConstantLike, &[x]).attr(sym!("value"), value), x.ty())
    }

    pub fn convert(&self, x: Value, element: Type) -> Value {
        self.infer(self.new_op(mhlo::Convert, &[x]), element)
    }

    /// Converts only if the elements differ.
    pub fn cast(&self, x: Value, to: Type) -> Value {
        if element(x) == to { x } else { self.convert(x, to) }
    }

    pub fn compare(&self, direction: &str, x: Value, y: Value) -> Value {
        self.compare_as(None, direction, x, y)
    }

    /// A comparison whose default type `tf-stablehlo` writes out.
    pub fn compare_untyped(&self, direction: &str, x: Value, y: Value) -> Value {
        self.compare_as((self.style == Style::Lite).then_some("NOTYPE"), direction, x, y)
    }

    pub fn compare_as(&self, order: Option<&str>, direction: &str, x: Value, y: Value) -> Value {
        let new = (self.new_op(mhlo::Compare, &[x, y]))
            .attr(sym!("comparison_direction"), self.case("comparison_direction", direction))
            .optional_attr(
                sym!("compare_type"),
                order.map(|order| self.case("comparison_type", order)),
            );
        self.infer(new, Type::i1())
    }

    pub fn select(&self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.op(mhlo::Select, &[condition, if_true, if_false])
    }

    /// The real or the imaginary part.
    pub fn part(&self, kind: OpKind, x: Value) -> Value {
        self.infer(self.new_op(kind, &[x]), real_part(element(x)))
    }

    pub fn complex(&self, real: Value, imaginary: Value) -> Value {
        self.infer(self.new_op(mhlo::Complex, &[real, imaginary]), Type::complex(element(real)))
    }

    pub fn default_precision(&self) -> Attr {
        Attr::array([self.case("precision", "DEFAULT"); 2])
    }

    pub fn token(&self) -> Value {
        self.typed(self.new_op(mhlo::CreateToken, &[]), self.family.token())
    }

    pub fn custom_call(&self, target: &str, operands: &[Value]) -> NewOp {
        self.new_op(mhlo::CustomCall, operands).attr(sym!("call_target_name"), Attr::string(target))
    }
}
