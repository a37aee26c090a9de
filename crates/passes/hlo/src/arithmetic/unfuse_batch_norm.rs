//! Spells batch normalization as arithmetic.
//!
//! ```text
//! batch_norm_inference(x, scale, offset, mean, variance)
//!     =>  x * m + (offset - m * mean),  where m = rsqrt(variance + epsilon) * scale
//! ```

use tfmill_dialect_hlo::infer::other_axes;
use tfmill_dialect_hlo::{Family, stablehlo as hlo};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Op, Rule, Type, Value, rule, sym};
use tfmill_rewrite::Pass;

use crate::make::Make;

const SUMMARY: &str = "Spells batch normalization as arithmetic.";

pub const PASS: Pass =
    Pass::on_functions("stablehlo-unfuse-batch-norm", SUMMARY, |cx, function| {
        crate::apply(cx, function, Family::Stable, RULES)
    });

pub const MHLO_PASS: Pass =
    Pass::on_functions("unfuse-mhlo-batch-norm-pass", SUMMARY, |cx, function| {
        crate::apply(cx, function, Family::Mhlo, RULES)
    });

/// The StableHLO quantizer divides instead: `(x - mean) * scale / sqrt(variance + epsilon) + offset`.
pub const QUANTIZER_PASS: Pass =
    Pass::on_functions("tf-stablehlo-unfuse-mhlo-batch-norm", SUMMARY, |cx, function| {
        crate::apply(
            cx,
            function,
            Family::Mhlo,
            &[rule(hlo::BatchNormInference, inference_by_division)],
        )
    });

static RULES: &[Rule] =
    &[rule(hlo::BatchNormInference, inference), rule(hlo::BatchNormTraining, training)];

/// LLVM's status bits of an inexact conversion, which the warning quotes.
const OVERFLOW: u8 = 20;
const UNDERFLOW: u8 = 24;

/// As a scalar of the op's element type, unless that cannot hold it.
fn epsilon(ed: &mut Editor, op: Op) -> Option<Attr> {
    let element = op.operand(0).ty().rank().map(|_| op.operand(0).ty().element())?;
    let (format, exact) = (element.float_kind()?, op.float_attr(sym!("epsilon"))?);
    let bits = format.encode(exact);
    let rounded = format.decode(bits);
    let smallest_normal = format.decode(1 << (format.precision() - 1));
    if rounded != exact {
        if rounded.is_infinite() || rounded.abs() < smallest_normal {
            let status = if rounded.is_infinite() { OVERFLOW } else { UNDERFLOW };
            ed.emit(op.warning(format_args!(
                "Could not convert batch_norm epsilon to target fp type: opStatus = {status}"
            )));
            return None;
        }
        ed.emit(op.warning("Conversion of epsilon loses precision"));
    }
    Attr::splat(Type::tensor(&[], element), rounded)
}

fn inference(ed: &mut Editor, op: Op) -> Option<()> {
    let epsilon = epsilon(ed, op)?;
    let mut make = Make::before(ed, op);
    let result = normalize(&mut make, op, op.operand(3), op.operand(4), epsilon);
    make.finish(result)
}

fn inference_by_division(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, scale, offset, mean, variance] = op.operand_array()?;
    let (feature, epsilon) = ([op.int_attr(sym!("feature_index"))?], epsilon(ed, op)?);
    let mut make = Make::before(ed, op);
    let guarded = guard(&mut make, variance, epsilon);
    let deviation = make.elementwise(hlo::Sqrt, &[guarded]);
    let sizes = make.shape_if_unknown(x);
    let [scale, offset, mean, deviation] = [scale, offset, mean, deviation]
        .map(|vector| make.broadcast(vector, &feature, x.ty(), sizes));
    let steps = [(hlo::Subtract, mean), (hlo::Multiply, scale), (hlo::Divide, deviation)];
    let normalized =
        steps.into_iter().fold(x, |x, (kind, other)| make.elementwise(kind, &[x, other]));
    let result = make.op(hlo::Add, &[normalized, offset], op.ty()).value(make.ed);
    make.finish(result)
}

/// `variance + epsilon`
fn guard(make: &mut Make<'_>, variance: Value, epsilon: Attr) -> Value {
    let epsilon = make.constant(epsilon);
    let features = make.shape_if_unknown(variance);
    let epsilon = make.broadcast(epsilon, &[], variance.ty(), features);
    make.elementwise(hlo::Add, &[variance, epsilon])
}

fn training(ed: &mut Editor, op: Op) -> Option<()> {
    let (x, feature) = (op.operand(0), op.int_attr(sym!("feature_index"))?);
    let axes = other_axes(x.ty().rank()?, &[feature]);
    let epsilon = epsilon(ed, op)?;
    let mut make = Make::before(ed, op);
    let axes = Attr::dense_ints(Type::i32(), &[axes.len() as i64], &axes);
    let axes = tf::Const.at(op.loc()).attr(sym!("value"), axes).results(axes.ty()).value(make.ed);
    let mean_of = |ed: &mut Editor, x: Value, ty: Type| {
        tf::Mean
            .at(op.loc())
            .operands([x, axes])
            .attr(sym!("keep_dims"), false)
            .result(ty)
            .value(ed)
    };

    let mean = mean_of(make.ed, x, op.result(1).ty());
    let sizes = make.shape_of(x);
    let center = make.broadcast(mean, &[feature], x.ty(), Some(sizes));
    let squares = make.elementwise(tf::SquaredDifference, &[x, center]);
    let variance = mean_of(make.ed, squares, op.result(2).ty());
    let result = normalize(&mut make, op, mean, variance, epsilon);
    ed.replace_op(op, [result, mean, variance]);
    Some(())
}

fn normalize(make: &mut Make<'_>, op: Op, mean: Value, variance: Value, epsilon: Attr) -> Value {
    let (x, scale, offset) = (op.operand(0), op.operand(1), op.operand(2));
    let guarded = guard(make, variance, epsilon);
    let inverse_deviation = make.elementwise(hlo::Rsqrt, &[guarded]);
    let factor = make.elementwise(hlo::Multiply, &[inverse_deviation, scale]);
    let scaled_mean = make.elementwise(hlo::Multiply, &[factor, mean]);
    let shift = make.elementwise(hlo::Subtract, &[offset, scaled_mean]);

    let feature = [op.int_attr(sym!("feature_index")).unwrap_or(0)];
    let sizes = make.shape_if_unknown(x);
    let factor = make.broadcast(factor, &feature, x.ty(), sizes);
    let scaled = make.elementwise(hlo::Multiply, &[x, factor]);
    let shift = make.broadcast(shift, &feature, x.ty(), sizes);
    make.op(hlo::Add, &[scaled, shift], op.result(0).ty()).value(make.ed)
}
