//! Ops that move data between the batch and the spatial axes, or permute layouts.

use tfmill_ir::{Op, Result, ensure, shapes_compatible, sym};

use super::{Table, ints, joined, may_be_equal, may_have_rank, rank};
use crate::tf;

pub(super) static VERIFIERS: Table = &[
    (tf::BatchToSpace, batch_to_space),
    (tf::BatchToSpaceND, batch_to_space_nd),
    (tf::DataFormatVecPermute, permute_format),
    (tf::SpaceToBatchND, space_to_batch),
];

fn batch_to_space(op: Op) -> Result {
    let (input, crops, output) = (op.operand(0).ty(), op.operand(1), op.ty());
    let block = op.int_attr(sym!("block_size")).unwrap_or(1);
    let area = block.saturating_mul(block);
    ensure!(
        op,
        may_have_rank(op.operand(0), 4),
        "requires input to be a 4D tensor, but got '{input}'"
    );
    if let Some(batch) = input.dim(0) {
        ensure!(
            op,
            batch % area == 0,
            "requires input batch (dimension 0) to be evenly divisible by (block_size * \
             block_size), but got input batch {batch} and block_size {block}"
        );
    }
    ensure!(
        op,
        may_have_rank(crops, 2),
        "requires crops to be a 2D tensor, but got '{}'",
        crops.ty()
    );
    ensure!(
        op,
        shapes_compatible(crops.ty().shape(), Some(&[2, 2])),
        "requires crops to be a tensor<2x2>, but got '{}'",
        crops.ty()
    );
    let cropped = ints(crops).filter(|values| values.len() == 4);
    if let Some(attr) = crops.constant() {
        let is_valid = cropped.iter().flatten().all(|&crop| crop >= 0);
        ensure!(op, is_valid, "requires all crop values to be nonnegative, but got {attr}");
    }
    ensure!(
        op,
        may_have_rank(op.result(0), 4),
        "requires output to be a 4D tensor, but got '{output}'"
    );

    if let (Some(from), Some(to)) = (input.dim(0), output.dim(0)) {
        ensure!(
            op,
            from / area == to,
            "requires output batch (dimension 0) to be equal to input batch (dimension 0) / \
             (block_size * block_size), but got output batch {to}, input batch {from}, and \
             block_size {block}"
        );
    }
    for axis in [1, 2] {
        let crops = cropped.as_ref().map(|crops| (crops[2 * axis - 2], crops[2 * axis - 1]));
        spatial_size(op, axis, block, crops)?;
    }
    if let (Some(from), Some(to)) = (input.dim(3), output.dim(3)) {
        ensure!(
            op,
            from == to,
            "requires output depth (dimension 3) to be equal to input depth (dimension 3), but got \
             output depth {to} and input depth {from}"
        );
    }
    Ok(())
}

fn spatial_size(op: Op, axis: usize, block: i64, crops: Option<(i64, i64)>) -> Result {
    let (Some(from), Some(to)) = (op.operand(0).ty().dim(axis), op.ty().dim(axis)) else {
        return Ok(());
    };
    let (name, start, end) = match axis {
        1 => ("height", "crop_top", "crop_bottom"),
        _ => ("width", "crop_left", "crop_right"),
    };
    let whole = from.saturating_mul(block);
    match crops {
        Some((before, after)) => ensure!(
            op,
            to == whole.saturating_sub(before).saturating_sub(after),
            "requires output {name} (dimension {axis}) to be equal to input {name} (dimension \
             {axis}) * block_size - {start} - {end}, but got output {name} {to}, input {name} \
             {from}, {start} {before}, {end} {after}, and block_size {block}"
        ),
        None => ensure!(
            op,
            to <= whole,
            "requires output {name} (dimension {axis}) to be less than or equal to input {name} \
             (dimension {axis}) * block_size, but got output {name} {to}, input {name} {from}, and \
             block_size {block}"
        ),
    }
    Ok(())
}

fn batch_to_space_nd(op: Op) -> Result {
    let (block, crops) = (op.operand(1).ty(), op.operand(2).ty());
    if let (Some(&[length, ..]), Some(crops)) = (block.static_shape(), crops.static_shape()) {
        ensure!(
            op,
            crops == [length, 2],
            "crops should have shape [{length}, 2] instead of {}",
            joined(crops, ", ")
        );
    }
    Ok(())
}

fn space_to_batch(op: Op) -> Result {
    let (input, block, paddings) = (op.operand(0), op.operand(1), op.operand(2));
    let found = rank(block).unwrap_or(1);
    ensure!(op, found == 1, "requires rank of block_shape = 1; got {found}");
    let found = rank(paddings).unwrap_or(2);
    ensure!(op, found == 2, "requires rank of paddings = 2; got {found}");
    let found = paddings.ty().dim(1).unwrap_or(2);
    ensure!(op, found == 2, "requires paddings.shape[1] to be 2; got {found}");
    let lengths = (block.ty().dim(0), paddings.ty().dim(0));
    ensure!(
        op,
        lengths.0.zip(lengths.1).is_none_or(|(a, b)| a == b),
        "requires block_shape.shape[0] must equal paddings.shape[0]"
    );
    ensure!(
        op,
        rank(input).zip(lengths.0.or(lengths.1)).is_none_or(|(rank, length)| rank > length),
        "requires rank of input >= 1 + rank of block"
    );

    let (block, paddings) = (ints(block).unwrap_or_default(), ints(paddings).unwrap_or_default());
    for (axis, &size) in block.iter().enumerate() {
        ensure!(
            op,
            size >= 1,
            "requires all values of block_shape to be >= 1; failed for dimension {axis}"
        );
    }
    for (axis, pair) in paddings.chunks_exact(2).enumerate() {
        let is_valid = pair[0] >= 0 && pair[1] >= 0;
        ensure!(
            op,
            is_valid,
            "requires all values of paddings to be >= 0; failed for dimension {axis}"
        );
    }
    for (axis, (size, pair)) in block.iter().zip(paddings.chunks_exact(2)).enumerate() {
        let Some(whole) = input.ty().static_shape().and_then(|shape| shape.get(axis + 1)) else {
            break;
        };
        ensure!(
            op,
            whole.saturating_add(pair[0]).saturating_add(pair[1]) % size == 0,
            "requires block_shape[i] divides input_shape[i + 1] + paddings[i, 0] + paddings[i, 1]; \
             failed for i={axis}"
        );
    }
    Ok(())
}

fn permute_format(op: Op) -> Result {
    match op.operand(0).ty().shape() {
        None => {}
        Some(&[length]) => {
            let is_valid = may_be_equal(length, 4) || length == 2;
            ensure!(op, is_valid, "requires 1D input of size 4 or size 2");
        }
        Some(&[rows, columns]) => {
            ensure!(
                op,
                may_be_equal(rows, 4),
                "requires first dimensions of 2D input to be of size 4"
            );
            let is_pair = may_be_equal(columns, 2);
            ensure!(op, is_pair, "requires second dimensions of 2D input to be of size 2");
        }
        Some(_) => return Err(op.error("requires input of rank 1 or 2")),
    }
    Ok(())
}
