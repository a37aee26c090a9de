//! Lets an update of variables be written as arithmetic. Ops are made in the order in which Rust
//! evaluates the formula.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Sub};

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, Editor, Op, OpKind, Type, Value};

use crate::emit::Emitter;

/// A tensor, or the handle of a variable.
#[derive(Clone, Copy)]
pub struct Term<'a, 'e> {
    value: Value,
    /// The type of the numbers in the formula.
    element: Type,
    emit: &'a RefCell<Emitter<'e>>,
}

/// Replaces `op`, which has no results, by `formula` of its operands.
pub fn step<const N: usize>(
    ed: &mut Editor,
    op: Op,
    formula: impl FnOnce([Term<'_, '_>; N]),
) -> Option<()> {
    let operands: [Value; N] = op.operand_array()?;
    let element = types::drop_ref(operands.last()?.ty()).element();
    // Optimizers have constants, which the quantized types cannot hold.
    if N > 3 && number(element, 1.0).is_none() {
        return None;
    }
    let emit = RefCell::new(Emitter::before(ed, op));
    formula(operands.map(|value| Term { value, element, emit: &emit }));
    ed.erase(op);
    Some(())
}

fn number(element: Type, value: f64) -> Option<Attr> {
    Attr::splat(Type::tensor(&[], element), value)
}

impl Term<'_, '_> {
    fn make(self, kind: OpKind, operands: &[Value], ty: Type) -> Self {
        Self { value: self.emit.borrow_mut().op(kind, operands, ty), ..self }
    }

    /// A scalar of the same formula.
    pub fn constant(self, value: f64) -> Self {
        let value = number(self.element, value).expect("checked before the formula ran");
        Self { value: self.emit.borrow_mut().constant(value), ..self }
    }

    pub fn read(self) -> Self {
        let ty = types::only_subtype(self.value.ty()).unwrap_or(Type::unranked(self.element));
        self.make(tf::ReadVariableOp, &[self.value], ty)
    }

    pub fn assign(self, new: Self) {
        self.emit.borrow_mut().assign_any_shape(self.value, new.value);
    }

    pub fn map(self, kind: OpKind) -> Self {
        self.make(kind, &[self.value], self.value.ty())
    }

    pub fn zip(self, kind: OpKind, other: Self) -> Self {
        let element = if kind == tf::Greater { Type::i1() } else { self.element };
        self.make(kind, &[self.value, other.value], broadcast(&[self, other], element))
    }

    pub fn clip(self, low: Self, high: Self) -> Self {
        self.make(tf::ClipByValue, &[self.value, low.value, high.value], self.value.ty())
    }

    pub fn select(self, then: Self, otherwise: Self) -> Self {
        let ty = broadcast(&[self, then, otherwise], self.element);
        self.make(tf::SelectV2, &[self.value, then.value, otherwise.value], ty)
    }
}

fn broadcast(terms: &[Term<'_, '_>], element: Type) -> Type {
    let scalar = Type::tensor(&[], element);
    let widen = |ty, term: &Term<'_, '_>| types::broadcast_type(ty, term.value.ty(), element);
    terms.iter().try_fold(scalar, widen).unwrap_or(Type::unranked(element))
}

macro_rules! operators {
    ($($operator:ident $method:ident $kind:ident),*) => {
        $(impl $operator for Term<'_, '_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.zip(tf::$kind, other)
            }
        })*
    };
}

operators!(Add add AddV2, Sub sub Sub, Mul mul Mul, Div div Div);

impl Neg for Term<'_, '_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(tf::Neg)
    }
}
