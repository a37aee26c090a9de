//! Points each call of a subgraph at the version that makes the model cheapest, counting the
//! transfers between devices.
//!
//! Going forwards, each version gets the least cost of running it and all that feeds it. Going
//! backwards, each call takes the version that is best given its consumers. That is exact when no
//! call feeds two others, and a good guess otherwise.

use tfmill_dialect_standard::{Function, func};
use tfmill_ir::{HashMap, Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext};

use crate::cost;
use crate::target::{Target, cost_attr, interface_attr};

pub const PASS: Pass =
    Pass::on_module("tfl-pick-subgraphs", "Chooses the cheapest version of each subgraph.", run);

#[derive(Clone, Copy)]
struct Version {
    function: Function,
    target: Target,
    cost: f64,
}

struct Call {
    op: Op,
    /// Their costs come to include the calls upstream.
    versions: Vec<Version>,
    /// Earlier calls, and what a transfer from each costs.
    sources: Vec<(usize, f64)>,
    consumers: Vec<(usize, f64)>,
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mut calls = calls(module)?;
    for index in 0..calls.len() {
        let (earlier, call) = calls.split_at_mut(index);
        let Call { versions, sources, .. } = &mut call[0];
        for version in versions {
            for &(source, transfer) in sources.iter() {
                // A shared source is paid for once, so each consumer bears a part.
                let share = earlier[source].consumers.len() as f64;
                let via = |from: &Version| {
                    from.cost / share + crossing(from.target, version.target, transfer)
                };
                version.cost +=
                    earlier[source].versions.iter().map(via).fold(f64::INFINITY, f64::min);
            }
        }
    }
    let mut chosen: HashMap<usize, Target> = HashMap::default();
    for (index, call) in calls.iter().enumerate().rev() {
        let total = |version: &Version| {
            let onward = call
                .consumers
                .iter()
                .map(|(to, transfer)| crossing(version.target, chosen[to], *transfer));
            version.cost + onward.sum::<f64>()
        };
        let best = *call
            .versions
            .iter()
            .min_by(|a, b| total(a).total_cmp(&total(b)))
            .expect("the callee is one");
        chosen.insert(index, best.target);
        cx.set_attr(call.op, sym!("callee"), best.function.symbol());
        best.target.attach(cx, call.op);
    }
    Ok(())
}

fn crossing(from: Target, to: Target, transfer: f64) -> f64 {
    if from.device == to.device { 0.0 } else { transfer }
}

fn calls(module: Op) -> Result<Vec<Call>> {
    let mut interfaces: HashMap<&str, Vec<Version>> = HashMap::default();
    for function in Function::all_in(module) {
        let Some(interface) = function.str_attr(interface_attr()) else { continue };
        let (Some(target), Some(cost)) = (Target::of(*function), function.float_attr(cost_attr()))
        else {
            return Err(
                function.error("needs 'tac.device' and 'tac.cost'; run -tfl-compute-cost first")
            );
        };
        interfaces.entry(interface).or_default().push(Version { function, target, cost });
    }
    let (mut calls, mut numbers) = (Vec::<Call>::new(), HashMap::default());
    for op in module.walk().filter(|op| op.is(func::Call)) {
        let Some(callee) = op.callee().and_then(Function::new) else { continue };
        let Some(all) = callee.str_attr(interface_attr()).and_then(|name| interfaces.get(name))
        else {
            continue;
        };
        let fits = |v: &&Version| {
            v.function.inputs() == callee.inputs() && v.function.outputs() == callee.outputs()
        };
        let mut versions: Vec<Version> = all.iter().filter(fits).copied().collect();
        // A tie goes to the first.
        versions.sort_by_key(|version| version.function != callee);

        let mut sources: Vec<(usize, f64)> = op
            .operands()
            .filter_map(|value| Some((*numbers.get(&value.def()?)?, cost::of_transfer(value))))
            .collect();
        sources.sort_by_key(|&(source, _)| source);
        let sum =
            |same: &[(usize, f64)]| (same[0].0, same.iter().map(|(_, transfer)| transfer).sum());
        let sources: Vec<(usize, f64)> = sources.chunk_by(|a, b| a.0 == b.0).map(sum).collect();
        let number = calls.len();
        sources
            .iter()
            .for_each(|&(source, transfer)| calls[source].consumers.push((number, transfer)));
        numbers.insert(op, number);
        calls.push(Call { op, versions, sources, consumers: Vec::new() });
    }
    Ok(calls)
}
