//! Finds which checkpoint entry belongs to which node, without running anything.
//!
//! The saver's restore op reads entries with `RestoreV2` and assigns them to variables and tables,
//! either in the main graph or in functions that it calls. Following those edges backwards gives
//! the answer for TensorFlow 1 and 2 alike.

use tfmill_ir::HashMap;
use tfmill_wire::tensorflow::{MetaGraphDef, NodeDef, TensorProto};

use crate::Result;
use crate::error::bail;
use crate::import::{Graph, Library, Source};

/// How many calls to follow. Real savers make one, or one for each device.
const MAX_CALLS: usize = 4096;

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub key: String,
    /// The part of the tensor, in the text of `RestoreV2`; empty for all of it.
    pub slice: String,
}

#[derive(Clone, Debug)]
pub(super) enum Saved {
    Variable(Entry),
    Table {
        keys: Entry,
        values: Entry,
    },
    /// Computed from the checkpoint in a way that is not understood.
    Computed,
}

#[derive(Clone)]
enum Origin {
    /// A node of the main graph.
    Node(usize),
    Entry(Entry),
    Unknown,
}

/// What is restored into each node of the main graph.
pub(super) fn trace(meta: &MetaGraphDef, main: &Graph<'_>) -> Result<HashMap<usize, Saved>> {
    let mut tracer = Tracer::default();
    let saver = meta.saver_def.as_ref();
    let Some((root, _)) = saver.and_then(|saver| main.find_tensor(&saver.restore_op_name)) else {
        return Ok(tracer.saved);
    };
    let needed = main.needed_by([root])?;
    let scope = Scope { graph: main, arguments: None };
    for node in (0..needed.len()).filter(|&node| needed[node].is_some()) {
        tracer.visit(&scope, node)?;
    }

    let (library, mut calls) = (Library::of(&meta.graph_def)?, 0);
    while let Some((name, arguments)) = tracer.calls.pop() {
        calls += 1;
        if calls > MAX_CALLS {
            bail!("the restore op makes more than {MAX_CALLS} calls");
        }
        let function = library.function(&name)?;
        let scope = Scope { graph: &Graph::of_function(&function)?, arguments: Some(&arguments) };
        (0..function.node_def.len()).try_for_each(|node| tracer.visit(&scope, node))?;
    }
    Ok(tracer.saved)
}

#[derive(Default)]
struct Tracer {
    saved: HashMap<usize, Saved>,
    calls: Vec<(String, Vec<Origin>)>,
}

impl Tracer {
    fn visit(&mut self, scope: &Scope<'_>, id: usize) -> Result {
        let node = &scope.graph.nodes[id];
        let origins = || {
            let inputs = scope.graph.inputs(id)?.data.into_iter();
            Ok::<Vec<_>, crate::Error>(inputs.map(|source| scope.origin(source)).collect())
        };
        match node.op.as_str() {
            "PartitionedCall" | "StatefulPartitionedCall" => {
                if let Some(function) = node.function_attr("f") {
                    self.calls.push((function.name.clone(), origins()?));
                }
            }
            "Assign" | "AssignVariableOp" | "LookupTableImportV2" | "LookupTableImport" => {
                let origins = origins()?;
                let [Origin::Node(target), values @ ..] = &origins[..] else { return Ok(()) };
                let saved = match values {
                    [Origin::Entry(entry)] => Saved::Variable(entry.clone()),
                    [Origin::Entry(keys), Origin::Entry(values)] => {
                        Saved::Table { keys: keys.clone(), values: values.clone() }
                    }
                    _ => Saved::Computed,
                };
                self.saved.insert(*target, saved);
            }
            _ => {}
        }
        Ok(())
    }
}

struct Scope<'a> {
    graph: &'a Graph<'a>,
    /// `None` in the main graph.
    arguments: Option<&'a [Origin]>,
}

impl<'a> Scope<'a> {
    fn origin(&self, source: Source<'a>) -> Origin {
        let origin = match self.skip_identities(source) {
            Some(Source::Argument(index)) => self.arguments.and_then(|all| all.get(index)).cloned(),
            Some(Source::Output { node, index, .. })
                if self.graph.nodes[node].op == "RestoreV2" =>
            {
                self.entry(&self.graph.nodes[node], index).map(Origin::Entry)
            }
            Some(Source::Output { node, .. }) if self.arguments.is_none() => {
                Some(Origin::Node(node))
            }
            _ => None,
        };
        origin.unwrap_or(Origin::Unknown)
    }

    /// `None` for a chain too long to be a saver's, which may be a cycle.
    fn skip_identities(&self, mut source: Source<'a>) -> Option<Source<'a>> {
        for _ in 0..32 {
            match source.node().map(|node| &self.graph.nodes[node]) {
                Some(node) if node.op == "Identity" => source = self.input(node, 0)?,
                _ => return Some(source),
            }
        }
        None
    }

    fn input(&self, node: &'a NodeDef, index: usize) -> Option<Source<'a>> {
        self.graph.source(node.input.get(index)?).ok()
    }

    fn entry(&self, restore: &'a NodeDef, index: usize) -> Option<Entry> {
        let string = |input| {
            let node = self.skip_identities(self.input(restore, input)?)?.node()?;
            string_at(self.graph.nodes[node].tensor_attr("value")?, index)
        };
        Some(Entry { key: string(1)?, slice: string(2)? })
    }
}

fn string_at(tensor: &TensorProto, index: usize) -> Option<String> {
    if let Some(listed) = tensor.string_val.get(index) {
        return String::from_utf8(listed.to_vec()).ok();
    }
    let tensor = tensor.to_tensor().ok().filter(|tensor| index < tensor.len())?;
    String::from_utf8(tensor.element(index).to_vec()).ok()
}
