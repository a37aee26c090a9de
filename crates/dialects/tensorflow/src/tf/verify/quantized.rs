//! Fake and uniform quantization.

use tfmill_ir::{Name, Op, Result, ensure, sym};

use super::{Table, may_have_rank, may_have_rank_at_least};
use crate::tf;

pub(super) static VERIFIERS: Table = &[
    (tf::FakeQuantWithMinMaxArgs, fixed_range),
    (tf::FakeQuantWithMinMaxVars, |op| variable_range(op, 0).and_then(|()| bit_count(op))),
    (tf::FakeQuantWithMinMaxVarsPerChannel, per_channel),
    (tf::UniformDequantize, |op| parameters(op, 1, sym!("quantization_axis"))),
    (tf::UniformQuantize, |op| parameters(op, 1, sym!("quantization_axis"))),
    (tf::UniformQuantizedAdd, binary),
    (tf::UniformQuantizedClipByValue, |op| parameters(op, 3, sym!("quantization_axis"))),
    (tf::UniformQuantizedConvolution, binary),
    (tf::UniformQuantizedConvolutionHybrid, |op| parameters(op, 2, sym!("rhs_quantization_axis"))),
    (tf::UniformQuantizedDot, binary),
    (tf::UniformQuantizedDotHybrid, |op| parameters(op, 2, sym!("rhs_quantization_axis"))),
    (tf::UniformRequantize, requantize),
];

fn bit_count(op: Op) -> Result {
    let is_valid = op.int_attr(sym!("num_bits")).is_none_or(|bits| (2..=16).contains(&bits));
    ensure!(op, is_valid, "requires num_bits to be between 2 and 16, inclusive");
    Ok(())
}

fn fixed_range(op: Op) -> Result {
    if let (Some(min), Some(max)) = (op.float_attr(sym!("min")), op.float_attr(sym!("max"))) {
        ensure!(op, min < max, "range is invalid: [{min:.6},{max:.6}]");
    }
    bit_count(op)
}

fn variable_range(op: Op, rank: usize) -> Result {
    for (name, bound) in [("min", op.operand(1)), ("max", op.operand(2))] {
        ensure!(op, may_have_rank(bound, rank), "requires {name} to be a {rank}d float tensor");
    }
    Ok(())
}

fn per_channel(op: Op) -> Result {
    variable_range(op, 1)?;
    let input = op.operand(0);
    if !may_have_rank_at_least(input, 1) {
        return Err(op.bare_error("requires inputs to be at least 1d float tensor"));
    }
    bit_count(op)?;
    let channels = input.ty().rank().and_then(|rank| input.ty().dim(rank - 1));
    let mut lengths = op.operands().slice(1..).types().filter_map(|ty| ty.dim(0));
    ensure!(
        op,
        channels.is_none_or(|channels| lengths.all(|length| length == channels)),
        "requires min and max to have same size as last dimension of inputs"
    );
    Ok(())
}

/// Checks the scales at operand `first`, and the zero points after them.
fn parameters(op: Op, first: usize, axis: Name) -> Result {
    let (scales, zero_points) = (op.operand(first), op.operand(first + 1));
    let (rank, negation) = if op.int_attr(axis) == Some(-1) { (0, "") } else { (1, "not ") };
    for (name, operand) in [("scales", scales), ("zero_points", zero_points)] {
        ensure!(
            op,
            may_have_rank(operand, rank),
            "quantization_axis is {negation}-1, {name} must have {rank} rank."
        );
    }
    ensure!(
        op,
        scales.ty().dim(0).zip(zero_points.ty().dim(0)).is_none_or(|(a, b)| a == b),
        "scales and zero points must have same number of elements."
    );
    Ok(())
}

fn requantize(op: Op) -> Result {
    parameters(op, 1, sym!("input_quantization_axis"))?;
    parameters(op, 3, sym!("output_quantization_axis"))
}

fn binary(op: Op) -> Result {
    parameters(op, 2, sym!("lhs_quantization_axis"))?;
    parameters(op, 4, sym!("rhs_quantization_axis"))?;
    parameters(op, 6, sym!("output_quantization_axis"))
}
