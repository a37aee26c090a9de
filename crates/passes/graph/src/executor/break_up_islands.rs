//! `tf-executor-break-up-islands`: gives each op an island of its own, as export needs. The order
//! that an island implied becomes control edges.
//!
//! ```mlir
//! %r, %c = tf_executor.island {
//!   "tf.AssignVariableOp"(%v, %x)
//!   %y = "tf.ReadVariableOp"(%v)
//!   tf_executor.yield %y
//! }
//! ```
//! becomes
//! ```mlir
//! %c0 = tf_executor.island wraps "tf.AssignVariableOp"(%v, %x)
//! %r, %c = tf_executor.island(%c0) wraps "tf.ReadVariableOp"(%v)
//! ```

use tfmill_analysis::SideEffects;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::executor::{self, control_result};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, HashMap, HashSet, Loc, Op, Result, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-executor-break-up-islands",
    "Gives each op its own island, with control edges for the order of effects.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let effects = cx.analysis::<SideEffects>(module);
    for function in Function::all_in(module) {
        let Some(graph) = only_graph(function)? else { continue };
        let mut added = AddedControls::default();
        // Users are broken up first, so that a control edge goes only to the op that needs it.
        for island in graph.body().ops_reversed().filter(|op| op.is(executor::Island)) {
            if island.body().body_ops().next().is_none() {
                fill_empty(cx, island);
            } else if executor::wrapped_op(island).is_none() {
                break_up(cx, island, &effects, &mut added);
            }
        }
        for op in graph.body().ops() {
            let Some(controls) = added.remove(&op) else { continue };
            let mut known: HashSet<Op> = op.operands().filter_map(Value::def).collect();
            let is_new = |control: &Value| control.def().is_some_and(|def| known.insert(def));
            cx.append_operands(op, controls.into_iter().rev().filter(is_new));
        }
        fetch_stateful_control_flow(cx, graph);
    }
    Ok(())
}

/// The graph that is the whole body of `function`. `None` for a declaration.
pub(super) fn only_graph(function: Function) -> Result<Option<Op>> {
    let Some(body) = function.entry() else { return Ok(None) };
    let is_alone = |op: &Op| op.next() == body.last() && body.next().is_none();
    match body.first().filter(|op| op.is(executor::Graph) && is_alone(op)) {
        None => Err(function.bare_error("expected function to contain only a graph_op")),
        graph => Ok(graph),
    }
}

/// Once inlined, such an op can give its results before its effects are done.
fn is_stateful_control_flow(op: Op) -> bool {
    matches!(op.kind(), tf::If | tf::Case | tf::While) && !op.flag(sym!("is_stateless"))
}

fn fetch_stateful_control_flow(ed: &mut Editor, graph: Op) {
    let fetch = executor::terminator(graph);
    let fetched: HashSet<Value> = fetch.operands().collect();
    let is_wanted = |&node: &Op| executor::wrapped_op(node).is_some_and(is_stateful_control_flow);
    let controls = graph.body().ops().filter(is_wanted).map(control_result);
    ed.append_operands(fetch, controls.filter(|control| !fetched.contains(control)));
}

/// The control operands that each op of a graph is still to get.
type AddedControls = HashMap<Op, Vec<Value>>;

pub(super) fn fill_empty(ed: &mut Editor, island: Op) {
    let end = executor::terminator(island);
    let kind = match end.operand_count() {
        0 => tf::NoOp,
        1 => tf::Identity,
        _ => tf::IdentityN,
    };
    let filler = kind.at(island.loc()).operands(end.operands()).results(end.operands().types());
    let filler = filler.create(ed.before(end));
    ed.set_operands(end, filler.results());
}

fn break_up(ed: &mut Editor, island: Op, effects: &SideEffects, added: &mut AddedControls) {
    let (body, graph) = (island.body(), island.block().expect("an island is in a graph"));
    let end = executor::terminator(island);
    let ops: Vec<Op> = body.body_ops().collect();
    let order = Order::of(&ops, effects);

    // Values that only pass through still had to be ready before the island started.
    let passed = end.operands().filter_map(|value| value.def_of(executor::Island));
    let mut entry: Vec<Value> = island.operands().chain(passed.map(control_result)).collect();
    let mut seen = HashSet::default();
    entry.retain(|&control| seen.insert(control));
    let entry = (!entry.is_empty()).then(|| join(ed.before(island), island.loc(), &entry));

    let mut controls: HashMap<Op, Value> = HashMap::default();
    for &op in &ops {
        let after = effects.predecessors(op).iter().map(|earlier| controls[earlier]);
        let inputs: Vec<Value> =
            after.chain(entry.filter(|_| !order.followers.contains(&op))).collect();
        controls.insert(op, control_result(wrap(ed.before(island), op, &inputs)));
    }
    let last = ops.iter().filter(|op| !order.followed.contains(op)).map(|op| controls[op]);
    let exit = join(ed.before(island), island.loc(), &last.collect::<Vec<_>>());

    for (result, value) in island.results().zip(end.operands()) {
        for user in result.users().filter_map(|user| graph.ancestor_of(user)) {
            added.entry(user).or_default().push(exit);
        }
        ed.replace_all_uses(result, value);
    }
    ed.replace_all_uses(control_result(island), exit);
    ed.erase(island);
}

/// How the ops of one island depend on each other.
#[derive(Default)]
struct Order {
    /// Ops that wait for another, through an effect or a value.
    followers: HashSet<Op>,
    /// Ops that another waits for.
    followed: HashSet<Op>,
}

impl Order {
    fn of(ops: &[Op], effects: &SideEffects) -> Self {
        let mut order = Self::default();
        for &op in ops {
            let used = op.operands().filter_map(Value::def);
            for earlier in used.filter(|def| def.block() == op.block()) {
                order.followers.insert(op);
                order.followed.extend((!is_stateful_control_flow(earlier)).then_some(earlier));
            }
            for &earlier in effects.predecessors(op) {
                order.followers.insert(op);
                order.followed.insert(earlier);
            }
        }
        order
    }
}

/// Moves `op` into a new island, whose results take over its uses.
pub(super) fn wrap(ed: &mut Editor, op: Op, controls: &[Value]) -> Op {
    let island = executor::wrap(ed, op, controls.iter().copied());
    let end = executor::terminator(island);
    for (old, new) in op.results().zip(island.results()) {
        ed.replace_uses_if(old, new, |operand| operand.user() != end);
    }
    island
}

/// One control value that waits for all of `controls`.
fn join(ed: &mut Editor, loc: Loc, controls: &[Value]) -> Value {
    if let [only] = controls {
        return *only;
    }
    let no_op = tf::NoOp.at(loc).create(ed);
    control_result(wrap(ed, no_op, controls))
}
