//! Tells each op that enqueues embedding inputs whether its layer trains: it does if gradients are sent for it.

use crate::outside::marker;
use crate::prelude::*;
use crate::support::ops::{is_enqueue, string_constant};

pub const PASS: Pass = Pass::on_functions(
    "tf-tpu-update-embedding-enqueue-op-inputs",
    "Sets the mode of embedding inputs to train or inference.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let (mut enqueues, mut seen) = (Vec::new(), HashSet::default());
    for op in function.walk() {
        let Some(layer) = op.attr(sym!("_tpu_embedding_layer")) else { continue };
        if is_enqueue(op) {
            enqueues.push((op, layer));
        }
        if is_enqueue(op)
            || matches!(op.kind(), tf::RecvTPUEmbeddingActivations | tf::SendTPUEmbeddingGradients)
        {
            ensure!(
                op,
                seen.insert((op.kind(), layer)),
                "found duplicate TPU embedding ops potentially from multiple TPUEmbedding layers"
            );
        }
    }
    function.walk_post_order().for_each(|op| _ = cx.remove_attr(op, sym!("_tpu_embedding_layer")));
    let receives = seen.iter().filter(|(kind, _)| *kind == tf::RecvTPUEmbeddingActivations).count();
    if receives != enqueues.len() {
        return Err(function.bare_error("expects the number of embedding enqueue ops to match the number of 'tf.RecvTPUEmbeddingActivations' ops"));
    }
    for (op, layer) in enqueues {
        ensure!(
            op,
            seen.contains(&(tf::RecvTPUEmbeddingActivations, layer)),
            "must have a corresponding 'tf.RecvTPUEmbeddingActivations' op"
        );
        let mode = if seen.contains(&(tf::SendTPUEmbeddingGradients, layer)) {
            "train"
        } else {
            "inference"
        };
        let mode = string_constant(cx.before(op), op.loc(), &[], mode);
        if let (Some(constant), Some(mark)) = (mode.def(), op.attr(marker())) {
            cx.set_attr(constant, marker(), mark);
        }
        cx.set_operand(op, op.operand_count() - 1, mode);
    }
    Ok(())
}
