//! A block as a graph of dependencies. It is the body of a `tf_executor.graph`, whose edges are
//! explicit, or a plain block, where side effects add to them.

use std::rc::Rc;

use tfmill_analysis::SideEffects;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::device::regions::used_values;
use tfmill_dialect_tensorflow::executor;
use tfmill_ir::{Block, HashMap, Op, SmallVec, Values};
use tfmill_rewrite::PassContext;

pub struct Nodes {
    /// In the block's order, so a node's sources have lower numbers.
    pub ops: Vec<Op>,
    /// The [`payload`] of each.
    pub payloads: Vec<Op>,
    pub sources: Vec<SmallVec<[usize; 3]>>,
}

impl Nodes {
    pub fn new(block: Block, effects: &SideEffects) -> Self {
        let ops: Vec<Op> = block.body_ops().collect();
        let numbers: HashMap<Op, usize> = ops.iter().copied().zip(0..).collect();
        let sources_of = |&op: &Op| {
            let ordered = if is_graph(block) { &[] } else { effects.predecessors(op) };
            let all =
                used_values(op).filter_map(|value| value.def()).chain(ordered.iter().copied());
            let mut sources: SmallVec<_> = all.filter_map(|op| numbers.get(&op).copied()).collect();
            sources.sort_unstable();
            sources.dedup();
            sources
        };
        let payloads = ops.iter().copied().map(payload).collect();
        Self { sources: ops.iter().map(sources_of).collect(), payloads, ops }
    }

    /// Each `(source, user)`. The edges to one user come together, the latest source first.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        let users = self.sources.iter().enumerate();
        users.flat_map(|(user, sources)| sources.iter().rev().map(move |&source| (source, user)))
    }
}

/// Graphs spell their order out, so a module that has nothing else is spared the analysis.
pub fn side_effects(cx: &mut PassContext<'_>, module: Op) -> Rc<SideEffects> {
    let is_lone_graph = |op: Op| {
        op.is(executor::Graph)
            && op.prev().is_none()
            && op.next().is_some_and(|end| end.next().is_none())
    };
    let mut ops = Function::all_in(module)
        .flat_map(|function| function.region(0).blocks())
        .flat_map(Block::body_ops);
    if ops.all(is_lone_graph) { Rc::default() } else { cx.analysis(module) }
}

pub fn is_graph(block: Block) -> bool {
    block.parent().is_some_and(|parent| parent.is(executor::Graph))
}

/// The op that does a node's work.
pub fn payload(node: Op) -> Op {
    executor::wrapped_op(node).unwrap_or(node)
}

/// The results of a node other than its control.
pub fn outputs(node: Op) -> Values {
    if node.is(executor::Island) { executor::data_results(node) } else { node.results() }
}

/// The blocks of `function` whose ops may be clustered.
pub fn blocks(function: Op) -> Vec<Block> {
    let (mut blocks, mut walk) = (Vec::new(), function.walk());
    while let Some(op) = walk.next() {
        if op.is(executor::Island) || op.dialect_name() == "tf_device" {
            walk.skip_regions();
        } else {
            blocks.extend(op.regions().flat_map(|region| region.blocks()));
        }
    }
    blocks
}
