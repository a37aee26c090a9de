//! Replaces the ops that receive activations and send gradients with XLA's, which share one
//! `tf.XlaRecvTPUEmbeddingDeduplicationData`.

use crate::prelude::*;

pub const PASS: Pass = Pass::on_functions(
    "tf-rewrite-tpu-embedding-ops",
    "Lowers embedding activations and gradients for XLA.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for region in function.walk_post_order().flat_map(Op::regions) {
        let only = |kind: OpKind| {
            let mut found = region.ops().filter(|op| op.is(kind));
            let first = found.next();
            found
                .next()
                .map_or(Ok(first), |second| Err(second.error("should be unique within a function")))
        };
        let (receive, send) =
            (only(tf::RecvTPUEmbeddingActivations)?, only(tf::SendTPUEmbeddingGradients)?);
        let (Some(first), Some(entry)) = (receive.or(send), region.entry()) else { continue };
        let start = |kind: OpKind, old: Op| {
            kind.at(old.loc()).optional_attr(sym!("config"), old.attr(sym!("config")))
        };
        let data = start(tf::XlaRecvTPUEmbeddingDeduplicationData, first)
            .result(Type::tensor(&[], types::variant(&[])))
            .value(cx.at_start(entry));
        if let Some(receive) = receive {
            start(tf::XlaRecvTPUEmbeddingActivations, receive)
                .operand(data)
                .attrs(receive.attrs())
                .replace(cx, receive);
        }
        if let Some(send) = send {
            let sizes = holders::segment_sizes(&[
                send.operand_group(0).len(),
                send.operand_group(1).len(),
                1,
            ]);
            start(tf::XlaSendTPUEmbeddingGradients, send)
                .operands(send.operands())
                .operand(data)
                .attrs(send.attrs().with(sym!("operandSegmentSizes"), sizes))
                .replace(cx, send);
        }
    }
    Ok(())
}
