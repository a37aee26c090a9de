//! `tf-executor-check-control-dependencies`: warns of each path of control edges between two ops
//! that their side effects do not call for. It changes nothing.

use tfmill_analysis::SideEffects;
use tfmill_dialect_tensorflow::{executor, tf};
use tfmill_ir::{Editor, HashSet, Op, Result};
use tfmill_rewrite::{Pass, PassContext};

use super::verify_for_export::verify;

pub const PASS: Pass = Pass::on_module(
    "tf-executor-check-control-dependencies",
    "Warns of control edges that no side effect needs.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    if let Err(fault) = verify(module) {
        // A check that cannot be made does not stop the pipeline.
        cx.emit(fault);
        cx.emit(module.error("not suitable for checking control dependencies"));
        return Ok(());
    }
    let effects = cx.analysis::<SideEffects>(module);
    for graph in module.walk().filter(|op| op.is(executor::Graph)) {
        let mut count = 0;
        let islands = graph.body().ops().filter(|op| op.is(executor::Island));
        for source in islands.filter(|&island| !is_intermediate(island)) {
            for_each_path(source, |path, target| {
                if !is_ordered(&effects, source, target) {
                    warn(cx, count, path, target);
                    count += 1;
                }
            });
        }
    }
    Ok(())
}

/// Whether an island only passes control on.
fn is_intermediate(island: Op) -> bool {
    executor::wrapped_op(island).is_some_and(|op| matches!(op.kind(), tf::NoOp | tf::Identity))
}

/// Visits each island that `source` controls, with one path that leads up to it.
fn for_each_path(source: Op, mut visit: impl FnMut(&[Op], Op)) {
    let (mut path, mut seen) = (vec![source], HashSet::default());
    let mut pending = vec![executor::control_result(source).users()];
    while let Some(users) = pending.last_mut() {
        match users.find(|&user| user.is(executor::Island) && seen.insert(user)) {
            Some(next) if is_intermediate(next) => {
                path.push(next);
                pending.push(executor::control_result(next).users());
            }
            Some(target) => visit(&path, target),
            None => _ = (path.pop(), pending.pop()),
        }
    }
}

fn is_ordered(effects: &SideEffects, source: Op, target: Op) -> bool {
    let (mut pending, mut seen) = (vec![target], HashSet::default());
    while let Some(op) = pending.pop() {
        let earlier = effects.predecessors(op);
        if earlier.contains(&source) {
            return true;
        }
        pending.extend(earlier.iter().filter(|&&op| source.is_before(op) && seen.insert(op)));
    }
    false
}

fn warn(ed: &mut Editor, number: usize, path: &[Op], target: Op) {
    for (index, island) in path.iter().chain([&target]).enumerate() {
        let role = match index {
            0 => "source",
            _ if index == path.len() => "target",
            _ => "intermediate",
        };
        ed.emit(island.warning(format_args!(
            "unexpected control dependency path: path {number}, node {index} ({role})"
        )));
    }
}
