//! The edges between nodes: which are needed, and in what order.

use std::collections::BTreeMap;

use tfmill_ir::{HashMap, HashSet, SmallVec};
use tfmill_wire::tensorflow::{FunctionDef, NodeDef};

use crate::error::bail;
use crate::{Error, Result};

/// Where a tensor comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source<'a> {
    Argument(usize),
    /// Inside a function, `index` counts from the start of the output called `group`.
    Output {
        node: usize,
        group: Option<&'a str>,
        index: usize,
    },
}

#[derive(Default)]
pub(crate) struct Inputs<'a> {
    pub data: SmallVec<[Source<'a>; 2]>,
    pub control: SmallVec<[usize; 2]>,
}

/// The nodes of a GraphDef or function, numbered by their position, and the arguments that stand
/// in for some of its tensors.
#[derive(Clone)]
pub(crate) struct Graph<'a> {
    pub nodes: &'a [NodeDef],
    by_name: HashMap<&'a str, usize>,
    argument_names: Vec<&'a str>,
    /// A function's own arguments.
    parameters: HashMap<&'a str, usize>,
    /// The argument that replaces each fed output.
    fed: HashMap<(usize, usize), usize>,
    /// Nodes that are left out, with the control edges that leave them.
    removed: HashSet<usize>,
}

impl<'a> Graph<'a> {
    pub fn new(nodes: &'a [NodeDef]) -> Result<Self> {
        let mut by_name = HashMap::with_capacity_and_hasher(nodes.len(), Default::default());
        for (id, node) in nodes.iter().enumerate() {
            if by_name.insert(node.name.as_str(), id).is_some() {
                bail!("two nodes are called `{}`", node.name);
            }
        }
        let (parameters, fed, removed) = Default::default();
        Ok(Self { nodes, by_name, argument_names: Vec::new(), parameters, fed, removed })
    }

    pub fn of_function(function: &'a FunctionDef) -> Result<Self> {
        let mut graph = Self::new(&function.node_def)?;
        graph.argument_names.extend(function.signature.input_arg.iter().map(|arg| &arg.name[..]));
        graph.parameters.extend(graph.argument_names.iter().copied().zip(0..));
        Ok(graph)
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// The node and output of `node` or `node:1`.
    pub fn find_tensor(&self, name: &str) -> Option<(usize, usize)> {
        let split =
            name.rsplit_once(':').and_then(|(node, index)| Some((node, index.parse().ok()?)));
        let (node, index) = split.unwrap_or((name, 0));
        Some((self.find(node)?, index))
    }

    /// Cuts the graph at an output, whose users get the next argument instead.
    pub fn feed(&mut self, (node, index): (usize, usize)) {
        self.fed.entry((node, index)).or_insert(self.argument_names.len());
        self.argument_names.push(&self.nodes[node].name);
        if index == 0 && is_placeholder(&self.nodes[node]) {
            self.remove(node);
        }
    }

    /// Leaves out a node that the function's arguments or results stand for.
    pub fn remove(&mut self, node: usize) {
        self.removed.insert(node);
    }

    pub fn source(&self, name: &'a str) -> Result<Source<'a>> {
        if let Some(&index) = self.parameters.get(name) {
            return Ok(Source::Argument(index));
        }
        if let Some((node, index)) = self.find_tensor(name) {
            let output = Source::Output { node, group: None, index };
            return Ok(self.fed.get(&(node, index)).map_or(output, |&arg| Source::Argument(arg)));
        }
        let mut parts = name.split(':');
        let node = parts.next().and_then(|node| self.find(node));
        match (node, parts.next(), parts.next().map_or(Ok(0), str::parse)) {
            (Some(node), group, Ok(index)) => Ok(Source::Output { node, group, index }),
            _ => bail!("the input `{name}` does not exist"),
        }
    }

    pub fn inputs(&self, node: usize) -> Result<Inputs<'a>> {
        let (node, mut inputs) = (&self.nodes[node], Inputs::default());
        let in_node = |error: Error| error.within("node", &node.name);
        for input in &node.input {
            let Some(name) = input.strip_prefix('^') else {
                inputs.data.push(self.source(input).map_err(in_node)?);
                continue;
            };
            match self.find(name) {
                Some(control) if !self.removed.contains(&control) => inputs.control.push(control),
                None if !self.parameters.contains_key(name) => {
                    bail!("node `{}`: the input `{input}` does not exist", node.name)
                }
                // An argument is always ready.
                _ => {}
            }
        }
        Ok(inputs)
    }

    /// The inputs of `roots` and of every node that they need; `None` for the other nodes.
    pub fn needed_by(
        &self,
        roots: impl IntoIterator<Item = usize>,
    ) -> Result<Vec<Option<Inputs<'a>>>> {
        let mut needed: Vec<Option<Inputs>> = self.nodes.iter().map(|_| None).collect();
        let mut pending: Vec<usize> = roots.into_iter().collect();
        while let Some(node) = pending.pop() {
            if needed[node].is_none() && !self.removed.contains(&node) {
                let inputs = self.inputs(node)?;
                pending.extend(inputs.data.iter().filter_map(|source| source.node()));
                pending.extend(&inputs.control);
                needed[node] = Some(inputs);
            }
        }
        Ok(needed)
    }

    /// The needed nodes, each after its inputs but for those that close a loop.
    ///
    /// As upstream does, this follows a chain as far as it can, stays on one device as long as it
    /// can, and otherwise goes by name.
    pub fn order(&self, needed: &[Option<Inputs<'a>>]) -> Result<Vec<usize>> {
        // Arguments take part, numbered after the nodes.
        let count = self.nodes.len();
        let name = |id: usize| match self.nodes.get(id) {
            Some(node) => node.name.as_str(),
            None => self.argument_names[id - count],
        };
        let device = |id: usize| self.nodes.get(id).map_or("", |node| &node.device);
        let mut ids: Vec<usize> = (0..count).filter(|&id| needed[id].is_some()).collect();
        ids.extend(count..count + self.argument_names.len());
        ids.sort_by_key(|&id| std::cmp::Reverse(name(id)));

        let mut waits_for = vec![0; count + self.argument_names.len()];
        let mut users = vec![SmallVec::<[usize; 2]>::new(); waits_for.len()];
        let mut ready: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for &id in &ids {
            for inputs in needed.get(id).into_iter().flatten() {
                let data = inputs.data.iter().map(|source| match *source {
                    Source::Argument(index) => count + index,
                    Source::Output { node, .. } => node,
                });
                let all = data.chain(inputs.control.iter().copied());
                for input in all.filter(|&input| !self.nodes.get(input).is_some_and(closes_loop)) {
                    users[input].push(id);
                    waits_for[id] += 1;
                }
            }
            if waits_for[id] == 0 {
                ready.entry(device(id)).or_default().push(id);
            }
        }

        let mut order = Vec::with_capacity(ids.len());
        while let Some((current, mut stack)) = ready.pop_first() {
            while let Some(id) = stack.pop() {
                order.extend((id < count).then_some(id));
                for &user in &users[id] {
                    waits_for[user] -= 1;
                    match (waits_for[user], device(user)) {
                        (0, device) if device == current => stack.push(user),
                        (0, device) => ready.entry(device).or_default().push(user),
                        _ => {}
                    }
                }
            }
        }
        match ids.iter().rev().find(|&&id| waits_for[id] > 0) {
            Some(&stuck) => bail!("the graph has a cycle, at or before node `{}`", name(stuck)),
            None => Ok(order),
        }
    }
}

impl Source<'_> {
    pub fn node(self) -> Option<usize> {
        match self {
            Self::Argument(_) => None,
            Self::Output { node, .. } => Some(node),
        }
    }
}

pub(crate) fn is_placeholder(node: &NodeDef) -> bool {
    matches!(&node.op[..], "Placeholder" | "PlaceholderV2" | "PlaceholderWithDefault" | "_Arg")
}

/// Whether the node carries a value back to the start of a TensorFlow 1 loop.
pub(crate) fn closes_loop(node: &NodeDef) -> bool {
    matches!(&node.op[..], "NextIteration" | "RefNextIteration")
}
