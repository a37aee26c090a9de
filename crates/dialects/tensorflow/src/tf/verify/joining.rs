//! Ops that join tensors or take them apart.

use tfmill_ir::{DYNAMIC, Op, Result, Type, Value, Values, ensure, shapes_compatible, sym};

use super::{Ints, Table, first_int, ints, joined, may_have_rank, may_have_rank_at_most, rank};
use crate::{tf, types};

pub(super) static VERIFIERS: Table = &[
    (tf::Concat, |op| concat(op, op.operand(0), op.operand_group(1))),
    (tf::ConcatOffset, concat_offset),
    (tf::ConcatV2, |op| concat(op, op.operand(op.operand_count() - 1), op.operand_group(0))),
    (tf::DynamicStitch, dynamic_stitch),
    (tf::Pack, pack),
    (tf::Split, split),
    (tf::SplitV, split_by_sizes),
    (tf::Unpack, unpack),
];

/// Checks that the shapes agree, on all axes but any one if `one_may_differ`.
fn shapes_agree(op: Op, values: Values, one_may_differ: bool) -> Result {
    let mut known: Option<Ints> = None;
    let mut free_axis = None;
    for (ty, shape) in values.types().filter_map(|ty| Some((ty, ty.shape()?))) {
        let mismatch = |wanted: std::fmt::Arguments| {
            let problem = "is not compatible with preceding operands";
            Err(op.bare_error(format_args!("operand type '{ty}' {problem}; expected {wanted}")))
        };
        let known = known.get_or_insert_with(|| Ints::from_slice(shape));
        if known.len() != shape.len() {
            return mismatch(format_args!("rank: {}", known.len()));
        }
        for (axis, (wanted, &size)) in known.iter_mut().zip(shape).enumerate() {
            if *wanted == DYNAMIC {
                *wanted = size;
            } else if size != DYNAMIC && size != *wanted {
                let is_free = one_may_differ && *free_axis.get_or_insert(axis) == axis;
                if !is_free {
                    return mismatch(format_args!("dimension at index {axis}: {wanted}"));
                }
            }
        }
    }
    Ok(())
}

fn concat(op: Op, axis: Value, values: Values) -> Result {
    ensure!(
        op,
        may_have_rank_at_most(axis, 1),
        "requires axis to be of scalar type (or vector type for older versions)"
    );
    shapes_agree(op, values, true)
}

fn pack(op: Op) -> Result {
    shapes_agree(op, op.operands(), false)?;
    let Some(rank) = op.operands().find_map(rank) else { return Ok(()) };
    let (axis, end) = (op.int_attr(sym!("axis")).unwrap_or_default(), rank + 1);
    match (-end..end).contains(&axis) {
        true => Ok(()),
        false => Err(op.bare_error(format_args!(
            "attribute 'axis' should be within range [-{end}, {end}); actual value: {axis}"
        ))),
    }
}

fn unpack(op: Op) -> Result {
    let Some(rank) = rank(op.operand(0)) else { return Ok(()) };
    let axis = op.int_attr(sym!("axis")).unwrap_or_default();
    ensure!(
        op,
        (-rank..rank).contains(&axis),
        "axis attribute must be in the range of [-{rank}, {rank})"
    );
    if let Some(size) = op.operand(0).ty().dim(axis.rem_euclid(rank) as usize) {
        ensure!(op, size == op.result_count() as i64, "result count must be equal to {size}");
    }
    Ok(())
}

fn concat_offset(op: Op) -> Result {
    let (shapes, offsets) = (op.operand_group(1), op.results());
    let (count, results) = (shapes.len(), offsets.len());
    ensure!(op, count >= 2, "requires N to be at least 2, got {count}");
    ensure!(
        op,
        count == results,
        "requires sizes of shapes and offsets to be the same, got sizes {count} and {results}"
    );
    if let Some(rank) = rank(op.operand(0)) {
        ensure!(op, rank == 0, "requires concat_dim to be a scalar, got tensor of rank {rank}");
    }
    let mut length = None;
    for (index, (shape, offset)) in shapes.types().zip(offsets.types()).enumerate() {
        ensure!(
            op,
            shapes_compatible(shape.shape(), offset.shape()),
            "requires operand and result {index} to have compatible shapes"
        );
        let Some(rank) = shape.rank() else { continue };
        ensure!(
            op,
            rank == 1,
            "requires shape tensor operand {index} to be of rank 1, got tensor of rank {rank}"
        );
        let Some(found) = shape.dim(0) else { continue };
        let wanted = *length.get_or_insert(found);
        ensure!(
            op,
            found == wanted,
            "requires shape tensor (rank 1) operand {index} to be of length {wanted}, got tensor \
             (rank 1) of length {found}"
        );
    }
    Ok(())
}

/// The axis that is split, where it is known.
fn split_axis(op: Op, value: Value, axis: Value) -> Result<Option<usize>> {
    ensure!(op, may_have_rank(axis, 0), "split dimension should be an integer scalar tensor");
    let Some(rank) = rank(value) else { return Ok(None) };
    ensure!(op, rank > 0, "cannot split scalar input tensor");
    let Some(axis) = first_int(axis) else { return Ok(None) };
    ensure!(
        op,
        (-rank..rank).contains(&axis),
        "split dimension must be in range [-{rank}, {rank})"
    );
    Ok(Some(axis.rem_euclid(rank) as usize))
}

fn split(op: Op) -> Result {
    let value = op.operand(1);
    let Some(axis) = split_axis(op, value, op.operand(0))? else { return Ok(()) };
    let rest = value.ty().dim(axis).and_then(|size| size.checked_rem(op.result_count() as i64));
    ensure!(
        op,
        rest.is_none_or(|rest| rest == 0),
        "dimension #{axis} not divisible by the number of result tensors"
    );
    Ok(())
}

fn split_by_sizes(op: Op) -> Result {
    let (value, sizes, count) = (op.operand(0), op.operand(1), op.result_count() as i64);
    if sizes.ty().rank().is_none() {
        return Ok(());
    }
    ensure!(
        op,
        shapes_compatible(sizes.ty().shape(), Some(&[count])),
        "split sizes should be a 1D tensor of {count} elements"
    );
    let axis = split_axis(op, value, op.operand(2))?;
    let (Some(whole), Some(sizes)) = (axis.and_then(|axis| value.ty().dim(axis)), ints(sizes))
    else {
        return Ok(());
    };
    let open = sizes.iter().filter(|&&size| size == -1).count();
    ensure!(op, open <= 1, "cannot have more than one dynamic dimension in split sizes");
    let total = sizes.iter().filter(|&&size| size != -1).fold(0i64, |a, &b| a.saturating_add(b));
    let bound = if open == 0 { "" } else { "be less than or equal to " };
    ensure!(
        op,
        total == whole || (open == 1 && total < whole),
        "split sizes must sum up to {bound}the dimension size along split dimension, found {total} \
         vs {whole}"
    );
    Ok(())
}

fn dynamic_stitch(op: Op) -> Result {
    ensure!(op, op.operand_count() >= 2, "requires attribute N with value >= 1");
    ensure!(op, op.ty().rank() != Some(0), "requires non scalar output");
    let mut seen = Some(Ints::new());
    let mut item: Option<types::Shape> = None;
    for (indices, data) in op.operand_group(0).zip(op.operand_group(1)) {
        let known = ints(indices);
        if let Some(negative) = known.iter().flatten().find(|&&index| index < 0) {
            return Err(
                op.error(format_args!("requires non-negative index values; found {negative}"))
            );
        }
        seen = seen.zip(known).map(|(mut seen, known)| {
            seen.extend(known);
            seen
        });
        let (Some(prefix), Some(shape)) = (indices.ty().shape(), data.ty().shape()) else {
            continue;
        };
        ensure!(
            op,
            shape.len() >= prefix.len()
                && shapes_compatible(Some(prefix), shape.get(..prefix.len())),
            "requires shape of data with type '{}' to have prefix matching with shape of the \
             corresponding index type '{}'",
            data.ty(),
            indices.ty()
        );
        let own = &shape[prefix.len()..];
        let known = item.as_deref().unwrap_or(own);
        item = Some(types::merge_shapes(known, own).ok_or_else(|| {
            op.error(format_args!(
                "has inconsistent shaped data and index pairs; inferred item shapes [{}] and [{}] \
                 don't match",
                joined(known, ", "),
                joined(own, ", ")
            ))
        })?);
    }

    let mut length = DYNAMIC;
    if let Some(mut seen) = seen {
        seen.sort_unstable();
        seen.dedup();
        if let Some(missing) = (0..).zip(&seen).find(|&(wanted, &found)| wanted != found) {
            return Err(op.error(format_args!("missing index {}", missing.0)));
        }
        length = seen.len() as i64;
    }
    let Some(mut shape) = item else { return Ok(()) };
    shape.insert(0, length);
    ensure!(
        op,
        shapes_compatible(op.ty().shape(), Some(&shape)),
        "has invalid output type; should be compatible with inferred type '{}'",
        Type::tensor(&shape, op.ty().element())
    );
    Ok(())
}
