//! Merges the `tf.IfRegion`s of a cluster that have one predicate, so that the host is told it once.
//!
//! `if p { A }; if p { B }` becomes `if p { A; B }`, unless an op between them must run after the
//! first and before the second.

use tfmill_analysis::SideEffects;

use crate::prelude::*;
use crate::support::ops::{between, end_of};

pub const PASS: Pass =
    Pass::on_module("tf-merge-control-flow", "Merges conditionals with one predicate.", run);

/// The order of side effects, kept up to date as ops merge.
struct Order<'a> {
    effects: &'a SideEffects,
    /// The ops that the analysis knows, for each op made by merging.
    parts: HashMap<Op, Vec<Op>>,
}

impl Order<'_> {
    fn parts(&self, op: Op) -> Vec<Op> {
        self.parts.get(&op).cloned().unwrap_or_else(|| vec![op])
    }

    /// Whether `op` must follow any of `earlier`, which has ops together with their parts.
    fn follows(&self, op: Op, earlier: &HashSet<Op>) -> bool {
        let ordered = self
            .parts(op)
            .into_iter()
            .flat_map(|part| self.effects.predecessors(part).iter().copied());
        used_values(op)
            .filter_map(Value::def)
            .chain(ordered)
            .any(|source| earlier.contains(&source))
    }

    /// The ops between the two that wait for `first`, unless `second` waits for any of them.
    fn displaced(&self, first: Op, second: Op) -> Option<Vec<Op>> {
        let with_parts = |op| self.parts(op).into_iter().chain([op]);
        let (mut waited_for, mut displaced): (HashSet<Op>, _) =
            (with_parts(first).collect(), Vec::new());
        for op in between(first, second) {
            if self.follows(op, &waited_for) {
                waited_for.extend(with_parts(op));
                displaced.push(op);
            }
        }
        (!self.follows(second, &displaced.iter().copied().flat_map(with_parts).collect()))
            .then_some(displaced)
    }
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let effects = cx.analysis::<SideEffects>(module);
    let mut order = Order { effects: &effects, parts: HashMap::default() };
    let all = ops_of_kind(module, tf::IfRegion)
        .into_iter()
        .filter(|op| op.enclosing(device::Cluster).is_some());
    let mut groups: HashMap<_, Vec<Op>> = HashMap::default();
    let keys = distinct(all.map(|op| {
        let key = (op.block(), op.operand(0));
        groups.entry(key).or_default().push(op);
        key
    }));
    for group in keys.iter().map(|key| &groups[key]) {
        let mut current = group[0];
        for &next in &group[1..] {
            let Some(mut displaced) = order.displaced(current, next) else {
                current = next;
                continue;
            };
            let parts = [order.parts(current), order.parts(next)].concat();
            current = merge(cx, current, next);
            order.parts.insert(current, parts);
            displaced.reverse();
            displaced.into_iter().for_each(|op| cx.move_after(op, current));
        }
    }
    Ok(())
}

/// One op in the place of `second`, with the results of both that are still used.
fn merge(ed: &mut Editor, first: Op, second: Op) -> Op {
    for (earlier, later) in holders::blocks(first).zip(second.regions()) {
        for (result, value) in first.results().zip(returned(earlier)) {
            ed.replace_uses_if(result, value, |operand| later.contains(operand.user()));
        }
    }
    let kept: Vec<Value> =
        first.results().chain(second.results()).filter(|result| !result.is_unused()).collect();
    let is_stateless = first.flag(sym!("is_stateless")) && second.flag(sym!("is_stateless"));
    let names = first.attrs().filtered(|name, _| name.ends_with("_func_name"));
    let merged = tf::IfRegion
        .at(first.loc())
        .operand(second.operand(0))
        .attrs(names)
        .attr(sym!("is_stateless"), is_stateless)
        .results(kept.iter().map(|value| value.ty()))
        .empty_regions(2)
        .create(ed.before(second));
    for (branch, region) in merged.regions().enumerate() {
        let block = ed.add_block(region, []);
        let source = |op: Op| op.region(branch).entry().expect("a branch has a block");
        let yielded: Vec<Value> = kept
            .iter()
            .filter_map(|result| Some(end_of(source(result.def()?)).operand(result.index())))
            .collect();
        for op in [first, second] {
            source(op).body_ops().for_each(|op| ed.move_op(op, Point::End(block)));
        }
        tf::Yield.at(first.loc()).operands(yielded).create(ed.at_end(block));
    }
    kept.into_iter().zip(merged.results()).for_each(|(old, new)| ed.replace_all_uses(old, new));
    ed.erase(second);
    ed.erase(first);
    merged
}
