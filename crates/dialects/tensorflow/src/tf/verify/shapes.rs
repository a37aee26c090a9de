//! Ops that make, report or change shapes.

use std::fmt::Display;

use tfmill_ir::{DYNAMIC, Op, Result, Type, TypeKind, ensure, shapes_compatible, sym};

use super::{Ints, Table, expect_results, int_list, ints, may_be_equal, may_have_rank, rank};
use crate::{tf, types};

pub(super) static VERIFIERS: Table = &[
    (tf::Bitcast, bitcast),
    (tf::BroadcastGradientArgs, gradient_args),
    (tf::Const, constant),
    (tf::Fill, fill),
    (tf::RandomUniform, random_uniform),
    (tf::Reshape, reshape),
    (tf::Shape, |op| shape_result(op, op.operand(0).ty(), op.ty(), &"")),
    (tf::ShapeN, shape_n),
    (tf::Size, size),
    (tf::Squeeze, squeeze),
    (tf::Tile, tile),
    (tf::ToBool, |op| expect_results(op, &[Type::tensor(&[], Type::i1())], types::cast_compatible)),
    (tf::Transpose, transpose),
    (tf::VariableShape, variable_shape),
];

fn constant(op: Op) -> Result {
    let Some(ty) = op.attr(sym!("value")).and_then(|value| value.ty()) else { return Ok(()) };
    expect_results(op, &[ty], |value, result| {
        value == result
            || (types::elements_compatible(value, result)
                && types::broadcast_type(value, result, result.element()).is_some())
    })
}

fn fill(op: Op) -> Result {
    ensure!(op, may_have_rank(op.operand(0), 1), "requires dims to be a 1D tensor");
    ensure!(op, may_have_rank(op.operand(1), 0), "requires value to be a scalar");
    Ok(())
}

fn random_uniform(op: Op) -> Result {
    ensure!(op, may_have_rank(op.operand(0), 1), "shape must be 1D tensor");
    Ok(())
}

fn size(op: Op) -> Result {
    ensure!(op, may_have_rank(op.result(0), 0), "requires scalar output");
    Ok(())
}

/// `number` tells the operands of a `ShapeN` apart.
fn shape_result(op: Op, operand: Type, result: Type, number: &dyn Display) -> Result {
    let Some(shape) = result.shape() else { return Ok(()) };
    ensure!(op, shape.len() == 1, "requires 1D type for result{number}");
    match operand.rank() {
        Some(0) => {}
        Some(rank) => ensure!(
            op,
            may_be_equal(shape[0], rank as i64),
            "requires dimension size of result{number} to match rank of operand{number}"
        ),
        None if shape[0] != DYNAMIC => {
            return Err(op.warning(format_args!(
                "has static shape result{number} for unranked operand{number}"
            )));
        }
        None => {}
    }
    Ok(())
}

fn shape_n(op: Op) -> Result {
    let (wanted, found) = (op.operand_count(), op.result_count());
    ensure!(op, wanted == found, "requires {wanted} result(s), got {found} result(s)");
    let mut report: Option<tfmill_ir::Diagnostic> = None;
    for (index, (operand, result)) in op.operands().types().zip(op.results().types()).enumerate() {
        if let Err(next) = shape_result(op, operand, result, &format_args!(" #{index}")) {
            report = Some(match report {
                Some(earlier) => earlier.followed_by(next),
                None => next,
            });
        }
    }
    report.map_or(Ok(()), Err)
}

fn variable_shape(op: Op) -> Result {
    let handle = op.operand(0).ty();
    ensure!(
        op,
        handle.static_shape().is_none() || handle.element_count() == Some(1),
        "requires input to have one resource"
    );
    match types::subtypes(handle)[..] {
        [] => shape_result(op, Type::unranked(Type::none()), op.ty(), &""),
        [held] => shape_result(op, held, op.ty(), &""),
        _ => Err(op.error("requires resource input type to have at most 1 subtype")),
    }
}

fn squeeze(op: Op) -> Result {
    let Some(rank) = rank(op.operand(0)) else { return Ok(()) };
    for axis in int_list(op, sym!("squeeze_dims")) {
        let is_valid = (-rank..rank).contains(&axis);
        ensure!(op, is_valid, "squeeze dimension {axis} not in [{}, {rank})", -rank);
    }
    Ok(())
}

fn reshape(op: Op) -> Result {
    let (input, output) = (op.operand(0).ty(), op.ty());
    let shape = reshaped(op)?;
    if let (Some(found), Some(wanted)) = (output.element_count(), input.element_count()) {
        ensure!(
            op,
            found == wanted,
            "requires 'output' number of elements to match 'tensor' number of elements, but got \
             {found} and {wanted}"
        );
    }
    ensure!(
        op,
        shapes_compatible(output.shape(), shape.as_deref())
            && types::elements_compatible(input, output),
        "requires 'output' type '{output}' to be cast compatible with expected type '{}'",
        Type::shaped(shape.as_deref(), input.element())
    );
    Ok(())
}

/// The shape that a `Reshape`'s operands imply, if they give a rank.
fn reshaped(op: Op) -> Result<Option<Ints>> {
    let sizes = op.operand(1);
    let Some(rank) = rank(sizes) else { return Ok(None) };
    ensure!(op, rank == 1, "requires 'shape' to be rank 1, but got {rank}");
    let Some(mut shape) = ints(sizes) else {
        let length = sizes.ty().dim(0).filter(|&length| length <= i64::from(u16::MAX));
        return Ok(length.map(|length| Ints::from_elem(DYNAMIC, length as usize)));
    };
    let mut open = None;
    for (axis, &size) in shape.iter().enumerate() {
        ensure!(
            op,
            size >= -1,
            "requires 'shape' to have dimensions greater than -1, but got {size} at index {axis}"
        );
        if size == -1
            && let Some(first) = open.replace(axis)
        {
            return Err(op.error(format_args!(
                "requires 'shape' to have at most one dynamic dimension, but got multiple dynamic \
                 dimensions at indices {first} and {axis}"
            )));
        }
    }
    if let (Some(open), Some(input)) = (open, op.operand(0).ty().static_shape()) {
        // Zeros on both sides cancel, so that an empty tensor can be reshaped.
        let product = |sizes: &[i64], least| {
            sizes.iter().filter(|&&size| size >= least).fold(1i64, |a, &b| a.saturating_mul(b))
        };
        let (given, whole) = (product(&shape, 1), product(input, i64::from(shape.contains(&0))));
        ensure!(
            op,
            whole % given == 0,
            "requires 'tensor' number of elements be a multiple of {given}, but got {whole}"
        );
        shape[open] = whole / given;
    }
    Ok(Some(shape))
}

fn tile(op: Op) -> Result {
    let (input, multiples, output) = (op.operand(0).ty(), op.operand(1), op.ty());
    let found = rank(multiples).unwrap_or(1);
    ensure!(op, found == 1, "expected multiples to be rank 1, got rank = {found}");
    let Some(rank) = input.rank() else { return Ok(()) };
    let length = multiples.ty().dim(0).unwrap_or(rank as i64);
    ensure!(
        op,
        length == rank as i64,
        "expected size of multiples equal to rank of input, got multiples of size {length}, and \
         input of rank {rank}"
    );
    let Some(output_rank) = output.rank() else { return Ok(()) };
    ensure!(
        op,
        output_rank == rank,
        "expected rank of input to equal to rank of output, got input of rank {rank}, and output of \
         rank {output_rank}"
    );
    for (axis, &times) in ints(multiples).iter().flatten().enumerate() {
        ensure!(
            op,
            times >= 0,
            "expected multiples to be non-negative, got multiples[{axis}] = {times}"
        );
        if let (Some(size), Some(tiled)) = (input.dim(axis), output.dim(axis)) {
            ensure!(
                op,
                size.checked_mul(times) == Some(tiled),
                "requires input.shape[{axis}] ({size}) * {times} to be equal to \
                 output.shape[{axis}] ({tiled})"
            );
        }
    }
    Ok(())
}

fn transpose(op: Op) -> Result {
    let (input, permutation, output) = (op.operand(0).ty(), op.operand(1), op.ty());
    let found = rank(permutation).unwrap_or(1);
    ensure!(op, found == 1, "expected perm to be a 1-D Tensor, got perm of rank {found}");
    let (Some(rank), Some(output_rank)) = (input.rank(), output.rank()) else { return Ok(()) };
    ensure!(
        op,
        rank == output_rank,
        "x should be of the same rank with y, got x of rank {rank}, and y of rank {output_rank}"
    );
    let rank = rank as i64;
    let length = permutation.ty().dim(0).unwrap_or(rank);
    ensure!(
        op,
        length == rank,
        "expected perm to be a 1-D Tensor of size equal to the rank of x, got perm of size \
         {length}, and x of rank {rank}"
    );
    for (axis, &source) in ints(permutation).iter().flatten().enumerate() {
        let is_valid = (-rank..rank).contains(&source);
        ensure!(op, is_valid, "perm[{axis}]={source} must be in range [-{rank}, {rank})");
        let source = source.rem_euclid(rank);
        if let (Some(found), Some(wanted)) = (output.dim(axis), input.dim(source as usize)) {
            ensure!(
                op,
                found == wanted,
                "requires y.shape[{axis}] ({found}) to be equal to x.shape[perm[{source}]] ({wanted})"
            );
        }
    }
    Ok(())
}

fn element_bits(ty: Type) -> Option<i64> {
    match *ty.element().kind() {
        TypeKind::Complex(part) => Some(2 * i64::from(part.bit_width()?)),
        // A boolean takes a byte.
        _ => {
            Some(i64::from(ty.element().bit_width()?)).map(|bits| if bits == 1 { 8 } else { bits })
        }
    }
}

fn bitcast(op: Op) -> Result {
    let (input, output) = (op.operand(0).ty(), op.ty());
    let (Some(from), Some(to)) = (input.static_shape(), output.static_shape()) else {
        return Ok(());
    };
    let (Some(from_bits), Some(to_bits)) = (element_bits(input), element_bits(output)) else {
        return Ok(());
    };
    if from_bits == to_bits {
        ensure!(op, from == to, "output tensor shape shall be equal to input tensor shape");
        return Ok(());
    }
    // The side with the narrower elements has one more axis, which counts them.
    let widens = from_bits < to_bits;
    let (narrow_side, wide_side) = if widens { ("input", "output") } else { ("output", "input") };
    let (narrow, wide) = (from_bits.min(to_bits), from_bits.max(to_bits));
    ensure!(
        op,
        wide % narrow == 0,
        "{wide_side} element bitwidth is not multiple of {narrow_side} element bitwidth"
    );
    let (rank, found) = (from.len() as i64, to.len() as i64);
    let wanted = if widens { rank - 1 } else { rank + 1 };
    ensure!(
        op,
        found == wanted,
        "rank of input tensor is {rank}. rank of output tensor is expected to be {wanted}, instead \
         of {found}."
    );
    let count = wide / narrow;
    ensure!(
        op,
        (if widens { from } else { to }).last() == Some(&count),
        "{narrow_side} rightmost dimension size is not equal to the divisor. the last dimension of \
         {narrow_side} is expected to be {count}"
    );
    for (axis, (wanted, found)) in from.iter().zip(to).enumerate() {
        ensure!(
            op,
            wanted == found,
            "the {axis}th dim of output tensor is {found}. It is not equal to the one in input \
             tensor, which is {wanted}"
        );
    }
    Ok(())
}

fn gradient_args(op: Op) -> Result {
    let (Some(a), Some(b)) = (ints(op.operand(0)), ints(op.operand(1))) else { return Ok(()) };
    let Some(axes) = tf::fold::broadcast_axes(&a, &b) else {
        return Err(op.error(format_args!(
            "requires broadcast compatible shape tensors for 's0' and 's1', but got {}",
            super::joined(op.operands().filter_map(|shape| shape.constant()), " and ")
        )));
    };
    for (index, (axes, result)) in axes.iter().zip(op.results().types()).enumerate() {
        let wanted = axes.len() as i64;
        let found = result.dim(0).unwrap_or(wanted);
        ensure!(
            op,
            found == wanted,
            "requires dimension 0 size of 'r{index}' to be {wanted} but got {found}"
        );
    }
    Ok(())
}
