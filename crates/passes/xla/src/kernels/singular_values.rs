//! The singular value decomposition, by one-sided Jacobi.
//!
//! Pairs of columns are rotated until all are orthogonal. Their lengths are then the singular
//! values. Reflections complete them to a basis, which also covers matrices of lower rank.

use tfmill_dialect_hlo::mhlo;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Type, Value, sym};

use crate::builder::{Hlo, Table, Term, axes, element, sizes};

pub const TABLE: Table = &[(&[tf::XlaSvd], decompose)];

/// Each sweep squares the error once it is small.
const MOST_SWEEPS: i64 = 30;

fn decompose(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let a = op.operand(0);
    let (batch, &[rows @ (1..), columns @ (1..)]) = a.ty().static_shape()?.split_last_chunk()?
    else {
        return None;
    };
    element(a).is_float().then_some(())?;
    let space = Matrices { h, batch, element: element(a) };
    let tall = if rows < columns { space.transposed(a) } else { a };
    let sweeps = op.int_attr(sym!("max_iter"))?.clamp(1, MOST_SWEEPS);
    let [turned, v] = space.orthogonalize(tall, sweeps);

    let last = batch.len() + 1;
    let lengths = h.term(h.sum(h.term(turned).square().value, &[last as i64 - 1])).sqrt().value;
    let by_length = |x: Value| {
        let keys = h.spread(lengths, &[axes(0..batch.len()), vec![last as i64]].concat(), sizes(x));
        h.sort(&[keys, x], last as i64, "GT", true)[1]
    };
    let (u, v) = (space.basis_from(by_length(turned)), by_length(v));
    let values = h.sort(&[lengths], batch.len() as i64, "GT", true)[0];
    Some(if rows < columns { vec![values, v, u] } else { vec![values, u, v] })
}

/// Arithmetic on a batch of matrices.
struct Matrices<'h> {
    h: &'h Hlo,
    batch: &'h [i64],
    element: Type,
}

impl<'h> Matrices<'h> {
    fn shape(&self, rows: i64, columns: i64) -> Vec<i64> {
        [self.batch, &[rows, columns]].concat()
    }

    fn extents(&self, x: Value) -> (i64, i64) {
        (sizes(x)[self.batch.len()], sizes(x)[self.batch.len() + 1])
    }

    /// The row of each element for 0, and its column for 1.
    fn places(&self, rows: i64, columns: i64, axis: usize) -> Term<'h> {
        self.h.term(self.h.iota(&self.shape(rows, columns), self.batch.len() + axis, Type::i32()))
    }

    fn identity(&self, size: i64) -> Value {
        self.h
            .convert(self.places(size, size, 0).eq(self.places(size, size, 1)).value, self.element)
    }

    fn transposed(&self, x: Value) -> Value {
        let rank = self.batch.len() as i64;
        self.h.transpose(x, &[axes(0..self.batch.len()), vec![rank + 1, rank]].concat())
    }

    fn start(&self, column: Value) -> Vec<Value> {
        [vec![self.h.int(Type::i32(), 0); self.batch.len() + 1], vec![column]].concat()
    }

    fn column(&self, x: Value, index: Value) -> Term<'h> {
        self.h.term(self.h.dynamic_slice(x, &self.start(index), &self.shape(self.extents(x).0, 1)))
    }

    /// Sums along the rows for 0, or along the columns for 1, and keeps the axis.
    fn total(&self, x: Term<'h>, axis: usize) -> Term<'h> {
        let axis = self.batch.len() + axis;
        let kept = crate::builder::with_item(sizes(x.value), axis, 1);
        self.h.term(self.h.reshape(self.h.sum(x.value, &[axis as i64]), &kept))
    }

    /// `a v` with orthogonal columns, and `v`.
    fn orthogonalize(&self, a: Value, sweeps: i64) -> [Value; 2] {
        let (h, width) = (self.h, self.extents(a).1);
        let state =
            h.repeat_steps(sweeps * width * width, &[a, self.identity(width)], |step, state| {
                let step = h.term(step);
                let [p, q] = [step / width as f64, step]
                    .map(|index| index.zip(mhlo::Remainder, width as f64));
                let [x, y] = [p, q].map(|index| self.column(state[0], index.value));
                let shared = self.total(x * y, 0);
                let ratio = (self.total(y * y, 0) - self.total(x * x, 0)) / (shared * 2.0);
                let tangent = ratio.lt(0.0).pick(ratio.like(-1.0), ratio.like(1.0))
                    / (ratio.abs() + (ratio.square() + 1.0).sqrt());
                let tangent = (p.lt(q) & shared.ne(0.0)).pick(tangent, tangent.like(0.0));
                let cosine = (tangent.square() + 1.0).map(mhlo::Rsqrt);
                let sine = cosine * tangent;
                let rotated = |&matrix: &Value| {
                    let [x, y] = [p, q].map(|index| self.column(matrix, index.value));
                    let half_done =
                        h.update_slice(matrix, (cosine * x - sine * y).value, &self.start(p.value));
                    h.update_slice(half_done, (sine * x + cosine * y).value, &self.start(q.value))
                };
                state.iter().map(rotated).collect()
            });
        [state[0], state[1]]
    }

    /// An orthonormal basis whose first vectors point along the orthogonal columns of `a`.
    fn basis_from(&self, a: Value) -> Value {
        let (h, (height, width)) = (self.h, self.extents(a));
        let state = h.repeat_steps(width, &[a, self.identity(height)], |step, state| {
            let (row, column) = (self.places(height, 1, 0), self.column(state[0], step));
            let (zero, is_pivot) = (column.like(0.0), row.eq(h.term(step)));
            let below = row.ge(h.term(step)).pick(column, zero);
            let is_negative = self.total(is_pivot.pick(column, zero), 0).lt(0.0);
            let length = self.total(below.square(), 0).sqrt();
            let normal = below + is_pivot.pick(is_negative.pick(-length, length), zero);
            let weight = self.total(normal.square(), 0);
            let scaled = normal * weight.gt(0.0).pick(weight.like(2.0) / weight, weight.like(0.0));
            // The reflection leaves a negative pivot unless it began so, and then the row is negated.
            let reflected = |&matrix: &Value| {
                let image = h.term(matrix) - scaled * self.total(normal * h.term(matrix), 0);
                (is_pivot & !is_negative).pick(-image, image).value
            };
            state.iter().map(reflected).collect()
        });
        self.transposed(state[1])
    }
}
