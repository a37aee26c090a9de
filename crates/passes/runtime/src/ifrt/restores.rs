//! Splits `tf.RestoreV2` ops into one for each tensor, prunes the unused ones, and merges the rest.
//! Together, they keep a server from reading what it does not need.
//!
//! `%r:2 = "tf.RestoreV2"(%prefix, ["a", "b"], ..)` is the merged form of a restore of `["a"]` and
//! one of `["b"]`.

use tfmill_analysis::handle_flow::callees;
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, Block, Editor, HashMap, Op, Result, Tensor, Type, Value, ensure};
use tfmill_rewrite::{Pass, PassContext};
use tfmill_wire::Bytes;

pub const SPLIT: Pass =
    Pass::on_functions("tf-restore-splitting", "Gives each restored tensor its own op.", split);
pub const PRUNE: Pass = Pass::on_functions("tf-restore-pruning", "Removes unused restores.", prune);
pub const MERGE: Pass =
    Pass::on_functions("tf-restore-merging", "Merges the restores of one checkpoint.", merge);

/// A restored tensor, with its name and its slice.
struct Entry {
    result: Value,
    texts: [Bytes; 2],
}

fn restores(function: Op) -> Vec<Op> {
    function.walk().filter(|op| op.is(tf::RestoreV2)).collect()
}

/// `None` unless the names and slices are constants.
fn entries(restore: Op) -> Option<Vec<Entry>> {
    let list = |index| {
        restore.operand(index).constant_tensor().filter(|list| list.len() == restore.result_count())
    };
    let lists = [list(1)?, list(2)?];
    let texts = |index| lists.each_ref().map(|list| Bytes::copy_from_slice(list.element(index)));
    Some(restore.results().map(|result| Entry { result, texts: texts(result.index()) }).collect())
}

/// Has a new op like `model`, and before it, restore these entries.
fn restore_together(ed: &mut Editor, model: Op, entries: &[Entry]) {
    let shape = [entries.len() as i64];
    let lists = [0, 1].map(|which| {
        let texts = entries.iter().map(|entry| entry.texts[which].clone()).collect();
        let list = Tensor::from_strings(&shape, texts).expect("the shape is the list's length");
        tf::constant(
            ed.before(model),
            model.loc(),
            Attr::dense(Type::tensor(&shape, types::string()), list),
        )
    });
    let new = tf::RestoreV2.at(model.loc()).operand(model.operand(0)).operands(lists);
    let new = new.attrs(model.attrs().without("dtypes".into()));
    let new = new.results(entries.iter().map(|entry| entry.result.ty())).create(ed);
    entries
        .iter()
        .zip(new.results())
        .for_each(|(entry, new)| ed.replace_all_uses(entry.result, new));
}

fn split(cx: &mut PassContext<'_>, function: Op) -> Result {
    for restore in restores(function).into_iter().filter(|op| op.result_count() > 1) {
        let entries = entries(restore).unwrap_or_default();
        ensure!(
            restore,
            !entries.is_empty(),
            "must have a constant name and slice for each result"
        );
        entries.chunks(1).for_each(|entry| restore_together(cx, restore, entry));
        cx.erase(restore);
    }
    Ok(())
}

fn prune(cx: &mut PassContext<'_>, function: Op) -> Result {
    restores(function).into_iter().filter(|op| op.is_unused()).for_each(|op| cx.erase(op));
    Ok(())
}

fn merge(cx: &mut PassContext<'_>, function: Op) -> Result {
    let blocks = function.walk().flat_map(Op::regions).flat_map(|region| region.blocks());
    for group in blocks.flat_map(groups).collect::<Vec<_>>() {
        let all: Vec<Entry> = group.iter().filter_map(|&op| entries(op)).flatten().collect();
        restore_together(cx, group[0], &all);
        group.into_iter().for_each(|op| cx.erase(op));
    }
    Ok(())
}

/// The restores with one prefix, between the ops that may write a checkpoint.
fn groups(block: Block) -> Vec<Vec<Op>> {
    let (mut groups, mut numbers) = (Vec::<Vec<Op>>::new(), HashMap::default());
    for op in block.ops() {
        if op.is(tf::RestoreV2) && entries(op).is_some() {
            let number = *numbers.entry(op.operand(0)).or_insert(groups.len());
            groups.resize_with(groups.len().max(number + 1), Vec::new);
            groups[number].push(op);
        } else if may_save(op) {
            numbers.clear();
        }
    }
    groups.retain(|group| group.len() > 1);
    groups
}

fn may_save(op: Op) -> bool {
    let runs_others = op.region_count() > 0 || callees(op).is_some();
    op.name().starts_with("tf.Save")
        || op.is(tf::MergeV2Checkpoints)
        || (runs_others && !op.has_no_effects())
}
