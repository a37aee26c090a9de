//! Windows over images and volumes, and layouts with the channels first.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, DType, DYNAMIC, Editor, Name, Op, Rule, Tensor, Type, Value, rule, sym};

use crate::build::Build;

pub static RULES: &[Rule] = &[
    rule(tf::AvgPool, channels_last),
    rule(tf::AvgPool3D, channels_last),
    rule(tf::BiasAdd, channels_last),
    rule(tf::Conv2D, channels_last),
    rule(tf::Conv3D, channels_last),
    rule(tf::DepthToSpace, channels_last),
    rule(tf::DepthwiseConv2dNative, channels_last),
    rule(tf::FusedBatchNormV3, channels_last),
    rule(tf::MaxPool, channels_last),
    rule(tf::MaxPool3D, channels_last),
    rule(tf::SpaceToDepth, channels_last),
    rule(tf::AvgPool3D, pool_3d),
    rule(tf::BiasAdd, integer_bias),
    rule(tf::ExtractImagePatches, patches),
    rule(tf::MaxPool, explicitly_padded_pool),
    rule(tf::MaxPool3D, pool_3d),
    rule(tf::MaxPoolV2, constant_pool),
];

fn list(numbers: &[i64]) -> Attr {
    Attr::array(numbers.iter().copied())
}

fn channels_last(ed: &mut Editor, op: Op) -> Option<()> {
    let format =
        op.str_attr(sym!("data_format")).filter(|format| matches!(*format, "NCHW" | "NCDHW"))?;
    let rank = op.operand(0).ty().rank().filter(|&rank| rank >= 2)? as i64;
    op.results().skip(1).all(Value::is_unused).then_some(())?;
    let inward: Vec<i64> = [0].into_iter().chain(2..rank).chain([1]).collect();
    let outward: Vec<i64> = [0, rank - 1].into_iter().chain(1..rank - 1).collect();

    let format = Attr::string(if format == "NCHW" { "NHWC" } else { "NDHWC" });
    let mut attrs = op.attrs().with(sym!("data_format"), format);
    for name in [sym!("dilations"), sym!("explicit_paddings"), sym!("ksize"), sym!("strides")] {
        let Some(sizes) = op.ints_attr(name).filter(|sizes| sizes.len() >= inward.len()) else {
            continue;
        };
        let by_axis: Vec<&[i64]> = sizes.chunks(sizes.len() / inward.len()).collect();
        let moved = inward.iter().flat_map(|&axis| by_axis[axis as usize].iter().copied());
        attrs = attrs.with(name, Attr::array(moved));
    }
    let b = Build::before(ed, op);
    let x = b.transpose(op.operand(0), &inward);
    let new = b.op(op.kind(), &[x]).operands(op.operands().skip(1)).attrs(attrs);
    let new = b.infer_all(new, &op.results().types().map(Type::element).collect::<Vec<_>>());
    b.replace_all(
        op,
        [b.transpose(new.result(0), &outward)].into_iter().chain(new.results().skip(1)),
    )
}

fn integer_bias(ed: &mut Editor, op: Op) -> Option<()> {
    (op.ty().element().is_int() && op.str_attr(sym!("data_format"))? == "NHWC").then_some(())?;
    tf::AddV2.at(op.loc()).operands(op.operands()).replace(ed, op);
    Some(())
}

fn constant_pool(ed: &mut Editor, op: Op) -> Option<()> {
    let (window, strides) = (op.operand(1).constant_ints()?, op.operand(2).constant_ints()?);
    let b = Build::before(ed, op);
    let pool = b.op(tf::MaxPool, &[op.operand(0)]).attrs(op.attrs());
    b.replace_with(
        op,
        pool.attr(sym!("ksize"), list(&window)).attr(sym!("strides"), list(&strides)),
    )
}

fn explicitly_padded_pool(ed: &mut Editor, op: Op) -> Option<()> {
    (op.str_attr(sym!("padding"))? == "EXPLICIT" && op.ty().element() == Type::f32())
        .then_some(())?;
    let (x, paddings) = (op.operand(0), op.ints_attr(sym!("explicit_paddings"))?);
    let b = Build::before(ed, op);
    let padded = b.tf(tf::PadV2, &[x, b.pairs(paddings.as_chunks().0), b.like(x, f32::MIN.into())]);
    let attrs = op
        .attrs()
        .with(sym!("padding"), Attr::string("VALID"))
        .with(sym!("explicit_paddings"), list(&[]));
    b.replace_with(op, b.op(tf::MaxPool, &[padded]).attrs(attrs))
}

fn inner<const N: usize>(op: Op, name: Name) -> Option<[i64; N]> {
    match &op.ints_attr(name)?[..] {
        [1, inner @ .., 1] => inner.try_into().ok(),
        _ => None,
    }
}

/// A box's maximum, or mean, is that along the depth of those of its slices.
fn pool_3d(ed: &mut Editor, op: Op) -> Option<()> {
    let (window, strides): ([i64; 3], [i64; 3]) =
        (inner(op, sym!("ksize"))?, inner(op, sym!("strides"))?);
    let (x, padding) = (op.operand(0), op.attr(sym!("padding"))?);
    (op.str_attr(sym!("data_format"))? == "NDHWC").then_some(())?;
    let kind = if op.is(tf::MaxPool3D) { tf::MaxPool } else { tf::AvgPool };
    let b = Build::before(ed, op);
    let pool = |x: Value, window: [i64; 2], strides: [i64; 2]| {
        let new = (b.op(kind, &[x]).attr(sym!("padding"), padding))
            .attr(sym!("ksize"), list(&[1, window[0], window[1], 1]))
            .attr(sym!("strides"), list(&[1, strides[0], strides[1], 1]));
        b.infer(new, x.ty().element())
    };
    let [batch, depth, height, width, channels] = [0, 1, 2, 3, 4].map(|axis| b.size(x, axis));
    let slices = b.reshape_to(x, &[b.product([batch, depth]), height, width, channels]);
    let slices = pool(slices, [window[1], window[2]], [strides[1], strides[2]]);
    let [height, width] = [1, 2].map(|axis| b.size(slices, axis));
    let columns = b.reshape_to(slices, &[batch, depth, b.product([height, width]), channels]);
    let columns = pool(columns, [window[0], 1], [strides[0], 1]);
    b.replace(op, b.reshape_to(columns, &[batch, b.size(columns, 1), height, width, channels]))
}

/// A depthwise convolution picks each position of the window. Its channels are then reordered.
fn patches(ed: &mut Editor, op: Op) -> Option<()> {
    let x = op.operand(0);
    let ([height, width], rates) = (inner(op, sym!("ksizes"))?, op.attr(sym!("rates"))?);
    let (strides, padding) = (op.attr(sym!("strides"))?, op.attr(sym!("padding"))?);
    let channels =
        x.ty().dim(3).filter(|&size| size != DYNAMIC && x.ty().element() == Type::f32())?;
    let area = height.checked_mul(width).filter(|&area| (1..=1 << 12).contains(&area))?;
    let picks = (0..area * channels * area)
        .map(|index| f64::from(index / (channels * area) == index % area));
    let order: Vec<i64> =
        (0..area * channels).map(|index| index % channels * area + index / channels).collect();

    let b = Build::before(ed, op);
    let filter = b.tensor(Tensor::from_floats(DType::F32, &[height, width, channels, area], picks));
    let picked = (b.op(tf::DepthwiseConv2dNative, &[x, filter]).attr(sym!("dilations"), rates))
        .attr(sym!("padding"), padding)
        .attr(sym!("strides"), strides);
    b.replace(op, b.gather(b.infer(picked, Type::f32()), b.ints(&order), 3))
}
