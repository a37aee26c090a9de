//! Batch normalization as a multiplication and an addition, which later fuse into a layer.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, Rule, Type, Value, rule, shapes_compatible, sym};

use crate::build::Build;

pub static RULES: &[Rule] =
    &[rule(tf::FusedBatchNorm, batch_norm), rule(tf::FusedBatchNormV3, batch_norm)];

fn batch_norm(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, scale, offset, mean, variance] = op.operand_array()?;
    let is_channels_last = op.str_attr(sym!("data_format"))?.ends_with('C');
    let is_uniform = x.ty().element() == scale.ty().element();
    (is_channels_last && is_uniform && op.results().skip(1).all(Value::is_unused)).then_some(())?;
    let channels = x.ty().shape().and_then(|shape| shape.last()).map(|&size| [size]);
    shapes_compatible(channels.as_ref().map(|size| &size[..]), scale.ty().shape()).then_some(())?;
    let epsilon = op.float_attr(sym!("epsilon"))?;
    let outer_axes: Vec<i64> = (0..x.ty().rank().unwrap_or(4) as i64 - 1).collect();

    let b = Build::plain(ed, op);
    let (mean, variance) = match op.flag(sym!("is_training")) {
        true => {
            let axes = b.ints(&outer_axes);
            let mean = b.tf(tf::Mean, &[x, axes]);
            (mean, b.tf(tf::Mean, &[b.tf(tf::SquaredDifference, &[x, mean]), axes]))
        }
        false => (mean, variance),
    };
    let spread = b.tf(tf::Add, &[variance, b.splat(&[], Type::f32(), epsilon)]);
    let factor = b.mul(scale, b.tf(tf::Rsqrt, &[spread]));
    let scaled = b.mul(x, factor);
    let shift = b.sub(offset, b.mul(mean, factor));
    let y = b.typed(b.op(tf::Add, &[scaled, shift]), op.ty());
    b.replace_all(op, op.results().map(|_| y))
}
