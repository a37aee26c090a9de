//! A short way to write runs of `tf` ops.

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, Editor, Loc, Op, OpKind, Type, Value, sym};

/// Makes ops at the editor's insertion point, all with one location.
pub struct Emitter<'a> {
    pub ed: &'a mut Editor,
    pub loc: Loc,
}

impl<'a> Emitter<'a> {
    pub fn before(ed: &'a mut Editor, op: Op) -> Self {
        Self { ed: ed.before(op), loc: op.loc() }
    }

    pub fn op(&mut self, kind: OpKind, operands: &[Value], ty: Type) -> Value {
        kind.at(self.loc).operands(operands.iter().copied()).result(ty).value(self.ed)
    }

    pub fn constant(&mut self, value: Attr) -> Value {
        tf::constant(self.ed, self.loc, value)
    }

    pub fn scalar(&mut self, value: i64) -> Value {
        self.constant(Attr::dense_ints(Type::i32(), &[], &[value]))
    }

    pub fn vector(&mut self, values: &[i64]) -> Value {
        self.constant(Attr::dense_ints(Type::i32(), &[values.len() as i64], values))
    }

    pub fn reshape(&mut self, value: Value, shape: &[i64]) -> Value {
        let dims = self.vector(shape);
        self.op(tf::Reshape, &[value, dims], value.ty().with_shape(shape))
    }

    /// A variable that lives only in this function, and holds a `ty`.
    pub fn local_variable(&mut self, ty: Type) -> Value {
        self.op(tf::MlirLocalVarOp, &[], handle_type(ty))
    }

    pub fn read(&mut self, variable: Value, ty: Type) -> Value {
        self.op(tf::ReadVariableOp, &[variable], ty)
    }

    pub fn assign(&mut self, variable: Value, value: Value) -> Op {
        tf::AssignVariableOp.at(self.loc).operands([variable, value]).create(self.ed)
    }

    /// Like [`Emitter::assign`], but spells out that the shape is not checked.
    pub fn assign_any_shape(&mut self, variable: Value, value: Value) -> Op {
        let assign = tf::AssignVariableOp.at(self.loc).operands([variable, value]);
        assign.attr(sym!("validate_shape"), false).create(self.ed)
    }
}

/// The type of a handle to a variable that holds a `ty`.
pub fn handle_type(ty: Type) -> Type {
    Type::tensor(&[], types::resource(&[ty]))
}
