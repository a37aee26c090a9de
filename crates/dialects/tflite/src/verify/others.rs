//! Loops, and ops that rearrange one tensor.

use tfmill_dialect_standard::quant::Uniform;
use tfmill_dialect_tensorflow::types;
use tfmill_ir::{Op, OpKind, Result, Verifier, ensure, shapes_compatible};

use crate as tfl;

pub static VERIFIERS: &[(OpKind, Verifier)] = &[
    (tfl::Gather, gather),
    (tfl::Reshape, reshape),
    (tfl::Transpose, transpose),
    (tfl::While, while_loop),
];

fn gather(op: Op) -> Result {
    let ty = op.operand(0).ty();
    let is_supported = !types::is_string(ty) || ty.rank().is_none_or(|rank| rank == 1);
    ensure!(op, is_supported, "expect 1d input when the given type is string, got '{ty}'");
    Ok(())
}

fn reshape(op: Op) -> Result {
    let shape = op.operand(1).ty();
    ensure!(
        op,
        shape.rank().is_none_or(|rank| rank == 1),
        "requires 'shape' to be rank 1, but got {}",
        shape.rank().unwrap_or(0)
    );
    let sizes = op.operand(1).constant_ints().unwrap_or_default();
    let mut open = (0..sizes.len()).filter(|&axis| sizes[axis] == -1);
    if let (Some(first), Some(second)) = (open.next(), open.next()) {
        return Err(op.error(format_args!(
            "requires 'shape' to have at most one dynamic dimension, but got multiple dynamic \
             dimensions at indices {first} and {second}. You need to set up the unspecified size(s) \
             to avoid this problem, for example,setting batch size in keras model or setting \
             unspecified input size(s) with fixed ones."
        )));
    }
    if let Some((given, made)) = op.operand(0).ty().element_count().zip(op.ty().element_count()) {
        ensure!(
            op,
            given == made,
            "requires 'output' number of elements to match 'input' number of elements, but got {made} and {given}"
        );
    }
    Ok(())
}

fn transpose(op: Op) -> Result {
    let (input, output) = (op.operand(0).ty(), op.ty());
    if let Some((rank, count)) = input.rank().zip(op.operand(1).ty().element_count()) {
        ensure!(op, rank == count, "perm tensor elements size is not equal to input tensor rank");
    }
    let Some(given) = op.operand(1).constant_ints() else { return Ok(()) };
    let (rank, mut order) = (given.len() as i64, Vec::new());
    for (index, axis) in given.into_iter().enumerate() {
        ensure!(op, (-rank..rank).contains(&axis), "perm[{index}] must be in [-rank, rank)");
        let axis = axis.rem_euclid(rank) as usize;
        ensure!(op, !order.contains(&axis), "perm[{index}] cannot have duplicated axis");
        order.push(axis);
    }
    if let Some(shape) = input.static_shape() {
        let wanted = input.with_shape(&Vec::from_iter(order.iter().map(|&axis| shape[axis])));
        ensure!(
            op,
            shapes_compatible(wanted.shape(), output.shape()),
            "expect output type {wanted}, got {output}"
        );
    }
    if let [Some(before), Some(after)] = [input, output].map(|ty| Uniform::of(ty)?.axis) {
        ensure!(
            op,
            order.get(after) == Some(&before),
            "has mismatched quantized axes of input and output"
        );
    }
    Ok(())
}

fn while_loop(op: Op) -> Result {
    ensure!(
        op,
        op.operand_count() == op.result_count(),
        "number of operands does not match number of results"
    );
    let [condition, body] = [0, 1].map(|index| op.region(index).arguments().type_vec());
    ensure!(
        op,
        condition.len() == body.len(),
        "number of arguments in condition function does not match number of arguments in body function"
    );
    let agree = condition.iter().zip(&body).all(|(a, b)| shapes_compatible(a.shape(), b.shape()));
    ensure!(
        op,
        agree,
        "condition function's argument type does not match body function's argument type"
    );
    Ok(())
}
