//! The ops that make, read and write a buffer. An index or a size is a `tensor<1xi32>`.

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{DYNAMIC, Op, Result, Type, Value};

use crate::emit::Emitter;

/// The shape of a buffer, which is static and has at least one dimension.
pub fn shape_of(buffer: Value) -> &'static [i64] {
    buffer.ty().shape().expect("a buffer is ranked")
}

/// The type of a buffer for as many elements as `count`, an operand of `op`, says.
pub fn type_for(op: Op, count: Value, element_shape: &[i64], element: Type) -> Result<Type> {
    match count.constant_ints().as_deref() {
        Some(&[count]) if count >= 0 => Ok(Type::tensor(&with_rows(count, element_shape), element)),
        _ => Err(op.error("unknown max element count")),
    }
}

pub fn with_rows(rows: i64, element_shape: &[i64]) -> Vec<i64> {
    [&[rows], element_shape].concat()
}

/// The type in a variable that one of these passes made.
pub fn held_type(variable: Value) -> Type {
    types::only_subtype(variable.ty()).expect("a local variable has a subtype")
}

impl Emitter<'_> {
    pub fn load(&mut self, variable: Value) -> Value {
        self.read(variable, held_type(variable))
    }

    pub fn zeros(&mut self, ty: Type) -> Value {
        let mut zero = self.scalar(0);
        if ty.element() != Type::i32() {
            zero = self.op(tf::Cast, &[zero], ty.with_shape(&[]));
        }
        let shape = self.vector(ty.shape().unwrap_or_default());
        self.op(tf::BroadcastTo, &[zero, shape], ty)
    }

    pub fn incremented(&mut self, size: Value) -> Value {
        let one = self.vector(&[1]);
        self.op(tf::AddV2, &[size, one], size.ty())
    }

    pub fn decremented(&mut self, size: Value) -> Value {
        let one = self.vector(&[1]);
        self.op(tf::Sub, &[size, one], size.ty())
    }

    /// The coordinates at which row `index` starts.
    fn row_start(&mut self, buffer: Value, index: Value) -> Value {
        let rank = shape_of(buffer).len();
        if rank == 1 {
            return index;
        }
        let zeros = self.vector(&vec![0; rank - 1]);
        let axis = self.scalar(0);
        self.op(tf::ConcatV2, &[index, zeros, axis], index.ty().with_shape(&[rank as i64]))
    }

    /// An element, with a leading dimension of one.
    pub fn row(&mut self, buffer: Value, index: Value) -> Value {
        let shape = with_rows(1, &shape_of(buffer)[1..]);
        let size = self.vector(&shape);
        let start = self.row_start(buffer, index);
        self.op(tf::Slice, &[buffer, start, size], buffer.ty().with_shape(&shape))
    }

    pub fn element(&mut self, buffer: Value, index: Value) -> Value {
        let row = self.row(buffer, index);
        self.reshape(row, &shape_of(buffer)[1..])
    }

    /// `buffer` with another element, given with or without a leading dimension of one.
    pub fn with_element(&mut self, buffer: Value, index: Value, element: Value) -> Value {
        let shape = with_rows(1, &shape_of(buffer)[1..]);
        let is_row = element.ty().shape() == Some(&shape);
        let row = if is_row { element } else { self.reshape(element, &shape) };
        let start = self.row_start(buffer, index);
        self.op(tf::XlaDynamicUpdateSlice, &[buffer, row, start], buffer.ty())
    }

    pub fn gather(&mut self, buffer: Value, indices: Value) -> Value {
        let count = indices.ty().dim(0).unwrap_or(DYNAMIC);
        let shape = with_rows(count, &shape_of(buffer)[1..]);
        let ty = buffer.ty().with_shape(&shape);
        let Some(first) = start_of_run(indices) else {
            let axis = self.scalar(0);
            return self.op(tf::GatherV2, &[buffer, indices, axis], ty);
        };
        let start = self.vector(&with_rows(first, &vec![0; shape.len() - 1]));
        let size = self.vector(&shape);
        self.op(tf::Slice, &[buffer, start, size], ty)
    }

    pub fn accumulate(&mut self, a: Value, b: Value) -> Value {
        let add = if a.ty().element() == Type::i1() { tf::LogicalOr } else { tf::AddV2 };
        self.op(add, &[a, b], a.ty())
    }

    /// Adds each of the `count` rows of `updates` to the row of `buffer` that `indices` names.
    pub fn scatter_add(
        &mut self,
        mut buffer: Value,
        indices: Value,
        count: i64,
        updates: Value,
    ) -> Value {
        if start_of_run(indices) == Some(0) && updates.ty() == buffer.ty() {
            return self.accumulate(buffer, updates);
        }
        let row_shape = with_rows(1, &shape_of(buffer)[1..]);
        let row_size = self.vector(&row_shape);
        for position in 0..count {
            let (start, one) = (self.vector(&[position]), self.vector(&[1]));
            let index = self.op(tf::Slice, &[indices, start, one], one.ty());
            let old = self.row(buffer, index);
            let start = self.vector(&with_rows(position, &vec![0; row_shape.len() - 1]));
            let update = self.op(tf::Slice, &[updates, start, row_size], old.ty());
            let sum = self.accumulate(old, update);
            buffer = self.with_element(buffer, index, sum);
        }
        buffer
    }
}

/// The first of `indices`, if they are constant and count up by one.
fn start_of_run(indices: Value) -> Option<i64> {
    let indices = indices.constant_ints()?;
    let first = *indices.first()?;
    indices.windows(2).all(|pair| pair[1] == pair[0] + 1).then_some(first)
}
