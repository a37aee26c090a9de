//! The result shapes of the ops that `-tf-shape-inference` refines.

use tfmill_ir::{DYNAMIC, Name, Op, sym};
use tfmill_semantics::{Padding, Window};

use crate as tfl;

/// The shape of each of the op's results, as far as its operands tell.
pub fn result_shape(op: Op) -> Option<Vec<i64>> {
    match op.kind() {
        tfl::Conv2D => convolution(op),
        tfl::Reshape => reshape(op),
        tfl::Unpack => unpack(op),
        _ => None,
    }
}

fn convolution(op: Op) -> Option<Vec<i64>> {
    let &[batch, height, width, _] = op.operand(0).ty().shape()? else { return None };
    let &[outputs, rows, columns, _] = op.operand(1).ty().shape()? else { return None };
    let is_same = op.str_attr(sym!("padding"))? == "SAME";
    let positions = |input: i64, size: i64, stride: Name, dilation: Name| {
        let padding = if is_same { Padding::Same } else { Padding::NONE };
        let (stride, dilation) = (op.int_attr(stride)?, op.int_attr(dilation)?);
        Window { size, stride, dilation, padding }.positions(input).ok()
    };
    let height = positions(height, rows, sym!("stride_h"), sym!("dilation_h_factor"))?;
    let width = positions(width, columns, sym!("stride_w"), sym!("dilation_w_factor"))?;
    Some(vec![batch, height, width, outputs])
}

fn reshape(op: Op) -> Option<Vec<i64>> {
    let mut shape = op.operand(1).constant_ints()?;
    shape.iter().all(|&size| size >= DYNAMIC).then_some(())?;
    let open: Vec<usize> = (0..shape.len()).filter(|&axis| shape[axis] == DYNAMIC).collect();
    if let (&[axis], Some(count)) = (&open[..], op.operand(0).ty().element_count()) {
        let known = shape.iter().try_fold(1i64, |all, size| all.checked_mul(size.abs()))?;
        shape[axis] = (count as i64).checked_div(known)?;
    }
    Some(shape)
}

fn unpack(op: Op) -> Option<Vec<i64>> {
    let mut shape = op.operand(0).ty().shape()?.to_vec();
    let axis = op.int_attr(sym!("axis"))?.checked_rem_euclid(shape.len() as i64)?;
    shape.remove(axis as usize);
    Some(shape)
}
