//! Gives each op with a `data_format` the one that is asked for, or that suits the module's GPUs.
//!
//! With `force-data-format=NCHW`, `Conv2D(%x) {NHWC}` becomes
//! `Transpose(Conv2D(Transpose(%x)) {NCHW})`.

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, Editor, Op, Result, Type, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use super::formats::{self, Sensitivity};

pub(super) const FORCED_FORMAT: PassOption =
    PassOption::new("force-data-format", "", "`NHWC` or `NCHW`; by default, what the GPUs prefer.");

pub const PASS: Pass =
    Pass::on_functions("tf-layout-assignment", "Chooses the data format of each op.", run).options(
        &[
            FORCED_FORMAT,
            PassOption::new(
                "every-op",
                "false",
                "Also the pools, 3-D and depthwise ops that upstream leaves.",
            ),
        ],
    );

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let (forced, every_op) =
        (cx.text_option("force-data-format").to_owned(), cx.option::<bool>("every-op")?);
    let devices = function.symbol_table().and_then(|module| module.attr(sym!("tf.devices")));
    if forced.is_empty() && devices.is_none() {
        return Ok(());
    }
    let has_tensor_cores = devices.is_some_and(has_tensor_cores);
    for op in function.walk_post_order() {
        let Some(sensitivity) = formats::sensitivity(op).filter(|own| every_op || own.is_upstream)
        else {
            continue;
        };
        let wanted =
            if forced.is_empty() { preferred(op, has_tensor_cores) } else { Some(forced.as_str()) };
        if let Some((from, to)) = formats::format_of(op)
            .zip(wanted.and_then(|wanted| formats::like(op, wanted)))
            .filter(|(from, to)| from != to)
        {
            convert(cx, op, &sensitivity, from, to);
        }
    }
    Ok(())
}

/// Whether there are GPUs, all of compute capability 7 or more.
fn has_tensor_cores(devices: Attr) -> bool {
    let gpus = devices
        .as_dict()
        .unwrap_or_default()
        .iter()
        .filter_map(|(_, metadata)| metadata.params(&types::GPU_DEVICE_METADATA));
    gpus.filter_map(|capability| capability.first()?.as_int()).min() >= Some(7)
}

/// What cuDNN runs fastest; `None` where it makes no difference.
fn preferred(op: Op, has_tensor_cores: bool) -> Option<&'static str> {
    let image = op.operand(if op.is(tf::Conv2DBackpropInput) { 2 } else { 0 }).ty().element();
    let suits_tensor_cores = has_tensor_cores && image == Type::f16();
    let is_usual = image == Type::f32() || image == Type::f16();
    let is_channels_last = match op.kind() {
        tf::Conv2D if is_usual => suits_tensor_cores || is_matrix_product(op)?,
        tf::Conv2DBackpropFilter | tf::Conv2DBackpropInput => suits_tensor_cores,
        tf::FusedBatchNormV2 | tf::FusedBatchNormV3 | tf::FusedBatchNormGradV3
            if op.flag(sym!("is_training")) =>
        {
            suits_tensor_cores
        }
        _ => return None,
    };
    Some(if is_channels_last { "NHWC" } else { "NCHW" })
}

/// A 1x1 convolution that visits every pixel. `None` if the filter's shape is unknown.
fn is_matrix_product(convolution: Op) -> Option<bool> {
    let filter = convolution.operand(1).ty().shape().filter(|shape| shape.len() == 4)?;
    let all_ones = |name| {
        convolution.ints_attr(name).is_some_and(|values| values.iter().all(|&value| value == 1))
    };
    Some(filter[..2] == [1, 1] && all_ones(sym!("strides")) && all_ones(sym!("dilations")))
}

fn convert(ed: &mut Editor, op: Op, sensitivity: &Sensitivity, from: &str, to: &str) {
    for name in [sym!("dilations"), sym!("explicit_paddings")] {
        op.attr_or_default(name).into_iter().for_each(|value| ed.set_attr(op, name, value));
    }
    formats::set_format(ed, op, sensitivity, from, to);
    let constant = |ed: &mut Editor, order: &[i64]| {
        tf::constant(ed, op.loc(), Attr::dense_ints(Type::i64(), &[order.len() as i64], order))
    };
    let (there, back) = (formats::permutation(from, to), formats::permutation(to, from));
    let order = constant(ed.before(op), &there);
    for &index in sensitivity.images {
        let image = super::transpose(ed, op.loc(), op.operand(index), order, &there);
        ed.set_operand(op, index, image);
    }
    let order = constant(ed.after(op), &back);
    if sensitivity.gives_image {
        super::restore(ed, op.result(0), order, &back);
    }
}
