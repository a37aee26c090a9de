//! Lets the iterations of a loop overlap, by turning its body's control outputs into data.
//!
//! Ops that share resources get a chain: a number that passes through the loop, and that they wait
//! for and then release. An iteration then waits only for the chains that it needs.

use tfmill_analysis::{ResourceAliases, ResourceId, callees_first};
use tfmill_ir::Target;

use crate::prelude::*;
use crate::support::ops::{end_of, int_constant};

pub const PASS: Pass = Pass::on_module(
    "tf-executor-convert-control-to-data-outputs",
    "Replaces the control outputs of loop bodies with data.",
    run,
)
.options(&[PassOption::new(
    "composite-tpuexecute-side-effects",
    "false",
    "Give the programs on each device their own chain for packed variables.",
)]);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Resource {
    Handle(ResourceId),
    /// One device's part of the packed variables.
    Device(&'static str),
    /// State that has no handle.
    Global(Name),
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let by_device = cx.option("composite-tpuexecute-side-effects")?;
    let (aliases, users) = (cx.analysis::<ResourceAliases>(module), module.symbol_users());
    let mut plans = Vec::new();
    for body in callees_first(module) {
        let loops = users.get(&body.name()).cloned().unwrap_or_default();
        let Some(condition) = loops.first().and_then(|&op| Function::named_by(op, sym!("cond")))
        else {
            continue;
        };
        let fits = |&op: &Op| {
            op.is(tf::While)
                && op.parent().and_then(executor::wrapped_op) == Some(op)
                && Function::named_by(op, sym!("body")) == Some(body)
                && Function::named_by(op, sym!("cond")) == Some(condition)
        };
        let graph = body.entry().and_then(holders::only_op).filter(|op| op.is(executor::Graph));
        let is_closed = loops.iter().all(fits)
            && condition.entry().is_some()
            && users[&condition.name()].iter().all(fits);
        if let Some(graph) = graph.filter(|&graph| {
            is_closed && !executor::control_operands(end_of(graph.body())).is_empty()
        }) {
            let is_packed = |handle: Value| {
                by_device
                    && types::is_resource(handle.ty())
                    && loops.iter().all(|&op| is_composite(op, handle))
            };
            plans.extend(
                find_chains(graph, &aliases, &is_packed)
                    .map(|chains| (body, condition, graph, loops.clone(), chains)),
            );
        }
    }
    // Callers go first, while the islands of their inner loops are still those that were planned for.
    for (body, condition, graph, loops, chains) in plans.into_iter().rev() {
        thread(cx, body, graph, &chains);
        for _ in &chains {
            condition.add_argument(cx, chain_type());
        }
        loops
            .into_iter()
            .filter(|_| !chains.is_empty())
            .for_each(|op| start_chains(cx, op, chains.len()));
    }
    Ok(())
}

fn chain_type() -> Type {
    Type::tensor(&[], Type::i32())
}

/// Whether `handle`, in the body of `the_loop`, is a packed variable of the function around that.
fn is_composite(the_loop: Op, handle: Value) -> bool {
    let outer = handle
        .argument_of()
        .and_then(|_| the_loop.operands().get(handle.index()))
        .filter(|outer| outer.argument_of().is_some());
    outer.zip(Function::around(the_loop)).is_some_and(|(outer, caller)| {
        caller.arg_attr(outer.index(), sym!("tf._composite_device")).is_some()
    })
}

/// What `op` touches that outlives an iteration. `None` if that is not known.
fn resources(
    op: Op,
    aliases: &ResourceAliases,
    is_packed: &dyn Fn(Value) -> bool,
) -> Option<Vec<Resource>> {
    if op.is(tf::NoOp)
        || op.has_no_effects()
        || op.has(Traits::TERMINATOR)
        || op.flag(sym!("is_stateless"))
    {
        return Some(Vec::new());
    }
    let is_fresh = |handle: Value| {
        handle
            .def()
            .and_then(executor::wrapped_op)
            .is_some_and(|maker| matches!(maker.kind(), tf::StackV2 | tf::TensorArrayV3))
    };
    let handles: Vec<Value> =
        op.operands().filter(|&value| types::is_resource(value.ty()) && !is_fresh(value)).collect();
    if let Some(device) = device_of(op)
        .filter(|_| !handles.is_empty() && handles.iter().all(|&handle| is_packed(handle)))
    {
        return Some(vec![Resource::Device(device)]);
    }
    let mut found = Vec::new();
    for &handle in &handles {
        found.extend(aliases.resources(handle)?.iter().map(|&id| Resource::Handle(id)));
    }
    match op.effects() {
        Some(effects) => found.extend(effects.iter().filter_map(|effect| match effect.target {
            Target::Resource(class) if class != sym!("TPUExecute") || handles.is_empty() => {
                Some(Resource::Global(class))
            }
            _ => None,
        })),
        None if handles.is_empty() || !op.is(tf::While) => return None,
        None => {}
    }
    Some(found)
}

/// The islands of each chain, in order.
fn find_chains(
    graph: Op,
    aliases: &ResourceAliases,
    is_packed: &dyn Fn(Value) -> bool,
) -> Option<Vec<Vec<Op>>> {
    // Each resource points to an earlier one in its chain, or to itself.
    let (mut numbers, mut links, mut members) = (HashMap::default(), Vec::new(), Vec::new());
    let first = |links: &[usize], mut number: usize| {
        while links[number] != number {
            number = links[number];
        }
        number
    };
    for island in graph.body().body_ops() {
        let mut own = Vec::new();
        for resource in resources(executor::wrapped_op(island)?, aliases, is_packed)? {
            let number = *numbers.entry(resource).or_insert_with(|| {
                links.push(links.len());
                links.len() - 1
            });
            own.push(first(&links, number));
        }
        if let Some(&least) = own.iter().min() {
            own.into_iter().for_each(|number| links[number] = least);
            members.push((island, least));
        }
    }
    let mut chains = vec![Vec::new(); links.len()];
    let devices: Vec<usize> = numbers
        .iter()
        .filter(|(resource, _)| matches!(resource, Resource::Device(_)))
        .map(|(_, &number)| number)
        .collect();
    for (island, number) in members {
        chains[first(&links, number)].push(island);
        // Any other op on a packed variable may touch the part of any device.
        if !devices.contains(&number) && island.walk().flat_map(Op::operands).any(is_packed) {
            devices.iter().for_each(|&device| chains[device].push(island));
        }
    }
    chains.retain(|chain| !chain.is_empty());
    Some(chains)
}

/// The nodes that those of `start` wait for, however indirectly, by way of the operands that `edges` gives.
fn upstream(
    start: impl IntoIterator<Item = Op>,
    edges: fn(Op) -> tfmill_ir::Values,
) -> HashSet<Op> {
    let (mut pending, mut found): (Vec<Op>, _) = (start.into_iter().collect(), HashSet::default());
    while let Some(node) = pending.pop() {
        pending.extend(edges(node).filter_map(Value::def).filter(|&source| found.insert(source)));
    }
    found
}

fn thread(ed: &mut Editor, body: Function, graph: Op, chains: &[Vec<Op>]) {
    let (fetch, start) = (end_of(graph.body()), Point::start(graph.body()));
    let awaited = upstream([fetch], Op::operands);
    let relay = |ed: &mut Editor, point: Point, value: Value, controls: Vec<Value>| {
        let copy =
            tf::Identity.at(graph.loc()).operand(value).result(value.ty()).create(ed.at(point));
        executor::wrap(ed.at(point), copy, controls)
    };
    let mut barriers: Vec<Op> = executor::control_operands(fetch).filter_map(Value::def).collect();
    ed.retain_operands(fetch, |_, value| !executor::is_control(value));
    for chain in chains {
        let token = body.add_argument(ed, chain_type());
        let source = executor::control_result(relay(ed, start, token, Vec::new()));
        chain.iter().for_each(|&island| ed.append_operands(island, [source]));
        let live: Vec<Op> =
            chain.iter().copied().filter(|island| awaited.contains(island)).collect();
        let covered = upstream(live.iter().copied(), executor::control_operands);
        let last = live
            .into_iter()
            .filter(|island| !covered.contains(island))
            .map(executor::control_result);
        let sink = relay(ed, Point::Before(fetch), token, last.collect());
        ed.append_operands(fetch, [sink.result(0)]);
    }
    while let Some(island) = barriers.pop() {
        if !island.is_erased()
            && island.is_unused()
            && executor::wrapped_op(island).is_some_and(|op| op.is(tf::NoOp))
        {
            barriers.extend(island.operands().filter_map(Value::def));
            ed.erase(island);
        }
    }
    let new = ed.rebuild(graph, &[], &fetch.operands().type_vec());
    ed.set_operands(end_of(body.body()), new.results());
    ed.erase(graph);
    body.sync_signature(ed);
}

fn start_chains(ed: &mut Editor, the_loop: Op, count: usize) {
    let Some(island) = the_loop.parent() else { return };
    let Some(one) = int_constant(ed.before(island), the_loop.loc(), Type::i32(), &[], &[1]).def()
    else {
        return;
    };
    let token = executor::wrap(ed.before(island), one, []).result(0);
    let new = tf::While
        .at(the_loop.loc())
        .attrs(the_loop.attrs())
        .operands(the_loop.operands())
        .operands(vec![token; count])
        .results(the_loop.results().types())
        .results(vec![chain_type(); count])
        .create(ed.before(island));
    let new = executor::wrap(ed.before(island), new, island.operands());
    let results =
        new.results().take(the_loop.result_count()).chain([executor::control_result(new)]);
    ed.replace_op(island, results.collect::<Vec<_>>());
}
