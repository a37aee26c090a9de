//! Fuses a map over a dataset with the batching that follows it.
//!
//! `"tf.BatchDatasetV2"("tf.MapDataset"(%data), %size, %drop)` becomes
//! `"tf.MapAndBatchDataset"(%data, %size, %one, %drop)`.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Op, Result, Tensor, Type, rule, sym};
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};

pub const PASS: Pass = Pass::on_functions("tf-data-optimization", "Fuses maps with batching.", run);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    apply_greedily(
        cx,
        function,
        &RuleSet::new().with(&[rule(tf::BatchDatasetV2, fuse)]),
        Greedy::BOTTOM_UP,
    );
    Ok(())
}

fn fuse(ed: &mut Editor, batch: Op) -> Option<()> {
    let [mapped, size, drops_remainder] = batch.operand_array()?;
    let map = mapped.def()?;
    let parallelism = match map.kind() {
        tf::MapDataset => tf::constant(ed, map.loc(), Attr::tensor(Tensor::scalar(1i64))),
        tf::ParallelMapDataset => {
            tf::cast(ed, map.loc(), map.operands().next_back()?, Type::unranked(Type::i64()))
        }
        _ => return None,
    };
    let fused = (tf::MapAndBatchDataset.at(batch.loc()).operand(map.operand(0)))
        .operands(map.operand_group(1))
        .operands([size, parallelism, drops_remainder]);
    let of_map = [sym!("f"), sym!("preserve_cardinality")].map(|name| (map, name));
    let of_batch =
        [sym!("metadata"), sym!("output_shapes"), sym!("output_types")].map(|name| (batch, name));
    let attrs = of_map.into_iter().chain(of_batch);
    attrs
        .fold(fused, |new, (op, name)| new.optional_attr(name, op.attr_or_default(name)))
        .replace(ed, batch);
    Some(())
}
