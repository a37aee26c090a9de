//! `SpaceToBatchND` and `BatchToSpaceND`, as reshapes around a transpose.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, DYNAMIC, Editor, Op, Rule, Type, Value, rule};

use super::numeric;
use crate::Replacement;

pub static RULES: &[Rule] =
    &[rule(tf::SpaceToBatchND, space_to_batch), rule(tf::BatchToSpaceND, batch_to_space)];

fn space_to_batch(ed: &mut Editor, op: Op) -> Option<()> {
    let [input, block, paddings] = op.operand_array()?;
    let shape = input.ty().static_shape()?;
    let spatial =
        block.ty().dim(0).map(|count| count as usize).filter(|&count| count < shape.len())?;
    paddings.ty().rank()?;
    let b = numeric(ed, op)?;
    let (rank, i64) = (shape.len(), Type::i64());

    let no_padding = b.filled(Type::tensor(&[1, 2], i64), 0.0);
    let mut rows = vec![no_padding; rank - spatial + 1];
    rows[1] = b.unfolded_cast(paddings, i64);
    let (axis, split_axis) = (b.scalar(i64, 0.0), b.scalar(Type::i32(), 0.0));
    let all_paddings = b.concat_along(&rows, axis);
    let mut padded_shape = shape.to_vec();
    let known = paddings.constant_ints().filter(|known| known.len() == 2 * spatial);
    for index in 0..spatial {
        padded_shape[index + 1] = known
            .as_ref()
            .map_or(DYNAMIC, |known| shape[index + 1] + known[2 * index] + known[2 * index + 1]);
    }
    let padded =
        b.typed(b.op(tf::Pad, &[input, all_paddings]), input.ty().with_shape(&padded_shape));

    let sides = b.unpack(all_paddings, 1, 2);
    let sizes = b.split(b.add(b.add(sides[0], sides[1]), b.i64s(shape)), split_axis, rank);
    let blocks = b.split(b.unfolded_cast(block, i64), split_axis, spatial);
    let outer: Vec<Value> = blocks
        .iter()
        .zip(&sizes[1..])
        .map(|(&block, &size)| b.tf(tf::Div, &[size, block]))
        .collect();
    let remaining = &sizes[spatial + 1..];

    let pairs: Vec<Value> =
        outer.iter().zip(&blocks).flat_map(|(&outer, &block)| [outer, block]).collect();
    let tiled = b.tf(
        tf::Reshape,
        &[padded, b.concat_along(&[&sizes[..1], &pairs, remaining].concat(), axis)],
    );
    let (inner_axes, outer_axes) = ((1..=spatial).map(|n| 2 * n), (0..spatial).map(|n| 2 * n + 1));
    let order = inner_axes.chain([0]).chain(outer_axes).chain(2 * spatial + 1..rank + spatial);
    let moved =
        b.tf(tf::Transpose, &[tiled, b.i64s(&order.map(|axis| axis as i64).collect::<Vec<_>>())]);
    let batch = blocks.iter().fold(sizes[0], |batch, &block| b.mul(batch, block));
    b.finish(&[b.tf(
        tf::Reshape,
        &[moved, b.concat_along(&[&[batch], &outer[..], remaining].concat(), axis)],
    )])
}

fn batch_to_space(ed: &mut Editor, op: Op) -> Option<()> {
    let input = op.operand(0);
    let (&batch, sizes) = input.ty().static_shape()?.split_first()?;
    let block = op
        .operand(1)
        .constant()
        .and_then(Attr::as_ints)
        .filter(|block| block.iter().all(|&size| size > 0))?;
    let crops = op
        .operand(2)
        .constant_ints()
        .filter(|crops| crops.len() == 2 * block.len() && block.len() <= sizes.len())?;
    let (spatial, batch) =
        (block.len(), batch / block.iter().try_fold(1i64, |all, &size| all.checked_mul(size))?);

    let mut whole = [&[batch], sizes].concat();
    let (mut begin, mut size) = (vec![0; whole.len()], whole.clone());
    for (index, crop) in crops.chunks(2).enumerate() {
        whole[index + 1] = whole[index + 1].checked_mul(block[index])?;
        (begin[index + 1], size[index + 1]) = (crop[0], whole[index + 1] - crop[0] - crop[1]);
    }
    let interleaved = (0..spatial).flat_map(|index| [spatial + 1 + index, index]);
    let order =
        [spatial].into_iter().chain(interleaved).chain(2 * spatial + 1..spatial + whole.len());

    let b = Replacement::new(ed, op);
    let tiled = b.tf(tf::Reshape, &[input, b.i64s(&[&block[..], &[batch], sizes].concat())]);
    let moved =
        b.tf(tf::Transpose, &[tiled, b.i64s(&order.map(|axis| axis as i64).collect::<Vec<_>>())]);
    b.finish(&[b.tf(
        tf::Slice,
        &[b.tf(tf::Reshape, &[moved, b.i64s(&whole)]), b.i64s(&begin), b.i64s(&size)],
    )])
}
