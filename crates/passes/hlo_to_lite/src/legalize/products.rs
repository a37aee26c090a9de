//! A general product becomes one of batches of matrices, between transposes and reshapes.

use tfmill_dialect_hlo::attrs::case_of;
use tfmill_dialect_hlo::dimensions::DotDims;
use tfmill_dialect_hlo::infer::other_axes;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{DYNAMIC, Op, Type, Value, sym};

use super::Emit;
use super::emit::{scalar, vector};
use crate::axes::{pick, sorting_order};
use crate::lite;

/// An operand, with its axes by what they are for.
struct Factor {
    value: Value,
    shape: &'static [i64],
    batch: Vec<i64>,
    free: Vec<i64>,
    summed: Vec<i64>,
    is_right: bool,
}

impl Factor {
    fn new(value: Value, batch: Vec<i64>, summed: Vec<i64>, is_right: bool) -> Option<Self> {
        let shape = value.ty().shape()?;
        let free = other_axes(shape.len(), &[&batch[..], &summed].concat());
        Some(Self { value, shape, batch, free, summed, is_right })
    }

    /// What stands for the free and the summed axes, as that for the rows and the columns.
    fn as_matrix<T>(&self, free: T, summed: T) -> [T; 2] {
        if self.is_right { [summed, free] } else { [free, summed] }
    }

    fn order(&self) -> Vec<i64> {
        let [rows, columns] = self.as_matrix(&self.free[..], &self.summed[..]);
        [&self.batch, rows, columns].concat()
    }

    fn merged_size(&self, axes: &[i64]) -> i64 {
        let sizes = pick(self.shape, axes);
        if sizes.contains(&DYNAMIC) { DYNAMIC } else { sizes.iter().product() }
    }

    fn with_batch(&self, matrix: [i64; 2]) -> Vec<i64> {
        [&pick(self.shape, &self.batch)[..], &matrix].concat()
    }

    /// `ordered` is the operand with its axes in [`Factor::order`].
    fn matrices(&self, e: &Emit<'_>, ordered: Value) -> Option<Value> {
        let shape = self.with_batch(
            self.as_matrix(self.merged_size(&self.free), self.merged_size(&self.summed)),
        );
        if !shape.contains(&DYNAMIC) {
            return Some(e.reshape(ordered, &shape));
        }
        Some(e.reshape_by(ordered, self.shape_of_matrices(e)?, ordered.ty().with_shape(&shape)))
    }

    fn shape_of_matrices(&self, e: &Emit<'_>) -> Option<Value> {
        let shape = e.shape(self.value, Type::i32())?;
        // A segment product leaves out the sizes whose segment is -1.
        let segments = [&self.free, &self.summed].map(|axes| {
            let ids = (0..self.shape.len() as i64).map(|axis| i64::from(axes.contains(&axis)) - 1);
            e.own_constant(vector(Type::i32(), &ids.collect::<Vec<_>>()))
        });
        let one = e.own_constant(scalar(Type::i32(), 1));
        let kinds = (tfl::UnsortedSegmentProd, tf::UnsortedSegmentProd);
        let [free, summed] = segments.map(|ids| e.apply(kinds, &[shape, ids, one], sizes_type(1)));
        let batch = pick(self.shape, &self.batch);
        let batch = (!batch.is_empty()).then(|| match batch.contains(&DYNAMIC) {
            true => picked_sizes(e, shape, &self.batch),
            false => e.own_constant(vector(Type::i32(), &batch)),
        });
        let parts: Vec<Value> = batch.into_iter().chain(self.as_matrix(free, summed)).collect();
        Some(joined_sizes(e, &parts, self.batch.len() + 2))
    }
}

fn sizes_type(count: usize) -> Type {
    Type::tensor(&[count as i64], Type::i32())
}

fn picked_sizes(e: &Emit<'_>, shape: Value, axes: &[i64]) -> Value {
    let mut new =
        e.either((tfl::Gather, tf::Gather), &[shape, e.own_constant(vector(Type::i64(), axes))]);
    if e.is_lite() {
        new = new.attr(sym!("axis"), lite::int(0)).attr(sym!("batch_dims"), lite::int(0));
    }
    e.typed(new, sizes_type(axes.len()))
}

fn joined_sizes(e: &Emit<'_>, parts: &[Value], count: usize) -> Value {
    if e.is_lite() {
        return e.concatenate(parts, 0, Type::i32(), sizes_type(count));
    }
    let axis = e.constant(scalar(Type::i32(), 0));
    e.typed(e.op(tf::Concat, &[&[axis], parts].concat()), sizes_type(count))
}

pub fn matmul(e: &Emit<'_>, op: Op) -> Option<Value> {
    let [x, y] = op.operand_array()?;
    let plain = DotDims {
        lhs_contracting: vec![x.ty().rank()? as i64 - 1],
        rhs_contracting: vec![0],
        ..DotDims::default()
    };
    let mut dims = DotDims::of(op).unwrap_or(plain);
    if e.is_lite() {
        // Any order of the pairs gives the same sum, and this one may spare a transpose.
        let order = sorting_order(&dims.lhs_contracting);
        dims.lhs_contracting = pick(&dims.lhs_contracting, &order);
        dims.rhs_contracting = pick(&dims.rhs_contracting, &order);
    }
    let left = Factor::new(x, dims.lhs_batching, dims.lhs_contracting, false)?;
    let right = Factor::new(y, dims.rhs_batching, dims.rhs_contracting, true)?;
    let ordered = [e.transpose(x, &left.order())?, e.transpose(y, &right.order())?];
    let matrices = [left.matrices(e, ordered[0])?, right.matrices(e, ordered[1])?];

    let mut new = e.either((tfl::BatchMatMul, tf::BatchMatMulV3), &matrices);
    if e.is_lite() {
        let flags = ["adj_x", "adj_y", "asymmetric_quantize_inputs"];
        new = flags.into_iter().fold(new, |new, flag| new.attr(flag.into(), false));
    }
    let shape = left.with_batch([left.merged_size(&left.free), right.merged_size(&right.free)]);
    let product = e.typed(new, op.ty().with_shape(&shape));
    if let Some(shape) = op.ty().static_shape() {
        return Some(e.reshape(product, shape));
    }
    let shapes = [e.shape(x, Type::i32())?, e.shape(y, Type::i32())?];
    let outer = picked_sizes(e, shapes[0], &[left.batch, left.free].concat());
    let sizes = joined_sizes(e, &[outer, picked_sizes(e, shapes[1], &right.free)], op.ty().rank()?);
    Some(e.reshape_by(product, sizes, op.ty()))
}

/// The one Fourier transform that `tfl` has.
pub fn fourier(e: &Emit<'_>, op: Op) -> Option<Value> {
    let lengths = op.ints_attr(sym!("fft_length")).filter(|lengths| lengths.len() == 2)?;
    let is_known = op.operand(0).ty().shape()?.ends_with(&lengths);
    (case_of(op, sym!("fft_type"))? == "RFFT" && is_known).then_some(())?;
    Some(e.typed(e.op(tfl::RFFT2d, &[op.operand(0), e.i32s(&lengths)]), op.ty()))
}
