//! The templates that use the `UniformQuantized` ops.

use tfmill_dialect_standard::Function;
use tfmill_dialect_standard::quant::{Storage, Uniform};
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, DYNAMIC, Editor, Name, NewOp, Op, Type, Value, sym};
use tfmill_passes_lowering::build::Build;
use tfmill_wire::tensorflow::UniformConvolutionDimensions;

use super::{OpSet, Recipe, Writer, integer, parameter_types};
use crate::tensorflow::message_attr;
use crate::tensorflow::products::Core;

/// Gives each named side of an op the whole range of its width, and one scale.
fn with_ranges(new: NewOp, sides: &[(&str, u32)]) -> NewOp {
    sides.iter().fold(new, |new, &(side, width)| {
        let Storage { min, max, .. } = Storage::new(width, true);
        let name = |what: &str| Name::new(&format!("{side}quantization_{what}"));
        new.attr(name("axis"), -1i64).attr(name("min_val"), min).attr(name("max_val"), max)
    })
}

fn product(b: &Build<'_>, core: &Core, operands: &[Value], is_hybrid: bool) -> NewOp {
    let convolution = |kind| b.op(kind, operands).attr(sym!("padding"), Attr::string("VALID"));
    match (core.is_convolution(), is_hybrid) {
        (true, true) => convolution(tf::UniformQuantizedConvolutionHybrid),
        (true, false) => convolution(tf::UniformQuantizedConvolution),
        (false, true) => b.op(tf::UniformQuantizedDotHybrid, operands),
        (false, false) => b.op(tf::UniformQuantizedDot, operands),
    }
}

pub(super) fn hybrid(writer: &mut Writer<'_>, core: &'static Core) {
    let inputs = [vec![Type::f32(), types::qint8()], parameter_types(1)].concat();
    writer.define_recipe(Recipe::bare(core), &inputs, |b, arguments| {
        b.typed(
            with_ranges(product(b, core, arguments, true), &[("rhs_", 8)]),
            Type::unranked(Type::f32()),
        )
    });
}

/// The activation becomes the range of the last op, once [`fill`] knows the parameters.
pub(super) fn static_range(writer: &mut Writer<'_>, recipe: Recipe) {
    let count = 2 + usize::from(recipe.has_bias);
    let inputs =
        [&[types::qint8(), types::qint8(), types::qint32()][..count], &parameter_types(count + 1)]
            .concat();
    writer.define_recipe(recipe, &inputs, |b, arguments| {
        let (params, wide) = (&arguments[count..], Type::unranked(types::qint32()));
        let scale = b.typed(b.op(tf::Mul, &[params[0], params[2]]), params[0].ty());
        let of_sums = [scale, b.typed(b.op(tf::ZerosLike, &[params[3]]), params[3].ty())];
        let new =
            product(b, recipe.core, &[&arguments[..2], &params[..4], &of_sums].concat(), false);
        let mut total =
            b.typed(with_ranges(new, &[("lhs_", 8), ("rhs_", 8), ("output_", 32)]), wide);
        if recipe.has_bias {
            let operands = [&[total, arguments[2]], &of_sums, &params[4..6], &of_sums].concat();
            let add = b.op(tf::UniformQuantizedAdd, &operands);
            total = b.typed(with_ranges(add, &[("lhs_", 32), ("rhs_", 32), ("output_", 32)]), wide);
        }
        let rescale =
            b.op(tf::UniformRequantize, &[&[total][..], &of_sums, &params[2 * count..]].concat());
        b.typed(
            with_ranges(rescale, &[("input_", 32), ("output_", 8)]),
            Type::unranked(types::qint8()),
        )
    });
}

pub(super) fn casts(writer: &mut Writer<'_>) {
    for (verb, kind) in [("quantize", tf::UniformQuantize), ("dequantize", tf::UniformDequantize)] {
        for width in [8, 32] {
            let (real, stored) = (Type::f32(), integer(OpSet::Uniform, width));
            let (from, to) =
                if kind == tf::UniformQuantize { (real, stored) } else { (stored, real) };
            writer.define(
                &format!("{verb}_i{width}"),
                &[],
                &[vec![from], parameter_types(1)].concat(),
                |b, arguments| {
                    b.typed(with_ranges(b.op(kind, arguments), &[("", width)]), Type::unranked(to))
                },
            );
        }
    }
}

/// These ops cannot transpose, and must be told how many groups a convolution has.
pub fn can_replace(float: Op) -> bool {
    match float.kind() {
        tf::DepthwiseConv2dNative => {
            float.operand(0).ty().dim(3).is_some_and(|size| size != DYNAMIC)
        }
        _ => !float.flag(sym!("transpose_a")) && !float.flag(sym!("transpose_b")),
    }
}

/// Gives the ops of a copied template the attributes for one call, whose composite has the op `float`.
pub(super) fn fill(ed: &mut Editor, function: Function, call: Op, float: Op) -> Option<()> {
    let weights_axis = Uniform::of(call.operand(1).ty())?.axis;
    // Sums have their channels on the axis that filters have them on.
    let channels = weights_axis.map_or(-1, |axis| axis as i64);
    for op in function.region(0).ops() {
        let axes: &[(&str, i64)] = match op.kind() {
            tf::UniformQuantizedConvolutionHybrid => &[("rhs", channels)],
            tf::UniformQuantizedConvolution => &[("rhs", channels), ("output", channels)],
            tf::UniformQuantizedAdd => {
                &[("lhs", channels), ("rhs", channels.min(0)), ("output", channels)]
            }
            tf::UniformRequantize => &[("input", channels)],
            _ => &[],
        };
        for &(side, axis) in axes {
            ed.set_attr(op, Name::new(&format!("{side}_quantization_axis")), axis);
        }
        if matches!(op.kind(), tf::Mul | tf::ZerosLike) {
            tf::shapes::refine_results(ed, op);
        } else if op.has_attr(sym!("padding")) {
            fill_window(ed, op, call, float)?;
        } else if op.is(tf::UniformRequantize) {
            fill_activation(ed, op, &function.name(), &Uniform::of(call.ty())?);
        }
    }
    Some(())
}

fn fill_window(ed: &mut Editor, op: Op, call: Op, float: Op) -> Option<()> {
    let spatial = |name, range: std::ops::Range<usize>| {
        Attr::array(
            float
                .ints_attr(name)
                .unwrap_or_default()
                .get(range)
                .unwrap_or_default()
                .iter()
                .copied(),
        )
    };
    let sizes = [float.operand(0), call.operand(1)].map(|x| x.ty().shape().unwrap_or_default());
    let groups = match sizes {
        [&[_, _, _, channels], &[_, _, inputs, _]] if channels > 0 && inputs > 0 => {
            channels / inputs
        }
        _ => 1,
    };
    let dimensions = UniformConvolutionDimensions {
        input_batch_dimension: 0,
        input_feature_dimension: 3,
        input_spatial_dimensions: vec![1, 2],
        kernel_input_feature_dimension: 2,
        kernel_output_feature_dimension: 3,
        kernel_spatial_dimensions: vec![0, 1],
        output_batch_dimension: 0,
        output_feature_dimension: 3,
        output_spatial_dimensions: vec![1, 2],
    };
    let attrs = op.attrs().with_all([
        (sym!("batch_group_count"), 1i64.into()),
        (sym!("dimension_numbers"), message_attr(&dimensions)),
        (sym!("explicit_padding"), spatial(sym!("explicit_paddings"), 2..6)),
        (sym!("feature_group_count"), groups.into()),
        (sym!("lhs_dilation"), Attr::array([1i64, 1])),
        (sym!("padding"), float.attr(sym!("padding"))?),
        (sym!("rhs_dilation"), spatial(sym!("dilations"), 1..3)),
        (sym!("window_strides"), spatial(sym!("strides"), 1..3)),
    ]);
    ed.set_attrs(op, attrs);
    Some(())
}

fn fill_activation(ed: &mut Editor, requantize: Op, name: &str, output: &Uniform) {
    let level = |x: f64| {
        ((x / output.scales[0]).round() as i64)
            .saturating_add(output.zero_points[0])
            .min(output.storage.max)
    };
    if name.contains("relu") {
        ed.set_attr(requantize, sym!("output_quantization_min_val"), level(0.0));
    }
    if name.contains("relu6") {
        ed.set_attr(requantize, sym!("output_quantization_max_val"), level(6.0));
    }
}
