//! One step of an LSTM with a projection, as Lingvo writes it.
//!
//! The arguments are the input, the weights `[input + output, 4 * cells]`, the bias, the projection
//! `[cells, output]`, and perhaps the scales of layer normalization.

use tfmill_dialect_standard::{Function, tensor};
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Attr, Editor, Type, Value, sym};

use super::{Fused, replace_body, require};
use crate::build::Build;

pub fn fuse(ed: &mut Editor, function: Function, is_normalized: bool) -> Fused {
    let (inputs, needed) = (function.inputs(), 4 + usize::from(is_normalized));
    require(
        inputs.iter().all(|ty| ty.rank().is_some()),
        "we cannot fuse this lstm func because all the inputs have not ranked tensor type.",
    )?;
    let shape = |index: usize| inputs.get(index).and_then(|ty| ty.static_shape());
    let (Some(&[depth, gates]), Some(&[_, output]), &[result]) =
        (shape(1), shape(3), function.outputs())
    else {
        return Ok(());
    };
    if inputs.len() < needed || gates % 4 != 0 || depth < output {
        return Ok(());
    }
    let (cells, features) = (gates / 4, depth - output);
    let batch = inputs[0].dim(0).filter(|&size| size > 0).unwrap_or(1);

    replace_body(ed, function, |b, arguments| {
        let weights = b.transpose(arguments[1], &[1, 0]);
        let projection = b.transpose(arguments[3], &[1, 0]);
        let none = b.no_value();
        // The source has the gates in the order cell, input, forget, output.
        let by_gate = |x: Value, begin: &[i64], size: &[i64]| {
            let [cell, input, forget, output] = [0, 1, 2, 3].map(|gate| {
                slice(b, x, &[&[gate * cells], begin].concat(), &[&[cells], size].concat())
            });
            [input, forget, cell, output]
        };
        let mut operands = vec![arguments[0]];
        operands.extend(by_gate(weights, &[0], &[features]));
        operands.extend(by_gate(weights, &[features], &[output]));
        operands.extend([none; 3]);
        operands.extend(by_gate(arguments[2], &[], &[]));
        operands.push(slice(b, projection, &[0, 0], &[output, cells]));
        let zeros: [&[i64]; 3] = [&[output], &[batch, output], &[batch, cells]];
        operands.extend(zeros.map(|shape| b.splat(shape, Type::f32(), 0.0)));
        operands.extend(if is_normalized { by_gate(arguments[4], &[], &[]) } else { [none; 4] });

        let lstm = (b.op(tfl::LSTM, &operands).empty_regions(1))
            .attr(sym!("cell_clip"), 10f32)
            .attr(attrs::activation(), "TANH")
            .attr(sym!("kernel_type"), attrs::case(&attrs::LSTM_KERNEL, "FULL"))
            .attr(sym!("proj_clip"), 0f32);
        let step = b.typed(lstm, result.with_shape(&[batch, output]));
        vec![b.typed(b.op(tensor::Cast, &[step]), result)]
    });
    Ok(())
}

/// Zeros stand for a part that lies beyond the end of `x`.
fn slice(b: &Build<'_>, x: Value, begin: &[i64], size: &[i64]) -> Value {
    let whole = x.ty().shape().unwrap_or_default();
    let is_inside = |axis: usize| begin[axis] + size[axis] <= whole[axis];
    if whole.len() != size.len() || !(0..size.len()).all(is_inside) {
        return b.splat(size, Type::f32(), 0.0);
    }
    let [begin, sizes] = [begin, size]
        .map(|values| b.constant(Attr::dense_ints(Type::i64(), &[values.len() as i64], values)));
    b.typed(b.op(tf::Slice, &[x, begin, sizes]), x.ty().with_shape(size))
}
