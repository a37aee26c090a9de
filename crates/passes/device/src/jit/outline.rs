//! Moves the ops that share an `_XlaCluster` to a function that TensorFlow must compile.
//!
//! ```mlir
//! %a = "tf.MatMul"(%x, %w) {_XlaCluster = "cluster_0"}
//! %b = "tf.Relu"(%a) {_XlaCluster = "cluster_0"}
//! ```
//! becomes `%b = "tf.PartitionedCall"(%x, %w) <{f = @cluster_0}> {_XlaMustCompile = true}`.
//! The islands of a graph become a graph in the function, with the control edges among them.

use tfmill_analysis::SideEffects;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::device::attrs::{self, parsed_device};
use tfmill_dialect_tensorflow::device::regions::enclose;
use tfmill_dialect_tensorflow::tf::calls::configured;
use tfmill_dialect_tensorflow::tf::device_name::DeviceName;
use tfmill_dialect_tensorflow::{device, executor, tf};
use tfmill_ir::{
    Block, Editor, HashMap, HashSet, Name, NewOp, Op, Point, Result, Value, Visibility, sym,
};
use tfmill_rewrite::outlining::FunctionNames;
use tfmill_rewrite::{Pass, PassContext};

use super::cluster_attr;
use super::compilable::handles;
use super::nodes::{Nodes, blocks, is_graph, outputs, payload, side_effects};
use crate::order;
use crate::placement::outlining::outline;

pub const PASS: Pass = Pass::on_module(
    "mill-outline-xla-clusters",
    "Turns each XLA cluster into a call of a function that must be compiled.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let effects = side_effects(cx, module);
    let mut names = FunctionNames::default();
    let blocks: Vec<Block> = Function::all_in(module).flat_map(|f| blocks(*f)).collect();
    for block in
        blocks.into_iter().filter(|block| block.ops().any(|node| cluster_of(node).is_some()))
    {
        for (name, members) in gather(cx, block, &effects)? {
            let name = names.unique(module, name);
            outline_cluster(cx, &members, module, name)?;
        }
    }
    Ok(())
}

fn cluster_of(node: Op) -> Option<&'static str> {
    payload(node).str_attr(cluster_attr())
}

/// Reorders `block` so that the nodes of each cluster are together, and gives them.
fn gather(
    ed: &mut Editor,
    block: Block,
    effects: &SideEffects,
) -> Result<Vec<(&'static str, Vec<Op>)>> {
    let nodes = Nodes::new(block, effects);
    let count = nodes.ops.len();
    // A cluster takes the place of its last node.
    let last: HashMap<&str, usize> =
        (0..count).filter_map(|n| Some((cluster_of(nodes.ops[n])?, n))).collect();
    let places: Vec<usize> =
        (0..count).map(|n| cluster_of(nodes.ops[n]).map_or(n, |name| last[name])).collect();
    let mut members = vec![Vec::new(); count];
    places.iter().zip(&nodes.ops).for_each(|(&place, &node)| members[place].push(node));

    let edges = nodes.edges().map(|(source, user)| (places[source], places[user]));
    let Some(order) = order::topological(count, edges.filter(|(source, user)| source != user))
    else {
        let parent = block.parent().unwrap_or(nodes.ops[0]);
        return Err(parent.error("has a cycle through an `_XlaCluster` and ops outside it"));
    };
    order::arrange(ed, block, order.iter().flat_map(|&place| members[place].iter().copied()));
    let cluster = |place: usize| {
        let members = std::mem::take(&mut members[place]);
        Some((cluster_of(*members.first()?)?, members))
    };
    Ok(order.into_iter().filter_map(cluster).collect())
}

fn outline_cluster(ed: &mut Editor, members: &[Op], module: Op, name: Name) -> Result {
    let last = members[members.len() - 1];
    let is_stateful = members.iter().any(|&node| is_stateful(node));
    let kind = if is_stateful { tf::StatefulPartitionedCall } else { tf::PartitionedCall };
    let call = configured(kind.at(payload(last).loc()))
        .attr(sym!("f"), tfmill_ir::Attr::symbol(name))
        .attr(sym!("_XlaMustCompile"), true)
        .attr(attrs::device(), common_device(members)?.to_string().as_str());
    members.iter().for_each(|&node| _ = ed.remove_attr(payload(node), cluster_attr()));
    let function = if last.block().is_some_and(is_graph) {
        outline_islands(ed, members, call, module, name)
    } else {
        let holder = enclose(ed.before(last), device::Cluster.at(last.loc()), members);
        let (function, captures) = outline(ed, holder, module, name);
        call.operands(captures).replace(ed, holder);
        function
    };
    ed.set_visibility(*function, Visibility::Private);
    ed.set_attr(*function, sym!("tf._XlaMustCompile"), true);
    ed.set_attr(*function, sym!("tf._noinline"), true);
    if is_stateful {
        ed.set_attr(*function, sym!("tf.signature.is_stateful"), tfmill_ir::Attr::unit());
    }
    Ok(())
}

fn is_stateful(node: Op) -> bool {
    let op = payload(node);
    handles(op).next().is_some() || !op.is(tf::NoOp) && !op.has_no_effects()
}

fn common_device(members: &[Op]) -> Result<DeviceName<'static>> {
    members.iter().map(|&node| payload(node)).try_fold(DeviceName::default(), |common, op| {
        let own = parsed_device(op)?;
        tfmill_ir::ensure!(
            op,
            common.or(own) == own.or(common),
            "is not on its cluster's device, '{common}'"
        );
        Ok(common.or(own))
    })
}

fn outline_islands(
    ed: &mut Editor,
    members: &[Op],
    call: NewOp,
    module: Op,
    name: Name,
) -> Function {
    let (loc, inside) = (call.loc, members.iter().copied().collect::<HashSet<Op>>());
    let is_inside = |op: Op| op.ancestors().take(2).any(|op| inside.contains(&op));
    let all_outputs = members.iter().flat_map(|&island| outputs(island));
    let escaping: Vec<Value> = all_outputs.filter(|value| !value.users().all(is_inside)).collect();
    let types = || escaping.iter().map(|value| value.ty());
    let mut seen = HashSet::default();
    let is_incoming = |control: &Value| !control.def().is_some_and(is_inside);
    let controls = members.iter().flat_map(|island| island.operands());
    let controls = controls.filter(|control| is_incoming(control) && seen.insert(*control));
    let island = executor::new_island(ed.before(members[0]), loc, controls, types());

    for (&old, new) in escaping.iter().zip(island.results()) {
        ed.replace_uses_if(old, new, |operand| !is_inside(operand.user()));
    }
    let graph =
        executor::Graph.at(loc).results(types()).empty_regions(1).create(ed.at_end(island.body()));
    let body = ed.add_block(graph.region(0), []);
    for &member in members {
        let (own, outer) = (executor::control_result(member), executor::control_result(island));
        ed.replace_uses_if(own, outer, |operand| !is_inside(operand.user()));
        ed.retain_operands(member, |_, control| !is_incoming(&control));
        ed.move_op(member, Point::End(body));
    }
    let effects = members.iter().filter(|&&node| is_stateful(node));
    let effects = effects.map(|&node| executor::control_result(node));
    executor::Fetch
        .at(loc)
        .operands(escaping.iter().copied())
        .operands(effects)
        .create(ed.at_end(body));
    executor::Yield.at(loc).operands(graph.results()).create(ed.at_end(island.body()));

    let (function, captures) = outline(ed, island, module, name);
    let body = island.region(0).entry().unwrap_or_else(|| ed.add_block(island.region(0), []));
    let call = call.operands(captures).results(types()).create(ed.at_end(body));
    executor::Yield.at(loc).operands(call.results()).create(ed);
    function
}
