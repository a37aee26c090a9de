//! Ops with weights.

use tfmill_ir::{Op, OpKind, Result, Verifier, ensure, shapes_compatible};

use crate as tfl;

pub static VERIFIERS: &[(OpKind, Verifier)] = &[
    (tfl::FullyConnected, fully_connected),
    (tfl::LSTM, lstm),
    (tfl::PRelu, prelu),
    (tfl::TransposeConv, transpose_conv),
];

fn fully_connected(op: Op) -> Result {
    ensure!(op, op.result_count() > 0, "requires a result");
    let (input, filter) = (op.operand(0).ty(), op.operand(1).ty());
    ensure!(op, filter.rank().is_none_or(|rank| rank == 2), "expect 2d filter, got '{filter}'");
    let (Some(count), Some(&[outputs @ (1..), depth @ (1..)])) =
        (input.element_count(), filter.static_shape())
    else {
        return Ok(());
    };
    let count = count as i64;
    ensure!(
        op,
        count % depth == 0,
        "expect 'input' num_elements % {depth} == 0, got input type '{input}'"
    );
    let Some(output) = op.results().types().next() else { return Ok(()) };
    let Some(made) = output.element_count().map(|made| made as i64) else { return Ok(()) };
    ensure!(
        op,
        made % outputs == 0,
        "expect 'output' num_elements % {outputs} == 0, got '{output}'"
    );
    ensure!(
        op,
        count / depth == made / outputs,
        "num_input_elements / z_in != num_output_elements / z_out"
    );
    Ok(())
}

fn lstm(op: Op) -> Result {
    const NORMALIZATIONS: std::ops::Range<usize> = 20..24;
    let shape = |index: usize| op.operand(index).ty().static_shape();
    let (Some([.., features]), Some(&[cells, depth])) = (shape(0), shape(4)) else { return Ok(()) };
    let agrees = shape(8).is_none_or(|recurrent| recurrent.first() == Some(&cells));
    ensure!(op, depth == *features && agrees, "inputs don't match with the dimensions.");
    ensure!(
        op,
        NORMALIZATIONS.filter_map(shape).all(|coefficients| coefficients == [cells]),
        "coefficient inputs have more than 2 dimensions or don't match the dimension with input \
         operand `input_to_output_weights`."
    );
    Ok(())
}

fn prelu(op: Op) -> Result {
    let (input, alpha) = (op.operand(0).ty().static_shape(), op.operand(1).ty().static_shape());
    let is_smaller = input.zip(alpha).is_none_or(|(input, alpha)| alpha.len() + 1 == input.len());
    ensure!(op, is_smaller, "'alpha' should have one less rank than 'input'.");
    Ok(())
}

fn transpose_conv(op: Op) -> Result {
    let output = op.ty();
    if let Some((rank, wanted)) = output.rank().zip(op.operand(0).ty().element_count()) {
        ensure!(
            op,
            rank == wanted,
            "expect output type has rank = {wanted}, got output type {output}"
        );
    }
    if let Some(sizes) =
        op.operand(0).constant_ints().filter(|sizes| sizes.iter().all(|&size| size >= 0))
    {
        let wanted = output.with_shape(&sizes);
        ensure!(
            op,
            shapes_compatible(Some(&sizes), output.shape()),
            "expect output type {wanted}, got {output}"
        );
    }
    Ok(())
}
