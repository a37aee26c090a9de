//! Moves the marked ops that can run before or after a whole cluster to launches on its host.
//!
//! `cluster { A {marked}; B; C {marked} }` becomes `launch { A }; cluster { B }; launch { C }`.

use tfmill_analysis::SideEffects;

use super::{is_mapped, is_marked, marker};
use crate::prelude::*;
use crate::support::devices::host_device;
use crate::support::ops::{end_of, is_enqueue};

pub const PASS: Pass = Pass::on_module(
    "tf-extract-head-tail-outside-compilation",
    "Moves host ops at either end of a cluster out of it.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let effects = cx.analysis::<SideEffects>(module);
    for mut cluster in ops_of_kind(module, device::Cluster) {
        check_results(cluster)?;
        let head = head(cluster, &effects);
        if !head.is_empty() {
            to_host(cx.before(cluster), cluster, &head)?;
        }
        let tail = tail(cluster, &effects);
        if !tail.is_empty() {
            cluster = extract_tail(cx, cluster, &tail)?;
        }
        if !head.is_empty() || !tail.is_empty() {
            holders::bypass_results(cx, cluster);
        }
    }
    Ok(())
}

/// The embedding engine orders its own ops, and so they hold nothing back.
fn is_embedding(op: Op) -> bool {
    is_enqueue(op)
        || matches!(op.kind(), tf::RecvTPUEmbeddingActivations | tf::SendTPUEmbeddingGradients)
}

/// Those of `ops` that are marked, and whose `neighbours` in the cluster are all chosen before them.
fn peel(cluster: Op, ops: impl Iterator<Item = Op>, neighbours: impl Fn(Op) -> Vec<Op>) -> Vec<Op> {
    let (mut chosen, mut order) = (HashSet::default(), Vec::new());
    for op in ops.filter(|&op| is_marked(op) && !is_mapped(op)) {
        let mut others =
            neighbours(op).into_iter().filter_map(|other| cluster.body().ancestor_of(other));
        if others
            .all(|other| other == op || chosen.contains(&other) || other.has(Traits::TERMINATOR))
        {
            chosen.insert(op);
            order.push(op);
        }
    }
    order
}

fn head(cluster: Op, effects: &SideEffects) -> Vec<Op> {
    peel(cluster, cluster.body().ops(), |op| {
        let earlier = effects
            .predecessors(op)
            .iter()
            .copied()
            .filter(|&other| !is_embedding(op) && !is_embedding(other));
        used_values(op).filter_map(Value::def).chain(earlier).collect()
    })
}

/// Last op first.
fn tail(cluster: Op, effects: &SideEffects) -> Vec<Op> {
    peel(cluster, cluster.body().ops_reversed(), |op| {
        op.users()
            .chain(effects.successors(op).iter().copied().filter(|&other| !is_embedding(other)))
            .collect()
    })
}

fn to_host(ed: &mut Editor, cluster: Op, ops: &[Op]) -> Result<Op> {
    let holder = device::Launch.at(cluster.loc()).attr(attrs::device(), host_device(cluster, 0)?);
    for &op in ops {
        ed.remove_attr(op, marker());
        ed.remove_attr(op, attrs::device());
    }
    Ok(enclose(ed, holder, ops))
}

fn extract_tail(ed: &mut Editor, cluster: Op, reversed: &[Op]) -> Result<Op> {
    let ops: Vec<Op> = reversed.iter().rev().copied().collect();
    let launch = to_host(ed.after(cluster), cluster, &ops)?;
    let (end, old) = (end_of(cluster.body()), returned(cluster.body()));
    let used = reversed.iter().flat_map(|op| op.walk_post_order()).flat_map(Op::operands);
    let own =
        distinct(old.iter().copied().chain(used).filter(|&value| cluster.region(0).defines(value)));

    ed.set_operands(end, own.iter().copied());
    let new = ed.rebuild(cluster, &[], &own.iter().map(|value| value.ty()).collect::<Vec<_>>());
    let mut outside = Mapping::new();
    outside.insert_all(own, new.results());
    for operand in launch.walk().flat_map(Op::operand_uses) {
        ed.set_use(operand, outside.lookup(operand.value()));
    }
    ed.replace_op(cluster, old.into_iter().map(|value| outside.lookup(value)));
    Ok(new)
}
