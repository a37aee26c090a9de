//! Array ops that are no primitive: those told their shape, segments and transforms.

use tfmill_ir::{Attr, smallvec, sym};
use tfmill_semantics::{
    Dims, Facts, PartialShape, Prim, Result, Shapes, UNKNOWN, dims, infer, require,
};

use super::NOT_MINE;
use super::node::{Node, known};
use super::primitives::merged;
use crate::{tf, types};

pub fn shapes(node: &Node<'_>) -> Result<Shapes> {
    let facts = node.facts();
    let operands = 0..node.count();
    let rank_of = |index| known(&[node.shape(index).map_or(UNKNOWN, |shape| shape.len() as i64)]);
    node.each(match node.op.kind() {
        tf::Const => node.attr(sym!("value"), Attr::ty)?.shape().and_then(known),
        tf::Cast
        | tf::XlaSharding
        | tf::XlaSort
        | tf::XlaDynamicUpdateSlice
        | tf::TPUReplicatedOutput => facts.partial_shape(0),
        tf::IdentityN => return Ok(operands.map(|index| facts.partial_shape(index)).collect()),
        tf::ShapeN => return Ok(operands.map(rank_of).collect()),
        tf::ConcatOffset => return Ok(operands.skip(1).map(|i| facts.partial_shape(i)).collect()),
        tf::TPUReplicatedInput => merged(node, operands)?,
        tf::TPUPartitionedInputV2 => joined_partitions(node)?,
        tf::Assign if node.attr(sym!("validate_shape"), Attr::as_bool)? => merged(node, 0..2)?,
        tf::Assign => facts.partial_shape(1),
        tf::StringJoin => {
            let is_scalar = |&index: &usize| node.shape(index).is_some_and(<[i64]>::is_empty);
            let others: Vec<_> = operands.filter(|index| !is_scalar(index)).collect();
            if others.is_empty() { known(&[]) } else { merged(node, others)? }
        }
        tf::AllToAll => exchanged(node)?,
        tf::ReverseSequence => reversed_sequences(node)?,
        tf::ToBool => known(&[]),
        tf::EnsureShape => dims::merge(node.shape(0), node.attr(sym!("shape"), types::as_shape)?)?,
        tf::ConjugateTranspose => return infer(&Prim::Transpose, node),

        tf::Empty
        | tf::ParameterizedTruncatedNormal
        | tf::RandomStandardNormal
        | tf::RandomUniform
        | tf::RandomUniformInt
        | tf::StatelessRandomNormal
        | tf::StatelessRandomNormalV2
        | tf::StatelessRandomUniform
        | tf::StatelessRandomUniformFullInt
        | tf::StatelessRandomUniformFullIntV2
        | tf::StatelessRandomUniformInt
        | tf::StatelessRandomUniformIntV2
        | tf::StatelessRandomUniformV2
        | tf::StatelessTruncatedNormal
        | tf::StatelessTruncatedNormalV2
        | tf::StridedSliceGrad
        | tf::TruncatedNormal => facts.spelled_shape(0)?,
        tf::RandomGamma | tf::RandomPoisson | tf::RandomPoissonV2 => {
            facts.spelled_shape(0)?.zip(node.shape(1)).map(|(a, b)| dims::join(&[&a, b]))
        }
        tf::SparseToDense => facts.spelled_shape(1)?,
        tf::Multinomial | tf::StatelessMultinomial => {
            known(&[facts.ranked(0, 2)?[0], facts.size(1)?])
        }
        tf::Bincount => known(&[facts.size(1)?]),
        tf::NonMaxSuppressionV4 | tf::NonMaxSuppressionV5 => return selected_boxes(node),

        tf::SegmentMax
        | tf::SegmentMean
        | tf::SegmentMin
        | tf::SegmentProd
        | tf::SegmentSum
        | tf::SparseSegmentMean
        | tf::SparseSegmentSqrtN
        | tf::SparseSegmentSum => segments(node, UNKNOWN, Some(1)),
        tf::SparseSegmentMeanWithNumSegments
        | tf::SparseSegmentSqrtNWithNumSegments
        | tf::SparseSegmentSumWithNumSegments => segments(node, facts.size(3)?, Some(1)),
        tf::UnsortedSegmentMax
        | tf::UnsortedSegmentMin
        | tf::UnsortedSegmentProd
        | tf::UnsortedSegmentSum => segments(node, facts.size(2)?, node.shape(1).map(<[i64]>::len)),
        tf::DynamicPartition => segments(node, UNKNOWN, node.shape(1).map(<[i64]>::len)),
        tf::DynamicStitch | tf::ParallelDynamicStitch => stitched(node)?,

        tf::RFFT => real_transform(node, 1, true)?,
        tf::RFFT2D => real_transform(node, 2, true)?,
        tf::RFFT3D => real_transform(node, 3, true)?,
        tf::IRFFT => real_transform(node, 1, false)?,
        tf::IRFFT2D => real_transform(node, 2, false)?,
        tf::IRFFT3D => real_transform(node, 3, false)?,

        tf::SoftmaxCrossEntropyWithLogits => {
            let both =
                dims::with_rank(dims::broadcast(node.shape(0), node.shape(1))?.as_deref(), 2)?;
            return Ok(smallvec![known(&both[..1]), Some(both)]);
        }
        _ => return Err(NOT_MINE),
    })
}

/// The shape of the first operand, with other last sizes.
fn with_last(node: &Node<'_>, last: &[i64]) -> Result<PartialShape> {
    let Some(shape) = node.shape(0) else { return Ok(None) };
    require(shape.len() >= last.len(), "the operand has too few axes")?;
    Ok(Some(dims::join(&[&shape[..shape.len() - last.len()], last])))
}

/// `count` slices of the first operand, each without its first `id_rank` axes.
fn segments(node: &Node<'_>, count: i64, id_rank: Option<usize>) -> PartialShape {
    Some(dims::join(&[&[count], node.shape(0)?.get(id_rank?..)?]))
}

fn stitched(node: &Node<'_>) -> Result<PartialShape> {
    let count = node.count() / 2;
    let (mut length, mut slice) = (Some(0), None::<Dims>);
    for index in 0..count {
        let end =
            |indices: Dims| indices.into_iter().max().map_or(0, |last| last.saturating_add(1));
        length = length.zip(node.facts().ints(index)).map(|(length, ids)| end(ids).max(length));
        let shapes = node.shape(count + index).zip(node.shape(index));
        slice = dims::merge(slice.as_deref(), shapes.and_then(|(x, ids)| x.get(ids.len()..)))?;
    }
    Ok(slice.map(|slice| dims::join(&[&[length.unwrap_or(UNKNOWN)], &slice])))
}

fn selected_boxes(node: &Node<'_>) -> Result<Shapes> {
    let is_padded = node.attr(sym!("pad_to_max_output_size"), Attr::as_bool)?;
    let mut shapes =
        node.each(known(&[if is_padded { node.facts().size(2)? } else { UNKNOWN }]))?;
    shapes.last_mut().into_iter().for_each(|count| *count = known(&[]));
    Ok(shapes)
}

fn real_transform(node: &Node<'_>, rank: usize, is_forward: bool) -> Result<PartialShape> {
    let Some(mut lengths) = node.facts().ints(1) else {
        return with_last(node, &dims::unknown(rank));
    };
    require(lengths.len() == rank && lengths.iter().all(|&n| n >= 0), "a length is invalid")?;
    if is_forward && lengths[rank - 1] > 0 {
        lengths[rank - 1] = lengths[rank - 1] / 2 + 1;
    }
    with_last(node, &lengths)
}

fn reversed_sequences(node: &Node<'_>) -> Result<PartialShape> {
    let Some(mut shape) = node.facts().partial_shape(0) else { return Ok(None) };
    let batch = dims::axis(node.attr(sym!("batch_dim"), Attr::as_int)?, shape.len())?;
    shape[batch] = dims::merge_size(shape[batch], node.facts().length(1)?)?;
    Ok(Some(shape))
}

fn joined_partitions(node: &Node<'_>) -> Result<PartialShape> {
    let Some(mut shape) = merged(node, 0..node.count())? else { return Ok(None) };
    for (size, count) in shape.iter_mut().zip(node.attr(sym!("partition_dims"), Attr::as_ints)?) {
        require(count > 0, "an axis has no partitions")?;
        *size = dims::multiply(*size, count)?;
    }
    Ok(Some(shape))
}

fn exchanged(node: &Node<'_>) -> Result<PartialShape> {
    let Some(mut shape) = node.facts().partial_shape(0) else { return Ok(None) };
    let axis = |name| dims::axis(node.attr(name, Attr::as_int)?, shape.len());
    let (split, joined) = (axis(sym!("split_dimension"))?, axis(sym!("concat_dimension"))?);
    let count = node.attr(sym!("split_count"), Attr::as_int)?;
    require(count > 0, "there are no pieces")?;
    shape[split] = dims::divide(shape[split], count)?;
    shape[joined] = dims::multiply(shape[joined], count)?;
    Ok(Some(shape))
}
