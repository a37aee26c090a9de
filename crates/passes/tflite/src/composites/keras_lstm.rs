//! A Keras LSTM over a whole sequence.
//!
//! The arguments are the sequence, the two states, the kernel, the recurrent kernel and the bias.
//! The results are the last output, all outputs, and three that the builtin does not give.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Attr, Editor, Op, Type, Value, sym};

use super::{Fused, replace_body, require};
use crate::build::Build;

const GATES: i64 = 4;

pub fn fuse(ed: &mut Editor, function: Function, label: &str, calls: &[Op]) -> Fused {
    // In an "independently recurrent" layer, each cell sees only its own last output.
    let is_diagonal = label.starts_with("indy_lstm_");
    let (&[sequence, output, cell, ref weights @ ..], &[last, all, _, _, _]) =
        (function.inputs(), function.outputs())
    else {
        return Ok(());
    };
    let needs_more = |call: &Op| call.results().skip(2).any(|result| !result.is_unused());
    // A fourth after the states would be a mask.
    let is_plain = weights.len() == 3 && !calls.iter().any(needs_more);
    if !(is_plain && (is_diagonal || label.starts_with("lstm_"))) {
        return Ok(());
    }
    require(
        output.static_shape().and(cell.static_shape()).is_some(),
        "we cannot fuse this lstm func because the batch size is not fixed, please consider setting \
         fixed batch size like https://github.com/tensorflow/tensorflow/blob/master/tensorflow/lite/\
         examples/experimental_new_converter/Keras_LSTM_fusion_Codelab.ipynb",
    )?;
    let has_gates = |(ty, rank): (&Type, usize)| {
        ty.static_shape().is_some_and(|shape| shape.len() == rank && shape[rank - 1] % GATES == 0)
    };
    let fits = sequence.rank() == Some(3) && weights.iter().zip([2, 2, 1]).all(has_gates);
    require(fits, "we cannot fuse this lstm func because the shapes of its weights are not fixed")?;

    let is_time_major = function.bool_attr(sym!("tf.time_major")).unwrap_or(true);
    let time = i64::from(!is_time_major);
    replace_body(ed, function, |b, arguments| {
        let x = match function.flag(sym!("tf.go_backwards")) {
            true => b.typed(b.op(tf::ReverseV2, &[arguments[0], b.ints(&[time])]), sequence),
            false => arguments[0],
        };
        let [kernel, recurrent] = [3, 4].map(|index| b.transpose(arguments[index], &[1, 0]));
        let (kernel, mut recurrent) = (split_gates(b, kernel), split_gates(b, recurrent));
        if is_diagonal {
            recurrent
                .iter_mut()
                .for_each(|row| *row = b.tf(tf::Reshape, &[*row, ints(b, &[1], -1)]));
        }
        let (bias, none) = (split_gates(b, arguments[5]), b.no_value());
        let operands: [&[Value]; 8] = [
            &[x],
            &kernel,
            &recurrent,
            &[none; 3],
            &bias,
            &[none; 2],
            &arguments[1..3],
            &[none; 4],
        ];
        let lstm = (b.op(tfl::UnidirectionalSequenceLSTM, &operands.concat()))
            .attr(sym!("cell_clip"), 10f32)
            .attr(sym!("diagonal_recurrent_tensors"), is_diagonal)
            .attr(attrs::activation(), "TANH")
            .attr(sym!("proj_clip"), 0f32)
            .attr(sym!("time_major"), is_time_major);
        let outputs = b.typed(lstm, all);
        let mut results = vec![last_step(b, outputs, time, last), outputs];
        results.extend(function.outputs()[2..].iter().map(|&ty| placeholder(b, ty)));
        results
    });
    Ok(())
}

fn tf_constant(b: &Build<'_>, value: Attr, ty: Type) -> Value {
    b.typed(b.op(tf::Const, &[]).attr(sym!("value"), value), ty)
}

fn ints(b: &Build<'_>, shape: &[i64], value: i64) -> Value {
    let values = vec![value; shape.iter().product::<i64>() as usize];
    tf_constant(b, Attr::dense_ints(Type::i32(), shape, &values), Type::tensor(shape, Type::i32()))
}

/// Stands for a result that no caller uses.
fn placeholder(b: &Build<'_>, ty: Type) -> Value {
    tf_constant(b, Attr::tensor(tfmill_ir::Tensor::vector(&[0f32])), ty)
}

fn split_gates(b: &Build<'_>, x: Value) -> Vec<Value> {
    let mut shape = x.ty().shape().unwrap_or_default().to_vec();
    shape[0] /= GATES;
    let split = b.op(tf::SplitV, &[x, ints(b, &[GATES], shape[0]), ints(b, &[], 0)]);
    b.create(split.results([x.ty().with_shape(&shape); GATES as usize])).results().to_vec()
}

fn last_step(b: &Build<'_>, outputs: Value, time: i64, ty: Type) -> Value {
    let begin = [0, 1, 2].map(|axis| -i64::from(axis == time));
    let (step, others) = (1i64 << time, 0b111 ^ (1i64 << time));
    let operands = [outputs, b.ints(&begin), b.ints(&[0; 3]), b.ints(&[1; 3])];
    let slice = (b.op(tf::StridedSlice, &operands))
        .attr(sym!("begin_mask"), others)
        .attr(sym!("ellipsis_mask"), 0i64)
        .attr(sym!("end_mask"), others)
        .attr(sym!("new_axis_mask"), 0i64)
        .attr(sym!("shrink_axis_mask"), step);
    b.typed(slice, ty)
}
