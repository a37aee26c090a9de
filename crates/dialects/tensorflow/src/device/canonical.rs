//! Canonical forms: device regions that hold nothing, or pass values straight through.

use tfmill_ir::{Editor, Op, Rule, Value, rule};

use super::{Cluster, Launch, ParallelExecute};
use crate::{tf, types};

pub(super) static RULES: &[Rule] = &[
    rule(Launch, drop_empty_launch),
    rule(Cluster, bypass_cluster),
    rule(ParallelExecute, unwrap_only_region),
];

fn drop_empty_launch(ed: &mut Editor, launch: Op) -> Option<()> {
    let end = launch.body().first().filter(|op| op.next().is_none())?;
    end.operands()
        .types()
        .eq(launch.results().types())
        .then(|| ed.replace_op(launch, end.operands()))
}

/// A string that comes from outside the cluster need not go through it; no device could return it.
fn bypass_cluster(ed: &mut Editor, cluster: Op) -> Option<()> {
    let end = cluster.body().last().filter(|end| end.operand_count() == cluster.result_count())?;
    let stays = |(inner, result): (Value, Value)| {
        let is_assigned = result.users().any(|user| user.is(tf::AssignVariableOp));
        let is_plain_string = types::is_string(inner.ty()) && result.ty() == inner.ty();
        !is_plain_string || is_assigned || cluster.region(0).defines(inner)
    };
    let keep: Vec<bool> = end.operands().zip(cluster.results()).map(stays).collect();
    keep.contains(&false).then_some(())?;

    let returned = end.operands().to_vec();
    ed.retain_operands(end, |index, _| keep[index]);
    let types: Vec<_> =
        cluster.results().types().zip(&keep).filter(|(_, keep)| **keep).map(|(ty, _)| ty).collect();
    let mut fewer = ed.rebuild(cluster, &[], &types).results();
    let results = returned
        .into_iter()
        .zip(keep)
        .filter_map(|(value, keep)| if keep { fewer.next() } else { Some(value) });
    ed.replace_op(cluster, results);
    Some(())
}

fn unwrap_only_region(ed: &mut Editor, parallel: Op) -> Option<()> {
    let end = parallel.body().last().filter(|_| parallel.region_count() == 1)?;
    parallel.body().body_ops().for_each(|op| ed.move_before(op, parallel));
    ed.replace_op(parallel, end.operands());
    Some(())
}
