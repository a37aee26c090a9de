//! The templates that use only ordinary ops. They widen bytes to `i32` before multiplying, which
//! `to_xla` recognizes.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, NewOp, OpKind, Type, Value, sym};
use tfmill_passes_lowering::build::Build;

use super::{Activation, Recipe, Writer, parameter_types};
use crate::tensorflow::products::Core;

const LOWEST: f64 = i8::MIN as f64;
const HIGHEST: f64 = i8::MAX as f64;

/// `real = (level - zero_point) * scale`
#[derive(Clone, Copy)]
struct Params {
    scale: Value,
    zero_point: Value,
}

impl Params {
    fn all(values: &[Value]) -> Vec<Self> {
        values.as_chunks().0.iter().map(|&[scale, zero_point]| Self { scale, zero_point }).collect()
    }
}

/// A template knows no ranks.
fn make(b: &Build<'_>, new: NewOp, element: Type) -> Value {
    b.typed(new, Type::unranked(element))
}

fn apply(b: &Build<'_>, kind: OpKind, operands: &[Value]) -> Value {
    make(b, b.op(kind, operands), operands[0].ty().element())
}

fn real(b: &Build<'_>, x: Value) -> Value {
    b.cast(x, Type::f32())
}

fn centered(b: &Build<'_>, levels: Value, params: Params) -> Value {
    apply(b, tf::Sub, &[b.cast(levels, Type::i32()), params.zero_point])
}

/// Keeps a constant from being folded into something wider.
fn held(b: &Build<'_>, weights: Value) -> Value {
    apply(b, tf::Identity, &[weights])
}

fn core_op(b: &Build<'_>, core: &Core, operands: &[Value]) -> Value {
    let new = match (core.kind, core.channel_axis) {
        (tf::Einsum, _) => {
            b.op(core.kind, operands).attr(sym!("equation"), Attr::string("ab,bc->ac"))
        }
        (_, Some(last)) => (b.op(core.kind, operands).attr(sym!("padding"), Attr::string("VALID")))
            .attr(sym!("strides"), Attr::array(vec![1i64; last + 1])),
        _ => b.op(core.kind, operands),
    };
    make(b, new, operands[0].ty().element())
}

/// The sums of products, in `i32`.
fn sums(b: &Build<'_>, core: &Core, [x, weights]: [Value; 2]) -> Value {
    match core.kind {
        // These have no kernel for integers.
        tf::DepthwiseConv2dNative | tf::Conv3D => {
            b.cast(core_op(b, core, &[real(b, x), real(b, weights)]), Type::i32())
        }
        _ => core_op(b, core, &[x, weights]),
    }
}

fn clamp(b: &Build<'_>, x: Value, [low, high]: [Value; 2]) -> Value {
    apply(b, tf::Minimum, &[apply(b, tf::Maximum, &[x, low]), high])
}

/// Rounds a number of steps to a level between the bounds.
fn to_levels(b: &Build<'_>, steps: Value, params: Params, bounds: [Value; 2]) -> Value {
    let shifted = apply(b, tf::AddV2, &[steps, real(b, params.zero_point)]);
    apply(b, tf::Round, &[clamp(b, shifted, bounds)])
}

fn byte_bounds(b: &Build<'_>) -> [Value; 2] {
    [LOWEST, HIGHEST].map(|bound| b.splat(&[], Type::f32(), bound))
}

fn quantize(b: &Build<'_>, x: Value, params: Params) -> Value {
    let levels = to_levels(b, apply(b, tf::Div, &[x, params.scale]), params, byte_bounds(b));
    make(b, b.op(tf::Cast, &[levels]), Type::i8())
}

/// Narrows `bounds` to what the activation lets through. `place` converts a real number to their unit.
fn activate(
    b: &Build<'_>,
    activation: Activation,
    bounds: [Value; 2],
    place: impl Fn(Value) -> Value,
) -> [Value; 2] {
    let [mut low, mut high] = bounds;
    if activation != Activation::None {
        low = apply(b, tf::Maximum, &[low, place(b.like(low, 0.0))]);
    }
    if activation == Activation::Relu6 {
        high = apply(b, tf::Minimum, &[high, place(b.like(high, 6.0))]);
    }
    [low, high]
}

/// Turns integers with steps of `scale` into the result of a template.
fn finish(b: &Build<'_>, recipe: Recipe, sums: Value, scale: Value, output: Params) -> Value {
    let zero = real(b, output.zero_point);
    if recipe.gives_floats {
        let to_real = |level| apply(b, tf::Mul, &[apply(b, tf::Sub, &[level, zero]), output.scale]);
        let bounds = activate(b, recipe.activation, byte_bounds(b).map(to_real), |x| x);
        return clamp(b, apply(b, tf::Mul, &[real(b, sums), scale]), bounds);
    }
    let to_level = |x| apply(b, tf::AddV2, &[apply(b, tf::Div, &[x, output.scale]), zero]);
    let bounds = activate(b, recipe.activation, byte_bounds(b), to_level);
    let ratio = apply(b, tf::Div, &[scale, output.scale]);
    b.cast(to_levels(b, apply(b, tf::Mul, &[real(b, sums), ratio]), output, bounds), Type::i8())
}

pub(super) fn static_range(writer: &mut Writer<'_>, recipe: Recipe) {
    if recipe.core.kind == tf::GatherV2 {
        let inputs = [vec![Type::i8(), Type::i32(), Type::i32()], parameter_types(2)].concat();
        return writer.define_recipe(recipe, &inputs, |b, arguments| {
            let params = Params::all(&arguments[3..]);
            let rows =
                core_op(b, recipe.core, &[held(b, arguments[0]), arguments[1], arguments[2]]);
            finish(b, recipe, centered(b, rows, params[0]), params[0].scale, params[1])
        });
    }
    let count = 2 + usize::from(recipe.has_bias) + usize::from(recipe.has_reshape);
    let operands = [Type::i8(), Type::i8(), Type::i32(), Type::i32()];
    let inputs = [&operands[..count], &parameter_types(3 + usize::from(recipe.has_bias))].concat();
    writer.define_recipe(recipe, &inputs, |b, arguments| {
        let params = Params::all(&arguments[count..]);
        let factors =
            [centered(b, arguments[0], params[0]), centered(b, held(b, arguments[1]), params[1])];
        let mut total = sums(b, recipe.core, factors);
        if recipe.has_reshape {
            total = apply(b, tf::Reshape, &[total, arguments[3]]);
        }
        if recipe.has_bias {
            total = apply(b, tf::AddV2, &[total, arguments[2]]);
        }
        let scale = apply(b, tf::Mul, &[params[0].scale, params[1].scale]);
        finish(b, recipe, total, scale, params[params.len() - 1])
    });
}

pub(super) fn casts(writer: &mut Writer<'_>) {
    let inputs = |first: Type| [vec![first], parameter_types(1)].concat();
    writer.define("quantize_i8", &[], &inputs(Type::f32()), |b, arguments| {
        quantize(b, arguments[0], Params::all(&arguments[1..])[0])
    });
    for width in [8, 32] {
        writer.define(
            &format!("dequantize_i{width}"),
            &[],
            &inputs(Type::int(width)),
            |b, arguments| {
                let params = Params::all(&arguments[1..])[0];
                apply(b, tf::Mul, &[real(b, centered(b, arguments[0], params)), params.scale])
            },
        );
    }
}

/// The parameters that spread bytes over the range of `x` and zero.
fn measure(b: &Build<'_>, x: Value) -> Params {
    let flat = apply(b, tf::Reshape, &[x, b.ints(&[-1])]);
    let extreme =
        |reduce, pick| apply(b, pick, &[apply(b, reduce, &[flat, b.int(0)]), b.like(x, 0.0)]);
    let (low, high) = (extreme(tf::Min, tf::Minimum), extreme(tf::Max, tf::Maximum));
    let step = apply(b, tf::Div, &[apply(b, tf::Sub, &[high, low]), b.like(x, HIGHEST - LOWEST)]);
    // All zeros would give a scale of zero.
    let scale = apply(b, tf::Maximum, &[step, b.like(x, f32::MIN_POSITIVE.into())]);
    let zero = apply(b, tf::Sub, &[b.like(x, LOWEST), apply(b, tf::Div, &[low, scale])]);
    Params { scale, zero_point: b.cast(apply(b, tf::Round, &[zero]), Type::i32()) }
}

pub(super) fn dynamic_range(writer: &mut Writer<'_>, core: &'static Core) {
    let inputs = [vec![Type::f32(), Type::i8()], parameter_types(1)].concat();
    writer.define_recipe(Recipe::bare(core), &inputs, |b, arguments| {
        let (input, weights) = (measure(b, arguments[0]), Params::all(&arguments[2..])[0]);
        let levels = quantize(b, arguments[0], input);
        let total = sums(
            b,
            core,
            [centered(b, levels, input), centered(b, held(b, arguments[1]), weights)],
        );
        apply(b, tf::Mul, &[real(b, total), apply(b, tf::Mul, &[input.scale, weights.scale])])
    });
}

/// Weights are symmetric, so their scale can wait until after the op.
pub(super) fn weight_only(writer: &mut Writer<'_>, core: &'static Core) {
    let is_gather = core.kind == tf::GatherV2;
    let operands = if is_gather {
        vec![Type::i8(), Type::i32(), Type::i32()]
    } else {
        vec![Type::f32(), Type::i8()]
    };
    writer.define_recipe(
        Recipe::bare(core),
        &[operands.clone(), parameter_types(1)].concat(),
        |b, arguments| {
            let unscaled = match is_gather {
                true => {
                    real(b, core_op(b, core, &[held(b, arguments[0]), arguments[1], arguments[2]]))
                }
                false => core_op(b, core, &[arguments[0], real(b, held(b, arguments[1]))]),
            };
            apply(b, tf::Mul, &[unscaled, arguments[operands.len()]])
        },
    );
}
