//! Biases, normalization, pooling and losses.

use tfmill_ir::{Op, Result, ensure, sym};

use super::{Table, may_have_rank, may_have_rank_at_least};
use crate::{tf, types};

pub(super) static VERIFIERS: Table = &[
    (tf::BiasAdd, bias_add),
    (tf::BiasAddGrad, |op| has_channel_axis(op, "out_backprop")),
    (tf::FusedBatchNorm, batch_norm),
    (tf::MaxPoolGrad, max_pool_grad),
    (tf::Softmax, softmax),
    (tf::SoftmaxCrossEntropyWithLogits, cross_entropy),
    (tf::SparseSoftmaxCrossEntropyWithLogits, sparse_cross_entropy),
];

fn is_channels_first(op: Op) -> bool {
    op.str_attr(sym!("data_format")) == Some("NCHW")
}

fn has_channel_axis(op: Op, name: &str) -> Result {
    let (least, word, format) =
        if is_channels_first(op) { (3, "three", "NCHW") } else { (2, "two", "NHWC") };
    ensure!(
        op,
        may_have_rank_at_least(op.operand(0), least),
        "requires {name} operand to have rank at least {word} with `{format}` data format"
    );
    Ok(())
}

fn bias_add(op: Op) -> Result {
    has_channel_axis(op, "value")?;
    let (value, bias) = (op.operand(0).ty(), op.operand(1));
    ensure!(op, may_have_rank(bias, 1), "requires bias operand to have rank exactly one");
    let axis = value.rank().map(|rank| if is_channels_first(op) { 1 } else { rank - 1 });
    if let (Some(channels), Some(biases)) =
        (axis.and_then(|axis| value.dim(axis)), bias.ty().dim(0))
    {
        ensure!(
            op,
            channels == biases,
            "requires channel dimension and feature dimension to match; found {channels} and \
             {biases}, respectively"
        );
    }
    Ok(())
}

fn batch_norm(op: Op) -> Result {
    for (index, (operand, port)) in op.operands().zip(&op.info().operands).enumerate() {
        let rank = if index == 0 { 4 } else { 1 };
        let name = port.name;
        ensure!(op, may_have_rank(operand, rank), "requires {name} to be a {rank}D float tensor");
    }
    Ok(())
}

fn max_pool_grad(op: Op) -> Result {
    for (operand, port) in op.operands().zip(&op.info().operands) {
        ensure!(op, may_have_rank(operand, 4), "requires {} to be rank 4", port.name);
    }
    Ok(())
}

fn softmax(op: Op) -> Result {
    ensure!(
        op,
        may_have_rank_at_least(op.operand(0), 1),
        "requires operand to have rank at least 1"
    );
    Ok(())
}

fn cross_entropy(op: Op) -> Result {
    if let (Some(features), Some(labels)) = (op.operand(0).ty().shape(), op.operand(1).ty().shape())
    {
        ensure!(
            op,
            types::broadcast_shapes(features, labels).is_some_and(|shape| shape.len() == 2),
            "requires features and labels to be broadcast compatible to rank two"
        );
    }
    Ok(())
}

fn sparse_cross_entropy(op: Op) -> Result {
    let (features, labels) = (op.operand(0), op.operand(1));
    ensure!(op, may_have_rank(features, 2), "requires features operand of rank two");
    ensure!(op, may_have_rank(labels, 1), "requires labels operand of rank one");
    ensure!(
        op,
        features.ty().dim(0).zip(labels.ty().dim(0)).is_none_or(|(a, b)| a == b),
        "requires features and labels with matching first dimension"
    );
    Ok(())
}
