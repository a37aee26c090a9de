//! Slices, gathers and scatters.

use tfmill_ir::{Attr, Op, Result, Value, ensure, sym};

use super::{
    Table, first_int, ints, may_have_rank, may_have_rank_at_least, may_have_rank_at_most, rank,
};
use crate::tf;

pub(super) static VERIFIERS: Table = &[
    (tf::GatherV2, gather),
    (tf::InvertPermutation, invert_permutation),
    (tf::OneHot, one_hot),
    (tf::Slice, slice),
    (tf::StridedSlice, strided_slice),
    (tf::StridedSliceGrad, strided_slice_grad),
    (tf::TensorScatterUpdate, scatter_update),
];

fn gather(op: Op) -> Result {
    let mut batch_dims = op.int_attr(sym!("batch_dims")).unwrap_or_default();
    if let Some(rank) = rank(op.operand(1)) {
        ensure!(
            op,
            (-rank..=rank).contains(&batch_dims),
            "batch_dims ({batch_dims}) must be in range [{}, {})",
            -rank,
            rank + 1
        );
        batch_dims += if batch_dims < 0 { rank } else { 0 };
    }
    ensure!(op, may_have_rank_at_most(op.operand(2), 1), "requires axis to have rank at most 1");
    let Some(mut axis) = first_int(op.operand(2)) else { return Ok(()) };
    if let Some(rank) = rank(op.operand(0)) {
        ensure!(
            op,
            (-rank..rank).contains(&axis),
            "axis ({axis}) must be in range [{}, {rank})",
            -rank
        );
        axis = axis.rem_euclid(rank);
    }
    ensure!(
        op,
        batch_dims < 0 || axis < 0 || axis >= batch_dims,
        "requires axis ({axis}) to be greater than or equal to batch_dims ({batch_dims})"
    );
    Ok(())
}

fn invert_permutation(op: Op) -> Result {
    ensure!(op, may_have_rank(op.operand(0), 1), "requires input x to be 1-dimensional");
    Ok(())
}

fn one_hot(op: Op) -> Result {
    let axis = op.int_attr(sym!("axis")).unwrap_or(-1);
    if let Some(rank) = rank(op.operand(0)) {
        let is_valid = (-1..=rank).contains(&axis);
        ensure!(op, is_valid, "expected axis ({axis}) to be -1 or between [0, {rank}]");
    }
    ensure!(op, axis >= -1, "expected axis ({axis}) to be -1 or between [0, rank(indices()))");
    for (operand, port) in op.operands().zip(&op.info().operands).skip(1) {
        ensure!(op, may_have_rank(operand, 0), "requires {} to be a scalar", port.name);
    }
    let depth = first_int(op.operand(1)).unwrap_or_default();
    ensure!(op, depth >= 0, "depth must be non-negative, got: {depth}");
    Ok(())
}

fn slice(op: Op) -> Result {
    let (input, begin, size) = (op.operand(0).ty(), op.operand(1), op.operand(2));
    ensure!(
        op,
        input.element() == op.ty().element(),
        "failed to verify that input and output must have same element type"
    );
    ensure!(op, may_have_rank(begin, 1), "requires begin operand to be 1D tensor");
    ensure!(op, may_have_rank(size, 1), "requires size operand to be 1D tensor");
    let (Some(length), Some(size_length)) = (begin.ty().dim(0), size.ty().dim(0)) else {
        return Ok(());
    };
    ensure!(
        op,
        length == size_length,
        "requires begin and size operands to have the same number of elements"
    );
    if let Some(rank) = input.rank() {
        ensure!(
            op,
            rank as i64 == length,
            "requires number of elements in begin and size are equal to input rank"
        );
        let output_rank = op.ty().rank().unwrap_or(rank);
        ensure!(
            op,
            output_rank == rank,
            "requires output to have the same rank as input, but got input rank {rank} and output \
             rank {output_rank}"
        );
    }
    slice_bounds(op)
}

fn slice_bounds(op: Op) -> Result {
    let (input, sizes) = (op.operand(0).ty(), ints(op.operand(2)));
    let Some(begins) = ints(op.operand(1)) else {
        let fits = |(axis, &size): (usize, &i64)| input.dim(axis).is_none_or(|whole| size <= whole);
        ensure!(
            op,
            sizes.iter().flatten().enumerate().all(fits),
            "requires size[i] <= Di, even if begin[i] is unknown at compile time"
        );
        return Ok(());
    };
    for (axis, &begin) in begins.iter().enumerate() {
        let whole = input.dim(axis);
        let size = match (sizes.as_ref().and_then(|sizes| sizes.get(axis)), whole) {
            (Some(-1), Some(whole)) => Some(whole.saturating_sub(begin)),
            (Some(-1) | None, _) => None,
            (Some(&size), _) => Some(size),
        };
        let end = begin.saturating_add(size.unwrap_or_default());
        ensure!(
            op,
            begin >= 0 && whole.is_none_or(|whole| end <= whole),
            "requires 0 <= begin[i] <= begin[i] + size[i] <= Di"
        );
        if let (Some(size), Some(found)) = (size, op.ty().dim(axis)) {
            ensure!(
                op,
                size == found,
                "requires output size to have the same size of slice, got slice size {size} and \
                 output size {found}"
            );
        }
    }
    Ok(())
}

/// Also covers the gradient, whose operands 1 to 3 are the same.
fn strided_slice(op: Op) -> Result {
    let mut common = None;
    let known_type = |value: Value| value.constant().and_then(Attr::ty).unwrap_or(value.ty());
    for shape in op.operands().slice(1..4).filter_map(|value| known_type(value).static_shape()) {
        let &[length] = shape else {
            return Err(op.error("requires begin, end and strides to be 1D tensors"));
        };
        ensure!(
            op,
            length < 32,
            "requires begin, end and strides operands with less than 32 elements"
        );
        ensure!(
            op,
            *common.get_or_insert(length) == length,
            "requires begin, end and strides to have the same number of elements"
        );
    }
    let strides = ints(op.operand(3)).unwrap_or_default();
    ensure!(op, !strides.contains(&0), "requires non-zero strides");
    let ellipses = op.int_attr(sym!("ellipsis_mask")).unwrap_or_default() as u32;
    ensure!(op, ellipses.count_ones() <= 1, "cannot have multiple ellipses");
    Ok(())
}

fn strided_slice_grad(op: Op) -> Result {
    let rank = rank(op.operand(0)).unwrap_or(1);
    ensure!(op, rank == 1, "'shape' operand must be 1D tensor, but got {rank}D tensor");
    strided_slice(op)
}

fn scatter_update(op: Op) -> Result {
    let (tensor, indices) = (op.operand(0), op.operand(1));
    for (name, operand) in [("tensor", tensor), ("indices", indices)] {
        let has_axis = may_have_rank_at_least(operand, 1);
        ensure!(op, has_axis, "requires {name} operand to have at least 1 dimension");
    }
    let depth = indices.ty().shape().and_then(<[i64]>::last);
    ensure!(
        op,
        depth.zip(rank(tensor)).is_none_or(|(&depth, rank)| depth <= rank),
        "requires tensor operand with rank greater than or equal to the indices operand's last \
         dimensions"
    );
    Ok(())
}
