//! Products, convolutions, batch norms and Fourier transforms.

use tfmill_dialect_hlo::attrs::case_of;
use tfmill_dialect_hlo::dimensions::{ConvDims, DotDims, Sliding};
use tfmill_dialect_hlo::infer::other_axes;
use tfmill_dialect_hlo::recognize::{framed, pads_as_same};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Op, Type, Value, sym};
use tfmill_passes_lowering::build::Build;

use super::movement::{aligned, dynamically_padded, padded, permuted, placed, spread};

/// The operands may be narrower than the result.
fn factors(b: &Build<'_>, op: Op) -> [Value; 2] {
    [0, 1].map(|side| b.cast(op.operand(side), op.ty().element()))
}

pub fn product(b: &Build<'_>, op: Op) -> Option<Value> {
    let [x, y] = factors(b, op);
    let einsum = |equation: &str| {
        b.typed(b.op(tf::Einsum, &[x, y]).attr(sym!("equation"), Attr::string(equation)), op.ty())
    };
    if let Some(equation) = op.str_attr(sym!("einsum_config")) {
        return Some(einsum(equation));
    }
    let ranks = [x.ty().rank()?, y.ty().rank()?];
    let last = ranks[0] as i64 - 1;
    let plain =
        DotDims { lhs_contracting: vec![last], rhs_contracting: vec![0], ..DotDims::default() };
    let axes = DotDims::of(op).unwrap_or(plain);
    if ranks[0] >= 2
        && ranks[1] == 2
        && axes.lhs_batching.is_empty()
        && axes.lhs_contracting == [last]
    {
        let (kind, flip) =
            if ranks[0] == 2 { (tf::MatMul, "transpose_b") } else { (tf::BatchMatMulV2, "adj_y") };
        if !op.ty().element().is_complex() {
            return Some(b.infer(
                b.op(kind, &[x, y]).attr(flip.into(), axes.rhs_contracting == [1]),
                op.ty().element(),
            ));
        }
    }
    let letter =
        |index: usize| char::from_u32('a' as u32 + index as u32).filter(char::is_ascii_lowercase);
    let left: Vec<char> = (0..ranks[0]).map(letter).collect::<Option<_>>()?;
    let mut right: Vec<char> =
        (ranks[0]..ranks[0] + ranks[1]).map(letter).collect::<Option<_>>()?;
    let shared = [
        [&axes.lhs_batching[..], &axes.lhs_contracting].concat(),
        [&axes.rhs_batching[..], &axes.rhs_contracting].concat(),
    ];
    shared[0].iter().zip(&shared[1]).for_each(|(&l, &r)| right[r as usize] = left[l as usize]);
    let spell = |letters: &[char], axes: &[i64]| {
        String::from_iter(axes.iter().map(|&axis| letters[axis as usize]))
    };
    let free = spell(&left, &other_axes(ranks[0], &shared[0]))
        + &spell(&right, &other_axes(ranks[1], &shared[1]));
    let (left_text, right_text) = (String::from_iter(&left), String::from_iter(&right));
    Some(einsum(&format!("{left_text},{right_text}->{}{free}", spell(&left, &axes.lhs_batching))))
}

pub fn convolution(b: &Build<'_>, op: Op) -> Option<Value> {
    let [input_order, mut kernel_order, output_order] = ConvDims::of(op)?.orders();
    let count = input_order.len() - 2;
    (op.int_attr(sym!("batch_group_count"))? == 1 && count <= 3).then_some(())?;
    let mut sliding = Sliding::of(op, count)?;
    let [x, filter] = factors(b, op);
    kernel_order[..=count].rotate_left(1);
    let (mut x, mut filter) = (permuted(b, x, &input_order), permuted(b, filter, &kernel_order));
    let reversed: Vec<i64> =
        (0..count).filter(|&axis| sliding[axis].is_reversed).map(|axis| axis as i64).collect();
    if !reversed.is_empty() {
        filter = b.tf(tf::ReverseV2, &[filter, b.ints(&reversed)]);
    }
    let zero = b.like(x, 0.0);
    x = spread(b, x, zero, &framed(sliding.iter().map(|axis| axis.base_dilation - 1), 0));
    if let Some(amounts) = op.operands().get(2).map(|amounts| b.cast(amounts, Type::i32())) {
        let side = |side| b.tf(tf::Pad, &[b.pick(amounts, side, 1), b.pairs(&[[1, 1]])]);
        x = dynamically_padded(b, x, zero, side(0), side(1));
        sliding.iter_mut().for_each(|axis| axis.padding = [0; 2]);
    }

    // TensorFlow convolves along two or three axes.
    let added = 2usize.saturating_sub(count);
    for _ in 0..added {
        (x, filter) = (b.expand_dims(x, 1), b.folded(b.expand_dims(filter, 0)));
        sliding.insert(0, Sliding::PLAIN);
    }
    let is_padded = sliding.iter().any(|axis| axis.padding != [0; 2]);
    let is_same =
        is_padded && pads_as_same(&sliding, x.ty().shape()?.get(1..)?, filter.ty().shape()?);
    if !is_same {
        x = padded(b, x, zero, &framed(sliding.iter().map(|axis| axis.padding), [0; 2]));
    }
    let groups = op.int_attr(sym!("feature_group_count"))?;
    let kind = match *filter.ty().shape()? {
        [height, width, 1, outputs] if groups > 1 && outputs > 0 => {
            filter = b.folded(b.reshape(filter, &[height, width, groups, outputs / groups]));
            tf::DepthwiseConv2dNative
        }
        [_, _, _, _] => tf::Conv2D,
        _ => (groups == 1).then_some(tf::Conv3D)?,
    };
    let new =
        (b.op(kind, &[x, filter]).attr(sym!("padding"), if is_same { "SAME" } else { "VALID" }))
            .attr(sym!("strides"), Attr::array(framed(sliding.iter().map(|axis| axis.stride), 1)))
            .attr(
                sym!("dilations"),
                Attr::array(framed(sliding.iter().map(|axis| axis.window_dilation), 1)),
            );
    let squeeze = |y, _| {
        b.infer(
            b.op(tf::Squeeze, &[y]).attr(sym!("squeeze_dims"), Attr::array([1i64])),
            op.ty().element(),
        )
    };
    Some(placed(b, (0..added).fold(b.infer(new, op.ty().element()), squeeze), &output_order))
}

pub fn batch_norm(b: &Build<'_>, op: Op) -> Option<Value> {
    let [x, scale, offset, mean, variance] = op.operand_array()?;
    let scale = b.mul(scale, b.tf(tf::Rsqrt, &[b.plus(variance, op.float_attr(sym!("epsilon"))?)]));
    let (axis, rank) = (op.int_attr(sym!("feature_index"))?, x.ty().rank()?);
    let [scale, shift] =
        [scale, b.sub(offset, b.mul(mean, scale))].map(|row| aligned(b, row, &[axis], rank));
    Some(b.add(b.mul(x, scale), shift))
}

pub fn fourier(b: &Build<'_>, op: Op) -> Option<Value> {
    let (name, lengths) = (case_of(op, sym!("fft_type"))?, op.ints_attr(sym!("fft_length"))?);
    let suffix = ["", "2D", "3D"].get(lengths.len().checked_sub(1)?)?;
    let new = b.op(tfmill_ir::OpKind::listed(&format!("tf.{name}{suffix}"))?, &[op.operand(0)]);
    Some(b.typed(new.operands(name.contains('R').then(|| b.ints(&lengths))), op.ty()))
}
