//! Computes a [`Prim`] on tensors, giving TensorFlow's values.
//!
//! Arithmetic is written once for `f64` and once for `i128`, and results are narrowed to the
//! element type; only the `f32` operations that weights go through have loops of their own. Data
//! moves as runs of bytes. A splat stays a splat wherever the result is one.
//!
//! That is [`eval`], which gives one result on every host, as folding must. [`eval_fast`] is for
//! running models: it computes in `f32`, on all cores.

mod binary;
mod cast;
mod contract;
mod fast;
mod fourier;
mod generate;
mod lanes;
mod movement;
mod pick;
mod reduce;
mod runs;
mod sliding;
mod strided;
mod unary;

pub use fast::{eval_fast, extremes};
use smallvec::smallvec;
use tfmill_semantics::{BinaryOp, Dims, Facts, Invalid, Prim, Result, Tensors, infer, require};
use tfmill_tensor::{DType, Tensor, element_count};

/// The most elements that a kernel stores for one tensor.
const MAX_ELEMENTS: usize = 1 << 29;

const WRONG_TYPE: Invalid = Invalid("the operation is not defined on this element type");
const BAD_SHAPE: Invalid = Invalid("the result has no valid shape");

/// Makes [`eval`] the function behind [`tfmill_semantics::evaluate`].
pub fn install() {
    tfmill_semantics::install_evaluator(eval);
}

pub fn eval(prim: &Prim, operands: &[Tensor]) -> Result<Tensors> {
    let facts: &dyn Facts = &operands;
    let shapes = infer(prim, facts)?;
    // The sizes of these results depend on the elements.
    match *prim {
        Prim::NonZero => return Ok(smallvec![generate::non_zero(&operands[0])?]),
        Prim::SetDifference { index } => {
            return pick::set_difference(&operands[0], &operands[1], index);
        }
        Prim::Unique { index } => return pick::unique(&operands[0], index),
        _ => {}
    }
    let is_static = |shape: &Dims| element_count(shape).is_some();
    let shapes = shapes.into_iter().map(|shape| shape.filter(is_static).ok_or(BAD_SHAPE));
    let shapes = shapes.collect::<Result<smallvec::SmallVec<[Dims; 1]>>>()?;
    let axis = |operand| facts.int(operand).ok_or(WRONG_TYPE);
    match *prim {
        Prim::Unpack { axis, .. } => movement::unpack(&operands[0], axis, &shapes),
        Prim::Split { .. } => movement::split(&operands[0], axis(1)?, &shapes),
        Prim::SplitSizes { .. } => movement::split(&operands[0], axis(2)?, &shapes),
        Prim::TopK { index } => pick::top_k(&operands[0], index, &shapes[0]),
        _ => Ok(smallvec![single_result(prim, operands, &shapes[0])?]),
    }
}

fn single_result(prim: &Prim, operands: &[Tensor], shape: &[i64]) -> Result<Tensor> {
    let facts: &dyn Facts = &operands;
    let ints = |operand| facts.ints(operand).ok_or(WRONG_TYPE);
    let int = |operand| facts.int(operand).ok_or(WRONG_TYPE);
    let x = &operands[0];
    match *prim {
        Prim::Identity | Prim::Reshape | Prim::ExpandDims | Prim::Squeeze(_) => reshaped(x, shape),
        Prim::Unary(op) => unary::unary(op, x),
        Prim::Binary(op) => {
            operands[1..].iter().try_fold(x.clone(), |sum, y| binary::binary(op, &sum, y))
        }
        Prim::Compare(op) => binary::compare(op, x, &operands[1], shape),
        Prim::Select => movement::select(x, &operands[1], &operands[2], shape),
        Prim::Clamp => {
            let capped = binary::binary(BinaryOp::Min, x, &operands[2])?;
            binary::binary(BinaryOp::Max, &capped, &operands[1])
        }
        Prim::BiasAdd { axis } => binary::bias_add(x, &operands[1], axis),
        Prim::Cast(dtype) => cast::cast(x, dtype),
        Prim::Bitcast { from, to } => {
            require(from.size() == x.dtype().size(), "the operand has another width")?;
            cast::bitcast(x, to, shape)
        }
        Prim::Softmax { log } => reduce::softmax(x, log),
        Prim::Reduce { reducer, .. } => reduce::reduce(reducer, x, &ints(1)?, shape),
        Prim::ArgReduce { largest, index } => reduce::arg_reduce(x, int(1)?, largest, index, shape),
        Prim::Scan { reducer, exclusive, reverse } => {
            reduce::scan(reducer, x, int(1)?, exclusive, reverse)
        }
        Prim::MatMul { transpose_lhs, transpose_rhs } => {
            contract::matmul(operands, transpose_lhs, transpose_rhs)
        }
        Prim::Einsum(ref equation) => contract::einsum(equation, operands),
        Prim::Segments(reducer) => reduce::segments(reducer, x, &operands[1], shape),
        Prim::Fourier { inverse } => fourier::transform(x, inverse),
        Prim::Convolve { ref windows, outputs_first } => {
            sliding::convolve(x, &operands[1], windows, outputs_first, shape)
        }
        Prim::Pool { ref windows, reducer } => sliding::pool(x, windows, reducer, shape),
        Prim::Patches(ref windows) => sliding::patches(x, windows, shape),
        Prim::Spread => movement::spread(x, &ints(1)?, &operands[2], shape),
        Prim::UpdateSlice => movement::update_slice(x, &operands[1], &ints(2)?),
        Prim::Transpose => movement::transpose(x, &ints(1)?),
        Prim::BroadcastTo => movement::broadcast_to(x, shape),
        Prim::Tile => movement::tile(x, &ints(1)?, shape),
        Prim::Reverse => movement::reverse(x, &ints(1)?),
        Prim::Pad(mode) => movement::pad(x, &ints(1)?, operands.get(2), mode, shape),
        Prim::Concat => {
            let last = operands.len() - 1;
            movement::concat(&operands[..last], int(last)?, shape)
        }
        Prim::Pack { axis } => movement::concat(operands, axis, shape),
        Prim::Slice => movement::slice(x, &ints(1)?, shape),
        Prim::StridedSlice(masks) => {
            movement::strided_slice(x, &ints(1)?, &ints(2)?, &ints(3)?, masks)
        }
        Prim::Gather { batch_dims } => {
            let axis = operands.get(2).map(|_| int(2)).transpose()?;
            movement::gather(x, &operands[1], axis, batch_dims, shape)
        }
        Prim::GatherNd => movement::gather_nd(x, &operands[1], shape),
        Prim::Scatter { adds } => pick::scatter(x, &operands[1], &operands[2], adds),
        Prim::ScatterIntoZeros => {
            let zeros = Tensor::filled(operands[1].dtype(), shape, 0.0).ok_or(WRONG_TYPE)?;
            pick::scatter(&zeros, x, &operands[1], true)
        }
        Prim::Band => pick::band(x, int(1)?, int(2)?),
        Prim::LinSpace => generate::lin_space(x, &operands[1], shape),
        Prim::Fill => operands[1].splat_to(shape).ok_or(BAD_SHAPE),
        Prim::Range => generate::range(x, &operands[2], shape),
        Prim::OneHot { axis } => generate::one_hot(x, &operands[2], &operands[3], axis, shape),
        Prim::Shape(dtype) => generate::sizes(dtype, shape, x.shape()),
        Prim::Size(dtype) => generate::sizes(dtype, shape, &[x.len() as i64]),
        Prim::Rank => generate::sizes(DType::I32, shape, &[x.rank() as i64]),
        Prim::InvertPermutation => generate::invert_permutation(x.dtype(), &ints(0)?),
        Prim::BroadcastShapes => generate::broadcast_shapes(x.dtype(), &ints(0)?, &ints(1)?),
        Prim::NonZero
        | Prim::SetDifference { .. }
        | Prim::Unique { .. }
        | Prim::TopK { .. }
        | Prim::Unpack { .. }
        | Prim::Split { .. }
        | Prim::SplitSizes { .. } => {
            unreachable!("`eval` handles these")
        }
    }
}

fn reshaped(x: &Tensor, shape: &[i64]) -> Result<Tensor> {
    x.reshaped(shape).ok_or(BAD_SHAPE)
}

/// The number of elements of `shape`, if they are few enough to store.
fn storable(shape: &[i64]) -> Result<usize> {
    let count = element_count(shape).filter(|&count| count <= MAX_ELEMENTS);
    count.ok_or(Invalid("a tensor is too large to compute"))
}

fn same_type<'a>(tensors: impl IntoIterator<Item = &'a Tensor>) -> Result<DType> {
    let mut dtypes = tensors.into_iter().map(Tensor::dtype);
    let first = dtypes.next().ok_or(WRONG_TYPE)?;
    require(dtypes.all(|dtype| dtype == first), "the element types differ")?;
    Ok(first)
}

/// Runs an elementwise kernel, on just one element of a splat.
fn elementwise(x: &Tensor, kernel: impl FnOnce(&Tensor) -> Result<Tensor>) -> Result<Tensor> {
    match x.splat_to(&[]).filter(|_| x.is_splat()) {
        Some(element) => kernel(&element)?.splat_to(x.shape()).ok_or(BAD_SHAPE),
        None => kernel(x),
    }
}
