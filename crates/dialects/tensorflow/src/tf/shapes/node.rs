//! An op as its shape function sees it.

use tfmill_ir::{Attr, Name, Op, Tensor, Type, Value, smallvec};
use tfmill_semantics::{Dims, Facts, Invalid, PartialShape, Result, Shapes};

use super::MISSING_ATTRIBUTE;
use crate::tf::meaning::Meaning;
use crate::types;

/// What an analysis knows about the contents of values.
pub trait Constants {
    fn value(&self, value: Value) -> Option<Tensor>;

    /// The elements of a partly known integer vector, with -1 for those that are unknown.
    fn partial_value(&self, _value: Value) -> Option<Dims> {
        None
    }
}

/// Knows the results of constant ops, and nothing else.
pub struct Literals;

impl Constants for Literals {
    fn value(&self, value: Value) -> Option<Tensor> {
        value.constant_tensor()
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub op: Op,
    constants: &'a dyn Constants,
    /// Puts the operands in the order of a primitive.
    meaning: Option<&'a Meaning>,
}

impl<'a> Node<'a> {
    pub fn new(op: Op, constants: &'a dyn Constants) -> Self {
        Self { op, constants, meaning: None }
    }

    pub fn as_primitive(self, meaning: &'a Meaning) -> Self {
        Self { meaning: Some(meaning), ..self }
    }

    pub fn facts(&self) -> &dyn Facts {
        self
    }

    fn operand(&self, index: usize) -> Option<Value> {
        match self.meaning {
            Some(meaning) => meaning.operand(self.op, index),
            None => self.op.operands().get(index),
        }
    }

    pub fn operand_type(&self, index: usize) -> Option<Type> {
        self.operand(index).map(Value::ty)
    }

    /// The one tensor type that a handle operand holds.
    pub fn held(&self, index: usize) -> Option<Type> {
        types::only_subtype(self.operand_type(index)?)
    }

    /// Shape functions see no defaults: most give up on an op that leaves an attribute out.
    pub fn attr<T>(&self, name: Name, read: impl FnOnce(Attr) -> Option<T>) -> Result<T> {
        self.op.attr(name).and_then(read).ok_or(MISSING_ATTRIBUTE)
    }

    /// The same shape for every result.
    pub fn each(&self, shape: PartialShape) -> Result<Shapes> {
        Ok(smallvec![shape; self.op.result_count()])
    }
}

impl Facts for Node<'_> {
    fn count(&self) -> usize {
        self.op.operand_count()
    }

    fn shape(&self, operand: usize) -> Option<&[i64]> {
        self.operand_type(operand)?.shape()
    }

    fn value(&self, operand: usize) -> Option<Tensor> {
        self.constants.value(self.operand(operand)?)
    }

    fn partial_value(&self, operand: usize) -> Option<Dims> {
        self.constants.partial_value(self.operand(operand)?)
    }
}

pub fn exactly<const N: usize>(values: &[i64]) -> Result<[i64; N]> {
    values.try_into().or(Err(Invalid("a list has the wrong length")))
}

pub fn known(sizes: &[i64]) -> PartialShape {
    Some(Dims::from_slice(sizes))
}
