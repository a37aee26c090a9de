//! Convolutions.

use tfmill_ir::{DYNAMIC, Op, Result, Type, ensure, sym};

use super::{Ints, Table, expect_results, int_list, may_be_equal, may_have_rank};
use crate::{tf, types};

pub(super) static VERIFIERS: Table = &[
    (tf::Conv2D, |op| convolution(op, 4)),
    (tf::Conv2DBackpropInput, backprop_input),
    (tf::Conv3D, |op| convolution(op, 5)),
];

fn convolution(op: Op, rank: usize) -> Result {
    let (input, filter) = (op.operand(0), op.operand(1));
    if !may_have_rank(input, rank) || !may_have_rank(filter, rank) {
        return Err(op.bare_error(format_args!("requires operands to be {rank}D tensor")));
    }
    if op.str_attr(sym!("padding")) == Some("EXPLICIT") {
        explicit_paddings(op, rank).map_err(|problem| op.bare_error(problem))?;
    }
    window(op, rank)?;

    let is_channels_last = op.str_attr(sym!("data_format")).is_none_or(|name| name.ends_with('C'));
    let channel_axis = if is_channels_last { rank - 1 } else { 1 };
    if let (Some(channels), Some(taken)) = (input.ty().dim(channel_axis), filter.ty().dim(rank - 2))
    {
        ensure!(
            op,
            channels.checked_rem(taken).is_none_or(|rest| rest == 0),
            "requires the number of input channels to be divisible by the number of filter input \
             channels; found {channels} and {taken}, respectively"
        );
    }

    let shape = output_shape(op, rank, channel_axis);
    let shape = shape.ok_or_else(|| op.error("failed to infer returned types"))?;
    let agrees = |found: &[i64]| {
        found.len() == rank && found.iter().zip(&shape).all(|(&a, &b)| may_be_equal(a, b))
    };
    if op.ty().shape().is_none_or(agrees) && types::elements_compatible(input.ty(), op.ty()) {
        return Ok(());
    }
    expect_results(op, &[Type::tensor(&shape, input.ty().element())], types::cast_compatible)
}

fn explicit_paddings(op: Op, rank: usize) -> Result<(), String> {
    if !op.has_attr(sym!("explicit_paddings")) {
        return Err("requires attribute 'explicit_paddings' with 'EXPLICIT' padding mode".into());
    }
    let mut paddings = int_list(op, sym!("explicit_paddings"));
    if paddings.len() != 2 * rank {
        return Err(format!("requires explicit_paddings attribute length to be {}", 2 * rank));
    }
    match paddings.any(|padding| padding < 0) {
        true => Err("requires non negative explicit paddings".into()),
        false => Ok(()),
    }
}

fn window(op: Op, rank: usize) -> Result {
    for name in [sym!("strides"), sym!("dilations")] {
        let mut steps = int_list(op, name);
        if steps.len() != rank {
            return Err(
                op.bare_error(format_args!("requires {name} attribute length to be {rank}"))
            );
        }
        if steps.any(|step| step <= 0) {
            return Err(op.bare_error(format_args!("requires positive {name}")));
        }
    }
    Ok(())
}

/// `None` if the window does not fit the input.
fn output_shape(op: Op, rank: usize, channel_axis: usize) -> Option<Ints> {
    let (input, filter) = (op.operand(0).ty(), op.operand(1).ty());
    let list = |name| int_list(op, name).collect::<Ints>();
    let (strides, dilations) = (list(sym!("strides")), list(sym!("dilations")));
    let padding = op.str_attr(sym!("padding"));
    let paddings = list(sym!("explicit_paddings"));

    let mut shape = Ints::from_elem(DYNAMIC, rank);
    shape[0] = input.dim(0).unwrap_or(DYNAMIC);
    shape[channel_axis] = filter.dim(rank - 1).unwrap_or(DYNAMIC);
    for (filter_axis, axis) in (1..rank).filter(|&axis| axis != channel_axis).enumerate() {
        let (Some(size), Some(window)) = (input.dim(axis), filter.dim(filter_axis)) else {
            continue;
        };
        let reach = (window - 1).checked_mul(dilations[axis])?;
        let starts = match padding {
            Some("SAME") => size,
            Some("VALID") => size.checked_sub(reach)?,
            _ => {
                let added = paddings[2 * axis].checked_add(paddings[2 * axis + 1])?;
                size.checked_add(added)?.checked_sub(reach)?
            }
        };
        shape[axis] = starts.checked_add(strides[axis] - 1)? / strides[axis];
        if shape[axis] < 0 {
            return None;
        }
    }
    Some(shape)
}

fn backprop_input(op: Op) -> Result {
    ensure!(
        op,
        may_have_rank(op.operand(1), 4) && may_have_rank(op.operand(2), 4),
        "requires operands to be 4D tensor"
    );
    ensure!(op, may_have_rank(op.result(0), 4), "requires result to be 4D tensor");
    window(op, 4)
}
