//! Merges the islands of each TPU computation into one, along with the ops that mark its
//! replicated and partitioned inputs and outputs.
//!
//! ```mlir
//! %a, %c0 = tf_executor.island wraps "tf.TPUReplicatedInput"(%x)
//! %b, %c1 = tf_executor.island wraps "tf.Neg"(%a) {_replication_info = "c", ..}
//! ```
//! becomes one island with both ops.

use tfmill_analysis::{reachable, referenced};
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::device::attrs::{compile_device_type, replication_info};
use tfmill_dialect_tensorflow::device::regions::{returned, used_values};
use tfmill_dialect_tensorflow::{executor, tf};
use tfmill_ir::{Block, Editor, HashMap, HashSet, Op, Point, Result, SmallVec, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

use crate::order;

pub const PASS: Pass = Pass::on_module(
    "tf-executor-tpu-v1-island-coarsening",
    "Merges the islands of each TPU computation.",
    run,
);

/// A computation's name. The one that is not replicated has an empty name.
type Computation = &'static str;

/// The computations that have ops in each function.
type Contents = HashMap<Function, SmallVec<[Computation; 1]>>;

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let calls = module.walk().filter(|op| op.is(tf::TPUPartitionedCall));
    for function in reachable(calls.flat_map(referenced)) {
        cx.set_attr(*function, super::skip_outlining(), true);
    }
    let mut contents = Contents::default();
    for function in Function::all_in(module) {
        let mut seen = HashSet::default();
        let names = function.walk().filter_map(computation_of).filter(|&name| seen.insert(name));
        contents.insert(function, names.collect());
    }
    for function in Function::all_in(module).filter(|f| !f.has_attr(super::skip_outlining())) {
        for graph in function.walk_post_order().filter(|op| op.is(executor::Graph)) {
            coarsen(cx, graph, &contents)?;
        }
    }
    Ok(())
}

fn computation_of(op: Op) -> Option<Computation> {
    if op.str_attr(compile_device_type()) == Some("TPU") {
        return Some(op.str_attr(replication_info()).unwrap_or_default());
    }
    op.str_attr(sym!("_tpu_compilation_status"))
}

fn coarsen(ed: &mut Editor, graph: Op, contents: &Contents) -> Result {
    let mut owners = own_islands(graph, contents);
    claim_markers(graph, &mut owners)?;
    for island in graph.body().body_ops() {
        bypass_inner_identity(ed, island, &owners);
    }
    let (mut groups, mut positions) = (Vec::<Vec<Op>>::new(), HashMap::default());
    for island in graph.body().body_ops() {
        if let Some(&owner) = owners.get(&island) {
            let position = *positions.entry(owner).or_insert(groups.len());
            groups.resize_with(groups.len().max(position + 1), Vec::new);
            groups[position].push(island);
        }
    }
    groups.iter().filter(|islands| islands.len() > 1).for_each(|islands| merge(ed, islands));
    sort(ed, graph.body()).ok_or_else(|| {
        graph.bare_error(
            "Merging island failed: the TPU cluster likely contains a cycle with non-TPU \
             operations or has unsupported ops",
        )
    })
}

fn sort(ed: &mut Editor, block: Block) -> Option<()> {
    let nodes: Vec<Op> = block.body_ops().collect();
    let numbers: &HashMap<Op, usize> = &nodes.iter().copied().zip(0..).collect();
    let edges = nodes.iter().enumerate().flat_map(|(user, &node)| {
        used_values(node).filter_map(move |value| Some((*numbers.get(&value.def()?)?, user)))
    });
    let order = order::topological(nodes.len(), edges)?;
    order::arrange(ed, block, order.into_iter().map(|node| nodes[node]));
    Some(())
}

/// An op without attributes belongs to a computation of this graph that its functions are part of.
fn own_islands(graph: Op, contents: &Contents) -> HashMap<Op, Computation> {
    let wrapped =
        || graph.body().ops().filter_map(|node| Some((node, executor::wrapped_op(node)?)));
    let present: HashSet<Computation> =
        wrapped().filter_map(|(_, op)| computation_of(op)).collect();
    let through_callees = |op: Op| {
        let mut names = referenced(op).into_iter().filter_map(|f| contents.get(&f)).flatten();
        names.find(|name| present.contains(*name)).copied()
    };
    let owner = |op: Op| match op.kind() {
        tf::TPUPartitionedCall => computation_of(op),
        _ => computation_of(op).or_else(|| through_callees(op)),
    };
    wrapped().filter_map(|(island, op)| Some((island, owner(op)?))).collect()
}

fn wraps(island: Op, wanted: impl Fn(Op) -> bool) -> bool {
    executor::wrapped_op(island).is_some_and(wanted)
}

fn producers(island: Op) -> impl Iterator<Item = Op> {
    let data = used_values(island).filter(|&value| !executor::is_control(value));
    data.filter_map(Value::def).filter(|def| def.is(executor::Island))
}

fn consumers(island: Op) -> impl Iterator<Item = Op> {
    let users = executor::data_results(island).flat_map(Value::users);
    users.filter_map(move |user| island.block()?.ancestor_of(user))
}

/// Extends each computation over the chains of markers around it. One identity may lie in between.
fn claim_markers(graph: Op, owners: &mut HashMap<Op, Computation>) -> Result {
    let is_identity = |island: Op| wraps(island, |op| op.is(tf::Identity));
    let is_input = |op: Op| {
        matches!(
            op.kind(),
            tf::TPUReplicatedInput | tf::TPUPartitionedInput | tf::TPUPartitionedInputV2
        )
    };
    let is_output = |op: Op| {
        matches!(
            op.kind(),
            tf::TPUReplicatedOutput | tf::TPUPartitionedOutput | tf::TPUPartitionedOutputV2
        )
    };
    let mut pending: Vec<Op> = graph.body().ops().filter(|op| owners.contains_key(op)).collect();
    let members: HashSet<Op> = pending.iter().copied().collect();
    while let Some(island) = pending.pop() {
        let owner = owners[&island];
        let identities =
            consumers(island).filter(|&next| is_identity(next) && !members.contains(&next));
        let outputs = consumers(island).chain(identities.flat_map(consumers));
        let inputs = producers(island).filter(|&node| wraps(node, is_input));
        for marker in inputs.chain(outputs.filter(|&node| wraps(node, is_output))) {
            match *owners.entry(marker).or_insert_with(|| {
                pending.push(marker);
                owner
            }) {
                other if other == owner || members.contains(&marker) => {}
                _ => {
                    return Err(graph.bare_error(
                        "Collect special Tpu ops failed: Graph contains op with inconsistent cluster info",
                    ));
                }
            }
        }
    }
    Ok(())
}

/// An unowned identity between two parts of one computation would close a cycle.
fn bypass_inner_identity(
    ed: &mut Editor,
    island: Op,
    owners: &HashMap<Op, Computation>,
) -> Option<()> {
    let identity = executor::wrapped_op(island).filter(|op| op.is(tf::Identity))?;
    let source = identity.operand(0);
    let owner = owners.get(&source.def()?)?;
    let is_inner = !owners.contains_key(&island)
        && island.operand_count() == 0
        && !island.result(0).is_unused()
        && consumers(island).all(|user| owners.get(&user) == Some(owner));
    is_inner.then(|| {
        ed.replace_op(island, [source, executor::control_result(source.def().unwrap_or(island))])
    })
}

fn merge(ed: &mut Editor, islands: &[Op]) {
    let members: HashSet<Op> = islands.iter().copied().collect();
    let is_inside = |op: Op| op.ancestors().any(|ancestor| members.contains(&ancestor));
    let mut escaping = Vec::new();
    for &island in islands {
        for (result, inner) in island.results().zip(returned(island.body())) {
            ed.replace_uses_if(result, inner, |operand| is_inside(operand.user()));
            escaping.extend((!result.is_unused()).then_some((result, inner)));
        }
    }
    let mut seen = HashSet::default();
    let controls = (islands.iter().flat_map(|island| island.operands()))
        .filter(|&control| !control.def().is_some_and(is_inside) && seen.insert(control));
    let types = escaping.iter().map(|(result, _)| result.ty());
    let merged = executor::new_island(ed.before(islands[0]), islands[0].loc(), controls, types);
    for op in islands.iter().flat_map(|island| island.body().body_ops()) {
        ed.move_op(op, Point::End(merged.body()));
    }
    let yielded = escaping.iter().map(|&(_, inner)| inner);
    executor::Yield.at(merged.loc()).operands(yielded).create(ed.at_end(merged.body()));
    for (&(old, _), new) in escaping.iter().zip(merged.results()) {
        ed.replace_all_uses(old, new);
    }
    for &island in islands {
        ed.replace_all_uses(executor::control_result(island), executor::control_result(merged));
        ed.erase(island);
    }
}
