//! The shapes of a primitive's results, from partial shapes and partial values.
//!
//! Where everything is known this also validates the operands, so kernels need not.

mod arithmetic;
mod generate;
mod layout;
mod pieces;
mod sliding;

pub use generate::range_length;
use smallvec::{SmallVec, smallvec};

use crate::{Dims, Facts, PartialShape, Prim, Result, UNKNOWN, dims, require};

pub type Shapes = SmallVec<[PartialShape; 1]>;

pub fn infer(prim: &Prim, facts: &dyn Facts) -> Result<Shapes> {
    require(takes(prim, facts.count()), "the number of operands is wrong")?;
    let vector = |length: i64| Some(smallvec![length]);
    let rank = || facts.shape(0).map_or(UNKNOWN, |shape| shape.len() as i64);
    let shape = match *prim {
        Prim::Identity | Prim::Unary(_) | Prim::Cast(_) | Prim::Band | Prim::Scatter { .. } => {
            facts.partial_shape(0)
        }
        Prim::Binary(_) | Prim::Compare(_) | Prim::Select | Prim::Clamp => {
            let widen = |shape: PartialShape, i| dims::broadcast(shape.as_deref(), facts.shape(i));
            (1..facts.count()).try_fold(facts.partial_shape(0), widen)?
        }
        Prim::BiasAdd { axis } => arithmetic::bias_add(facts, axis)?,
        Prim::Bitcast { from, to } => layout::bitcast(facts, from.size(), to.size())?,
        Prim::Softmax { .. } => {
            require(rank() != 0, "a scalar has no last axis")?;
            facts.partial_shape(0)
        }
        Prim::Reduce { keep_dims, .. } => arithmetic::reduce(facts, keep_dims)?,
        Prim::ArgReduce { .. } => arithmetic::arg_reduce(facts)?,
        Prim::Scan { .. } | Prim::Reverse => layout::same_with_axes(facts)?,
        Prim::MatMul { transpose_lhs, transpose_rhs } => {
            arithmetic::matmul(facts, transpose_lhs, transpose_rhs)?
        }
        Prim::Einsum(ref equation) => {
            let shapes: Vec<_> = (0..facts.count()).map(|i| facts.shape(i)).collect();
            equation.label(&shapes)?.map(|labelled| labelled.result_shape())
        }
        Prim::Segments(_) => arithmetic::segments(facts)?,
        Prim::Fourier { .. } => {
            require(rank() != 0, "a scalar has no last axis")?;
            facts.partial_shape(0)
        }
        Prim::Convolve { ref windows, outputs_first } => {
            Some(sliding::convolve(facts, windows, outputs_first)?)
        }
        Prim::Pool { ref windows, .. } => Some(sliding::pool(facts, windows)?),
        Prim::Patches(ref windows) => Some(sliding::patches(facts, windows)?),
        Prim::Spread => sliding::spread(facts)?,
        Prim::UpdateSlice => facts.partial_shape(0),
        Prim::Unique { .. } => return Ok(smallvec![vector(UNKNOWN), vector(facts.length(0)?)]),
        Prim::Reshape => layout::reshape(facts)?,
        Prim::ExpandDims => layout::expand_dims(facts)?,
        Prim::Squeeze(ref axes) => layout::squeeze(facts, axes)?,
        Prim::Transpose => layout::transpose(facts)?,
        Prim::BroadcastTo => layout::broadcast_to(facts)?,
        Prim::Tile => layout::tile(facts)?,
        Prim::Pad(mode) => layout::pad(facts, mode)?,
        Prim::Concat => pieces::concat(facts)?,
        Prim::Pack { axis } => pieces::pack(facts, axis)?,
        Prim::Unpack { axis, count } => {
            return Ok(smallvec![pieces::unpack(facts, axis, count)?; count]);
        }
        Prim::Split { count } => return Ok(smallvec![pieces::split(facts, count)?; count]),
        Prim::SplitSizes { count } => return pieces::split_sizes(facts, count),
        Prim::Slice => pieces::slice(facts)?,
        Prim::StridedSlice(masks) => pieces::strided_slice(facts, masks)?,
        Prim::Gather { batch_dims } => pieces::gather(facts, batch_dims)?,
        Prim::GatherNd => pieces::gather_nd(facts)?,
        Prim::ScatterIntoZeros => facts.spelled_shape(2)?,
        Prim::TopK { .. } => return Ok(smallvec![pieces::top_k(facts)?; 2]),
        Prim::SetDifference { .. } => {
            facts.length(0).and(facts.length(1))?;
            return Ok(smallvec![vector(UNKNOWN); 2]);
        }
        Prim::LinSpace => vector(facts.size(2)?),
        Prim::Fill => generate::fill(facts)?,
        Prim::Range => vector(generate::range(facts)?),
        Prim::OneHot { axis } => generate::one_hot(facts, axis)?,
        Prim::NonZero => Some(smallvec![UNKNOWN, rank()]),
        Prim::Shape(_) => vector(rank()),
        Prim::Size(_) | Prim::Rank => Some(Dims::new()),
        Prim::InvertPermutation => vector(facts.length(0)?),
        Prim::BroadcastShapes => match (facts.length(0)?, facts.length(1)?) {
            (UNKNOWN, _) | (_, UNKNOWN) => vector(UNKNOWN),
            (a, b) => vector(a.max(b)),
        },
    };
    Ok(smallvec![shape])
}

fn takes(prim: &Prim, count: usize) -> bool {
    use Prim::*;
    match prim {
        Binary(_) | Einsum(_) | Pack { .. } => count >= 1,
        Concat => count >= 2,
        Pad(_) | Gather { .. } => count == 2 || count == 3,
        Identity | Unary(_) | Cast(_) | Bitcast { .. } | Softmax { .. } | Squeeze(_) => count == 1,
        Unpack { .. } | NonZero | Shape(_) | Size(_) | Rank | InvertPermutation => count == 1,
        Select | Clamp | SplitSizes { .. } | Slice | Range => count == 3,
        Band | LinSpace | Scatter { .. } | ScatterIntoZeros => count == 3,
        Fourier { .. } | Pool { .. } | Patches(_) | Unique { .. } => count == 1,
        Segments(_) | Spread | UpdateSlice => count == 3,
        StridedSlice(_) | OneHot { .. } => count == 4,
        _ => count == 2,
    }
}
