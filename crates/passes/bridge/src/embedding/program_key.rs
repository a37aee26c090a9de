//! Gives the ops that prepare embedding minibatches the key of the compiled program as their first
//! operand. If they come before it is compiled, they and what depends on them are moved down.

use crate::prelude::*;
use crate::support::ops::between;

pub const PASS: Pass = Pass::on_functions(
    "tf-embedding-program-key",
    "Passes the program's key to embedding preprocessing.",
    run,
);

fn needs_key(op: Op) -> bool {
    op.operand_count() > 0
        && (op.has_attr(sym!("mini_batch_splits")) || op.has_attr(sym!("mini_batch_in_csr")))
}

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let compiles = ops_of_kind(function, tf::_TPUCompileMlir);
    for op in function.walk_post_order().filter(|&op| needs_key(op)) {
        // The nearest program is the one in the innermost op around both.
        let nearest = op
            .ancestors()
            .find_map(|outer| compiles.iter().find(|&&compile| outer.contains(compile)));
        let Some(key) = nearest.and_then(|compile| compile.results().get(1)) else { continue };
        let key = visible_key(cx, key, op)
            .ok_or_else(|| op.error("cannot be given the key of its program"))?;
        let compiled = key.def().expect("the key is a result");
        let early = compiled
            .block()
            .and_then(|block| block.ancestor_of(op))
            .filter(|outer| outer.is_before(compiled));
        if let Some(mut early) = early {
            if early.is(device::Launch) && op.parent() == Some(early) {
                early = split_launch(cx, early)?;
            }
            let moved = dependents(between(early, compiled).chain([compiled]), |_| false, early);
            ensure!(
                op,
                !moved.contains(&compiled),
                "is needed to compile the program whose key it takes"
            );
            moved.into_iter().rev().chain([early]).for_each(|op| cx.move_after(op, compiled));
        }
        cx.set_operand(op, 0, key);
    }
    Ok(())
}

/// `key` as a result of the launches and replicates that it is in and `user` is not.
fn visible_key(ed: &mut Editor, mut key: Value, user: Op) -> Option<Value> {
    while let Some(mut holder) = key.block()?.parent().filter(|holder| !holder.contains(user)) {
        matches!(holder.kind(), device::Launch | device::Replicate).then_some(())?;
        let old = returned(holder.body());
        let index = old.iter().position(|&value| value == key).unwrap_or(old.len());
        if index == old.len() {
            holder = holders::add_results(ed, holder, &[key]);
        }
        key = holder.result(index * holders::replicas(holder));
    }
    Some(key)
}

/// Those of `ops` that are seeds, or that depend on a seed or on `source`.
fn dependents(ops: impl Iterator<Item = Op>, is_seed: fn(Op) -> bool, source: Op) -> Vec<Op> {
    let mut found: HashSet<Op> = [source].into_iter().collect();
    ops.filter(|&op| {
        (is_seed(op) || used_values(op).filter_map(Value::def).any(|def| found.contains(&def)))
            && found.insert(op)
    })
    .collect()
}

/// Moves the ops that need the key, and their users, to a second launch. Gives that.
fn split_launch(ed: &mut Editor, launch: Op) -> Result<Op> {
    let late = dependents(launch.body().body_ops(), needs_key, launch);
    let (attrs, loc) = (launch.attrs(), launch.loc());
    let members: HashSet<Op> = late.iter().copied().collect();
    let early: Vec<Op> = launch.body().body_ops().filter(|op| !members.contains(op)).collect();
    let place = Point::after(launch);
    device::regions::dissolve(ed, launch)?;
    let second = enclose(ed.at(place), device::Launch.at(loc).attrs(attrs), &late);
    enclose(ed.before(second), device::Launch.at(loc).attrs(attrs), &early);
    Ok(second)
}
