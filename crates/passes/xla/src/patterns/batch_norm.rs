//! Batch normalization and its gradient. Both compute in the type of the scale.

use tfmill_dialect_hlo::{chlo, mhlo};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, NewOp, Op, Tensor, Type, Value, sym};

use super::activations::along_channels;
use super::channel_axis;
use crate::builder::{Hlo, Table, axes, element, sizes};

pub const TABLE: Table = &[
    (&[tf::FusedBatchNormV2, tf::FusedBatchNormV3], normalize),
    (&[tf::FusedBatchNormGrad, tf::FusedBatchNormGradV2, tf::FusedBatchNormGradV3], gradient),
];

fn configured(new: NewOp, op: Op, axis: usize) -> NewOp {
    new.optional_attr(sym!("epsilon"), op.attr_or_default(sym!("epsilon")))
        .attr(sym!("feature_index"), axis as i64)
}

/// Fills a result that only carries scratch space between TensorFlow's own kernels.
fn scratch(h: &Hlo, ty: Type) -> Option<Value> {
    if ty.element_count().is_some_and(|count| count > 0) {
        Some(h.splat(ty, 0.0))
    } else {
        nothing(h, ty.element())
    }
}

fn nothing(h: &Hlo, element: Type) -> Option<Value> {
    Some(h.constant(Attr::dense(
        Type::tensor(&[0], element),
        Tensor::empty_splat(element.storage()?),
    )))
}

fn normalize(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [x, scale, offset, old_mean, old_variance] = op.operand_array()?;
    let (axis, wide) = (channel_axis(op, x.ty().rank()?)?, element(scale));
    let input = h.convert(x, wide);
    let mut results = if op.bool_attr(sym!("is_training"))? {
        let samples = x.ty().element_count()?.checked_div(scale.ty().element_count()?)?;
        let new = configured(h.new_op(mhlo::BatchNormTraining, &[input, scale, offset]), op, axis);
        let trained = h.create(new.results([input.ty(), scale.ty(), scale.ty()]));
        let [y, mean, variance] = [0, 1, 2].map(|index| trained.result(index));
        let bessel = samples as f64 / samples.saturating_sub(1).max(1) as f64;
        let unbiased = h.binary(chlo::BroadcastMultiply, variance, h.scalar(wide, bessel));
        let y = h.convert(y, element(x));
        let [new_mean, new_variance] =
            running_averages(h, op, [(old_mean, mean), (old_variance, unbiased)])?;
        vec![y, new_mean, new_variance, mean, variance]
    } else {
        let new =
            h.new_op(mhlo::BatchNormInference, &[input, scale, offset, old_mean, old_variance]);
        let y = h.convert(h.typed(configured(new, op, axis), input.ty()), element(x));
        vec![y, old_mean, old_variance, old_mean, old_variance]
    };
    if let Some(reserved) = op.results().get(5) {
        results.push(h.retyped(scratch(h, reserved.ty())?, reserved.ty()));
    }
    // A statistic that nothing reads may be declared with any shape.
    Some(
        results
            .into_iter()
            .zip(op.results())
            .map(|(new, old)| if old.is_unused() { old } else { new })
            .collect(),
    )
}

fn running_averages(h: &Hlo, op: Op, pairs: [(Value, Value); 2]) -> Option<[Value; 2]> {
    let factor = op.float_attr(sym!("exponential_avg_factor"))? as f32;
    if factor == 1.0 {
        return Some(pairs.map(|pair| pair.1));
    }
    let [kept, taken] =
        [1.0 - factor, factor].map(|weight| h.scalar(element(pairs[0].0), weight.into()));
    let times = |weight, x| h.binary(chlo::BroadcastMultiply, weight, x);
    Some(pairs.map(|(old, new)| h.binary(chlo::BroadcastAdd, times(kept, old), times(taken, new))))
}

fn gradient(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [upstream, x, scale, mean, variance] = [0, 1, 2, 3, 4].map(|index| op.operand(index));
    let (rank, wide) = (x.ty().rank()?, element(scale));
    let axis = channel_axis(op, rank)?;
    let per_channel = Type::tensor(&[sizes(x)[axis]], wide);
    let [upstream, input] = [upstream, x].map(|value| h.convert(value, wide));
    let mut results = if op.bool_attr(sym!("is_training"))? {
        let new = configured(
            h.new_op(mhlo::BatchNormGrad, &[input, scale, mean, variance, upstream]),
            op,
            axis,
        );
        h.create(new.results([input.ty(), per_channel, per_channel])).results().to_vec()
    } else {
        let total = |value: Value| {
            let others = [axes(0..axis), axes(axis + 1..rank)].concat();
            let others =
                h.tf_constant(Attr::dense_ints(Type::i64(), &[others.len() as i64], &others));
            h.term(h.typed(h.new_op(tf::Sum, &[value, others]), per_channel))
        };
        let spread = |vector: Value| h.term(along_channels(h, vector, input, axis));
        let epsilon = h.scalar(wide, op.float_attr(sym!("epsilon"))?);
        let inverse =
            h.term(h.binary_along(chlo::BroadcastAdd, variance, epsilon)).map(mhlo::Rsqrt);
        let correlation = total((h.term(upstream) * (h.term(input) - spread(mean))).value);
        let of_input = h.term(upstream) * spread((h.term(scale) * inverse).value);
        vec![of_input.value, (inverse * correlation).value, total(upstream).value]
    };
    results[0] = h.convert(results[0], element(x));
    let reserved = op.results().slice(3..);
    if reserved.clone().all(Value::is_unused) {
        results.extend(reserved);
    } else {
        let empty = nothing(h, wide)?;
        results.extend([empty, empty]);
    }
    Some(results)
}
