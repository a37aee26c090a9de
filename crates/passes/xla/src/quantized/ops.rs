//! Turns the `tf.Uniform*` ops into `mhlo` ops on `!quant.uniform` types. Between them, values are
//! plain integers.
//!
//! ```text
//! tf.UniformQuantize(%x, 0.5, 3)  =>  bitcast_convert(uniform_quantize(%x) : uniform<i8:f32, 0.5:3>) : i8
//! ```

use tfmill_dialect_hlo::dimensions::ConvDims;
use tfmill_dialect_hlo::{chlo, mhlo};
use tfmill_dialect_standard::quant::{Storage, Uniform};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, NewOp, Op, OpKind, Result, Type, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

use super::{is_uniform_op, storage_of, stored, stored_constant};
use crate::builder::{Hlo, Style, one, sizes};
use crate::patterns::convolution::{Convolution, same_margins};
use crate::patterns::xla_ops::convolution_axes;

pub const PASS: Pass = Pass::on_functions(
    "quant-convert-tf-quant-ops-to-mhlo",
    "Turns the tf.Uniform ops into mhlo ops.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let is_quantized_cast = |op: Op| {
        op.is(tf::Cast) && op.operands().chain(op.results()).any(|x| storage_of(x.ty()).is_some())
    };
    for op in function.walk_post_order().filter(|&op| is_uniform_op(op) || is_quantized_cast(op)) {
        if Hlo::rewrite(cx, op, Style::Pattern, lower).is_none() && is_uniform_op(op) {
            let name = op.name();
            return Err(op.bare_error(format_args!(
                "failed to legalize operation '{name}' that was explicitly marked illegal"
            )));
        }
    }
    // The casts back to `qint` that only lowered ops used.
    for op in function.walk_post_order().filter(|&op| is_quantized_cast(op) && op.is_unused()) {
        cx.erase(op);
    }
    Ok(())
}

fn lower(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let x = op.operand(0);
    let result = match op.kind() {
        tf::Cast => h.convert(integers(h, x), stored(op.ty()).element()),
        tf::UniformQuantize => {
            h.typed(h.new_op(mhlo::UniformQuantize, &[x]), uniform(op, op.ty(), "", 1)?)
        }
        tf::UniformDequantize => {
            h.typed(h.new_op(mhlo::UniformDequantize, &[operand(h, op, 0, "", 1)?]), op.ty())
        }
        tf::UniformRequantize => {
            let new = h.new_op(mhlo::UniformQuantize, &[operand(h, op, 0, "input_", 1)?]);
            h.typed(new, uniform(op, op.ty(), "output_", 3)?)
        }
        tf::UniformQuantizedClipByValue => clip(h, op)?,
        tf::UniformQuantizedConvolutionHybrid | tf::UniformQuantizedDotHybrid => {
            h.typed(combined(h, op, x, operand(h, op, 1, "rhs_", 2)?)?, op.ty())
        }
        _ => {
            let new =
                combined(h, op, operand(h, op, 0, "lhs_", 2)?, operand(h, op, 1, "rhs_", 4)?)?;
            h.typed(new, uniform(op, op.ty(), "output_", 6)?)
        }
    };
    let result = if Uniform::of(result.ty()).is_some() {
        bitcast(h, result, stored(op.ty()))
    } else {
        result
    };
    one(if storage_of(op.ty()).is_some() {
        h.typed(h.new_op(tf::Cast, &[result]), op.ty())
    } else {
        result
    })
}

fn bitcast(h: &Hlo, x: Value, ty: Type) -> Value {
    h.typed(h.new_op(mhlo::BitcastConvert, &[x]), ty)
}

fn integers(h: &Hlo, x: Value) -> Value {
    match x.def_of(tf::Cast).map(|cast| cast.operand(0)) {
        _ if storage_of(x.ty()).is_none() => x,
        Some(source) if source.ty() == stored(x.ty()) => source,
        _ => h.typed(h.new_op(tf::Cast, &[x]), stored(x.ty())),
    }
}

/// `ty` with the scales at operand `first`, the zero points after them, and the range that the
/// attributes with this prefix give.
fn uniform(op: Op, ty: Type, prefix: &str, first: usize) -> Option<Type> {
    let number = |name: &str| op.int_attr(format!("{prefix}quantization_{name}").as_str().into());
    let scales = op.operand(first).constant_tensor()?.to_floats()?;
    let zero_points = op.operand(first + 1).constant_ints()?;
    let axis = usize::try_from(number("axis")?).ok();
    (scales.len() == zero_points.len() && (axis.is_some() || scales.len() == 1)).then_some(())?;
    let storage = Storage { min: number("min_val")?, max: number("max_val")?, ..storage_of(ty)? };
    Some(ty.with_element(
        Uniform { storage, expressed: Type::f32(), axis, scales, zero_points }.to_type(),
    ))
}

fn operand(h: &Hlo, op: Op, index: usize, prefix: &str, first: usize) -> Option<Value> {
    let x = op.operand(index);
    let ty = uniform(op, x.ty(), prefix, first)?;
    let mut source = x;
    while let Some(cast) = source.def_of(tf::Cast).or(source.def_of(mhlo::Convert))
        && stored(cast.operand(0).ty()) == stored(x.ty())
    {
        source = cast.operand(0);
    }
    Some(match source.constant().and_then(|value| stored_constant(value, stored(x.ty()))) {
        Some(value) => h.typed(h.new_op(mhlo::Constant, &[]).attr(sym!("value"), value), ty),
        None => bitcast(h, integers(h, x), ty),
    })
}

fn clip(h: &Hlo, op: Op) -> Option<Value> {
    let [low, high, x] = [1, 2, 0].map(|index| operand(h, op, index, "", 3));
    let axis: Vec<i64> =
        op.int_attr(sym!("quantization_axis")).filter(|&axis| axis >= 0).into_iter().collect();
    let bounded = |kind: OpKind, x: Value, bound: Value| {
        let new = h
            .new_op(kind, &[x, bound])
            .attr(sym!("broadcast_dimensions"), Attr::dense_array(Type::i64(), &axis));
        h.typed(new, x.ty())
    };
    Some(bounded(chlo::BroadcastMinimum, bounded(chlo::BroadcastMaximum, x?, low?), high?))
}

fn combined(h: &Hlo, op: Op, x: Value, y: Value) -> Option<NewOp> {
    Some(match op.kind() {
        tf::UniformQuantizedAdd => h.naming_axes(h.new_op(chlo::BroadcastAdd, &[x, y])),
        tf::UniformQuantizedDot | tf::UniformQuantizedDotHybrid => h.new_op(mhlo::Dot, &[x, y]),
        _ => convolution(op, x, y)?.of(h, x, y),
    })
}

fn convolution(op: Op, x: Value, filter: Value) -> Option<Convolution> {
    let rank = x.ty().rank().filter(|&rank| rank >= 2 && filter.ty().rank() == Some(rank))?;
    let axes = if op.attr_or_default(sym!("dimension_numbers"))?.as_bytes()?.is_empty() {
        // Images are `[batch, channels, space..]`, and the filter `[outputs, inputs, space..]`.
        let order =
            |first: i64, last: i64| [vec![first], (2..rank as i64).collect(), vec![last]].concat();
        ConvDims::from_orders([&order(0, 1), &order(1, 0), &order(0, 1)])
    } else {
        convolution_axes(op, [1, 2, 3, 4, 5, 6, 7, 8, 9])?
    };
    let list = |name| {
        let given = op.ints_attr(name).filter(|given| !given.is_empty());
        Some(given.unwrap_or(vec![1; rank - 2])).filter(|list| list.len() == rank - 2)
    };
    let (strides, spreads, dilations) =
        (list(sym!("window_strides"))?, list(sym!("lhs_dilation"))?, list(sym!("rhs_dilation"))?);
    let margins = |index: usize| {
        let length = *sizes(x).get(*axes.input_spatial.get(index)? as usize)?;
        let length = if length > 0 { (length - 1) * spreads[index] + 1 } else { length };
        let size = *sizes(filter).get(*axes.kernel_spatial.get(index)? as usize)?;
        same_margins(length, size, strides[index], dilations[index])
    };
    let padding = match op.str_attr(sym!("padding"))? {
        "SAME" => (0..rank - 2).map(margins).collect::<Option<_>>()?,
        "EXPLICIT" => op.ints_attr(sym!("explicit_padding"))?.as_chunks().0.to_vec(),
        _ => vec![[0, 0]; rank - 2],
    };
    Some(Convolution {
        axes,
        strides,
        padding,
        input_dilation: Some(spreads),
        filter_dilation: dilations,
        feature_groups: op.int_attr(sym!("feature_group_count"))?,
        batch_groups: op.int_attr(sym!("batch_group_count"))?,
        precision: None,
    })
}
