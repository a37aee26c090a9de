//! Fills a function with a `tf_executor.graph` of the nodes.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::executor;
use tfmill_ir::{Editor, HashMap, HashSet, Loc, Name, Op, SmallVec, Value};
use tfmill_wire::tensorflow::NodeDef;

use super::Importer;
use super::graph::{Graph, Inputs, Source, closes_loop};
use super::node::{Groups, NodeOp};
use crate::error::bail;
use crate::{Error, Result};

/// The part of a graph that a function computes.
pub(crate) struct Body<'g> {
    pub graph: &'g Graph<'g>,
    pub fetches: Vec<Source<'g>>,
    /// Nodes that must run for their effects.
    pub targets: Vec<usize>,
    /// Whether to keep the nodes that no fetch or target needs.
    pub keeps_all: bool,
    /// The library function's name, which locations carry; empty for the main graph.
    pub scope: &'g str,
}

/// The op that stands for each node so far.
struct Built<'g> {
    graph: &'g Graph<'g>,
    arguments: Vec<Value>,
    ops: Vec<Option<(Op, Groups)>>,
}

impl Importer<'_> {
    /// `function` has its arguments already, and gets its results here.
    pub(crate) fn fill(&mut self, function: Function, body: &Body<'_>) -> Result {
        let graph = body.graph;
        let fetched = body.fetches.iter().filter_map(|fetch| fetch.node());
        let unused = 0..if body.keeps_all { graph.nodes.len() } else { 0 };
        let needed = graph.needed_by(fetched.chain(body.targets.iter().copied()).chain(unused))?;
        let order = graph.order(&needed)?;
        let used_outputs = used_outputs(&needed, &body.fetches);

        let region = self.ed.new_region();
        let block = self.ed.add_block(region, []);
        let ops = graph.nodes.iter().map(|_| None).collect();
        let mut built = Built { graph, arguments: function.arguments().collect(), ops };
        let in_node = |id: usize| move |error: Error| error.within("node", &graph.nodes[id].name);
        let translation = self.translation;
        let loc = |id: usize| location(&graph.nodes[id], body.scope, translation.is_some());

        // The value that closes a loop is used before it is computed, so its source comes first.
        for &id in order.iter().filter(|&&id| closes_loop(&graph.nodes[id])) {
            let op = self.node_op(&graph.nodes[id], 1).map_err(in_node(id))?;
            let source =
                executor::NextIterationSource.at(loc(id)).attrs(op.attrs).results(op.results);
            let source = source.results([executor::token_type(), executor::control_type()]);
            built.ops[id] = Some((source.create(self.ed.at_end(block)), op.groups));
        }
        for &id in &order {
            let inputs = needed[id].as_ref().expect("only needed nodes are ordered");
            let used = used_outputs.get(&id).copied().unwrap_or(1);
            let mut op = self.node_op(&graph.nodes[id], used).map_err(in_node(id))?;
            if let Some(options) = translation {
                op.attrs = options.complete(&graph.nodes[id], body.scope, op.attrs);
            }
            built.add(self.ed.at_end(block), id, op, inputs, loc(id)).map_err(in_node(id))?;
        }

        let fetches = body.fetches.iter().map(|&fetch| built.value(fetch));
        let fetches = fetches.collect::<Result<Vec<_>>>()?;
        let controls = body.targets.iter().filter_map(|&target| built.control(target));
        let fetch = executor::Fetch.at(Loc::UNKNOWN).operands(fetches.iter().copied());
        fetch.operands(controls).create(self.ed.at_end(block));
        let results = fetches.iter().map(|value| value.ty());
        let ed = self.ed.at_end(function.entry().expect("the function has a body"));
        let graph = executor::Graph.at(Loc::UNKNOWN).region(region).results(results).create(ed);
        func::Return.at(Loc::UNKNOWN).operands(graph.results()).create(ed);
        function.sync_signature(ed);
        Ok(())
    }
}

/// How many outputs are used, for each node of which any but the first is.
fn used_outputs<'g>(
    needed: &[Option<Inputs<'g>>],
    fetches: &[Source<'g>],
) -> HashMap<usize, usize> {
    let mut counts = HashMap::default();
    for &source in needed.iter().flatten().flat_map(|inputs| &inputs.data).chain(fetches) {
        if let Source::Output { node, index: index @ 1.., .. } = source {
            let count = counts.entry(node).or_default();
            *count = index.saturating_add(1).max(*count);
        }
    }
    counts
}

/// `with_origins` adds the nodes that this one was made from.
fn location(node: &NodeDef, scope: &str, with_origins: bool) -> Loc {
    let named = |name: &str, scope: &str| match scope {
        "" => Loc::named(Name::new(name)),
        _ => Loc::named(Name::new(&format!("{name}@{scope}"))),
    };
    let info = node.experimental_debug_info.iter().filter(|_| with_origins);
    let origins = info.flat_map(|info| {
        let scopes =
            info.original_func_names.iter().map(String::as_str).chain(std::iter::repeat(""));
        info.original_node_names.iter().zip(scopes).map(|(name, scope)| named(name, scope))
    });
    let kind = named(&format!("{}:", node.op), "");
    Loc::fused([kind].into_iter().chain(origins).chain([named(&node.name, scope)]))
}

impl Built<'_> {
    fn add(&mut self, ed: &mut Editor, id: usize, op: NodeOp, inputs: &Inputs, loc: Loc) -> Result {
        let data = inputs.data.iter().map(|&source| self.value(source));
        let data = data.collect::<Result<SmallVec<[Value; 4]>>>()?;
        let mut seen = HashSet::default();
        let controls = inputs.control.iter().filter(|&&node| seen.insert(node));
        let controls: SmallVec<[Value; 4]> =
            controls.filter_map(|&node| self.control(node)).collect();

        let new = op.kind.at(loc).attrs(op.attrs);
        if let Some((source, _)) = self.ops[id] {
            new.operand(source.result(1)).operands(data).operands(controls).create(ed);
            return Ok(());
        }
        let new = new.operands(data).results(op.results);
        let created = match op.kind.name().starts_with("tf_executor.") {
            true => new.operands(controls).result(executor::control_type()).create(ed),
            false => {
                let inner = new.create(ed);
                executor::wrap(ed, inner, controls)
            }
        };
        self.ops[id] = Some((created, op.groups));
        Ok(())
    }

    fn value(&self, source: Source<'_>) -> Result<Value> {
        let (node, group, index) = match source {
            Source::Argument(index) => return Ok(self.arguments[index]),
            Source::Output { node, group, index } => (node, group, index),
        };
        let value = self.ops[node].as_ref().and_then(|(op, groups)| {
            let start = match group {
                Some(name) if !groups.is_empty() => groups.iter().find(|group| group.0 == name)?.1,
                _ => 0,
            };
            op.results().get(index.checked_add(start)?).filter(|value| value.ty().is_tensor())
        });
        let Some(value) = value else {
            let group = group.map_or(String::new(), |group| format!("{group}:"));
            bail!("the node `{}` has no output {group}{index}", self.graph.nodes[node].name);
        };
        Ok(value)
    }

    /// `None` for a node that an argument replaces.
    fn control(&self, node: usize) -> Option<Value> {
        self.ops[node].as_ref()?.0.results().next_back()
    }
}
