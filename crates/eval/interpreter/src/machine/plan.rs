//! The ops that a block runs, in order, and when each value can be freed.
//!
//! A `tf_executor.graph` without TensorFlow 1 control flow is opened up: its islands are already
//! in an order that runs, so the plan lists the ops of those that the results need.

use std::cell::RefCell;
use std::rc::Rc;

use smallvec::SmallVec;
use tfmill_dialect_tensorflow::executor;
use tfmill_ir::{Block, HashMap, HashSet, Op, Value};

type ValueList = SmallVec<[Value; 3]>;

pub struct Step {
    pub op: Op,
    pub operands: ValueList,
    /// The block's values that no later step needs.
    pub last_uses: ValueList,
    pub unused: ValueList,
}

pub struct Plan {
    pub steps: Vec<Step>,
    pub terminator: Option<Step>,
}

#[derive(Default)]
pub struct Plans {
    plans: RefCell<HashMap<Block, Rc<Plan>>>,
    /// What the results of opened graphs and islands stand for.
    aliases: RefCell<HashMap<Value, Value>>,
}

impl Plans {
    pub fn of(&self, block: Block) -> Rc<Plan> {
        self.plans.borrow_mut().entry(block).or_insert_with(|| Rc::new(self.make(block))).clone()
    }

    /// The value under which `value` is stored.
    pub fn resolve(&self, value: Value) -> Value {
        self.aliases.borrow().get(&value).copied().unwrap_or(value)
    }

    fn make(&self, block: Block) -> Plan {
        let mut ops = Vec::new();
        block.body_ops().for_each(|op| self.open(op, &mut ops));
        ops.extend(block.terminator());

        // Another block of the region may use this one's values.
        let is_alone = block.region().and_then(|region| region.only_block()).is_some();
        let own = block.arguments().chain(ops.iter().flat_map(|op| op.results()));
        let mut unseen: HashSet<Value> = own.filter(|_| is_alone).collect();
        let step = |op: Op| {
            let unused = op.results().filter(|result| unseen.remove(result)).collect();
            let needed = op.walk().flat_map(Op::operands).map(|value| self.resolve(value));
            let last_uses = needed.filter(|value| unseen.remove(value)).collect();
            let operands = op.operands().filter(|&value| !executor::is_control(value));
            let operands = operands.map(|value| self.resolve(value)).collect();
            Step { op, operands, last_uses, unused }
        };
        let mut steps: Vec<Step> = ops.into_iter().rev().map(step).collect();
        steps.reverse();
        Plan { terminator: block.terminator().and_then(|_| steps.pop()), steps }
    }

    fn open(&self, op: Op, ops: &mut Vec<Op>) {
        let is_island = |node: Op| node.is(executor::Island);
        let inner: Vec<Op> = match op.kind() {
            executor::Island => op.body().body_ops().collect(),
            executor::Graph if op.body().body_ops().all(is_island) => needed_nodes(op),
            _ => return ops.push(op),
        };
        inner.into_iter().for_each(|op| self.open(op, ops));
        for (result, given) in op.results().zip(op.body().last().into_iter().flat_map(Op::operands))
        {
            let source = self.resolve(given);
            self.aliases.borrow_mut().insert(result, source);
        }
    }
}

/// The nodes of a graph that lead to its fetch, in order.
pub fn needed_nodes(graph: Op) -> Vec<Op> {
    let mut pending = Vec::from_iter(graph.body().last());
    let mut needed = HashSet::default();
    while let Some(node) = pending.pop() {
        let sources = node.walk().flat_map(Op::operands).filter_map(Value::def);
        let sinks = node.users().filter(|user| {
            node.is(executor::NextIterationSource) && user.is(executor::NextIterationSink)
        });
        let nodes = sources.chain(sinks).filter(|source| source.parent() == Some(graph));
        pending.extend(nodes.filter(|&source| needed.insert(source)));
    }
    graph.body().body_ops().filter(|node| needed.contains(node)).collect()
}
