//! The nodes that the page draws.
//!
//! Each has a `kind`, a `name` and the number of its `parent`. Functions and regions are nodes too,
//! and hold their ops. An operand is `[node, result]`, or else a weight, which is part of its user.

use serde_json::{Value as Json, json};
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{Interface, executor, saved_model, tf, types};
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{HashMap, HashSet, Op, Region, Traits, Value};

use super::details;
use crate::Model;
use crate::run::layer_name;
use crate::weights::{Stored, is_constant};

/// Functions that are called from deeper than this stand by themselves.
const MAX_DEPTH: usize = 30;

#[derive(Default)]
struct Graph {
    nodes: Vec<Json>,
    weights: Vec<Json>,
    /// What each node takes. It is looked up at the end, as a block may use a later one's values.
    operands: Vec<Vec<Value>>,
    made_by: HashMap<Value, (usize, usize)>,
    /// The weight that a value holds, or is a handle to.
    stored_in: HashMap<Value, usize>,
    weight_numbers: HashMap<Op, usize>,
    /// What the results of graphs and islands stand for.
    aliases: HashMap<Value, Value>,
    drawn: HashSet<Op>,
    op_nodes: Vec<(Op, usize)>,
}

pub fn describe(model: &Model, errors: &HashMap<Op, f64>, other_signatures: &[String]) -> Json {
    let mut graph = Graph::default();
    let is_busy = |function: &Function| {
        function.region(0).ops().any(|op| !op.has(Traits::TERMINATOR) && !op.is(tf::NoOp))
    };
    for function in model.signatures().chain(Function::all_in(model.module).filter(is_busy)) {
        graph.add_function(function, None, 0);
    }
    for (op, node) in &graph.op_nodes {
        if let Some(error) = errors.get(op) {
            graph.nodes[*node]["error"] = json!(error.min(f64::MAX));
        }
    }
    for node in 0..graph.nodes.len() {
        let operands = graph.operands[node].iter().filter_map(|&value| graph.operand(value));
        graph.nodes[node]["operands"] = operands.collect();
    }
    let title = model.name.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next();
    json!({"title": title, "format": model.format.name(), "otherSignatures": other_signatures, "nodes": graph.nodes, "weights": graph.weights})
}

impl Graph {
    fn resolve(&self, value: Value) -> Value {
        self.aliases.get(&value).copied().unwrap_or(value)
    }

    fn operand(&self, value: Value) -> Option<Json> {
        let value = self.resolve(value);
        let weight = self.stored_in.get(&value).map(|number| json!({"weight": number}));
        weight.or_else(|| self.made_by.get(&value).map(|place| json!(place)))
    }

    fn add(
        &mut self,
        parent: Option<usize>,
        kind: &str,
        name: &str,
        takes: &[Value],
        gives: &[Value],
    ) -> usize {
        let node = self.nodes.len();
        self.made_by.extend(gives.iter().enumerate().map(|(index, &value)| (value, (node, index))));
        let results = Vec::from_iter(gives.iter().map(|value| details::result(value.ty())));
        self.nodes.push(json!({"parent": parent, "kind": kind, "name": name, "results": results}));
        self.operands.push(takes.to_vec());
        node
    }

    /// Whether `holder` has a weight, which `value` then stands for.
    fn store(&mut self, value: Value, holder: Op) -> bool {
        let Some(stored) = Stored::of(holder) else { return false };
        let number = *self.weight_numbers.entry(holder).or_insert_with(|| {
            self.weights.push(details::weight(&stored));
            self.weights.len() - 1
        });
        self.stored_in.insert(value, number);
        true
    }

    fn add_function(&mut self, function: Function, parent: Option<usize>, depth: usize) {
        if function.entry().is_none() || depth > MAX_DEPTH || !self.drawn.insert(*function) {
            return;
        }
        let interface = Interface::of(function);
        let node = self.add(parent, "function", &interface.name, &[], &[]);
        for argument in function.arguments() {
            saved_model::bound_input(function, argument.index())
                .inspect(|&x| _ = self.store(argument, x));
        }
        self.add_region(function.region(0), node, &interface, depth);
    }

    /// A function's arguments are the last operands of the op that calls it.
    fn pass_variables(&mut self, caller: Op, callee: Function) {
        for (operand, argument) in caller.operands().rev().zip(callee.region(0).arguments().rev()) {
            let weight = self.stored_in.get(&self.resolve(operand)).copied();
            if let Some(weight) = weight.filter(|_| types::is_resource(argument.ty())) {
                self.stored_in.insert(argument, weight);
            }
        }
    }

    fn add_region(&mut self, region: Region, node: usize, names: &Interface, depth: usize) {
        let name = |names: &[String], word: &str, index: usize| {
            names.get(index).cloned().unwrap_or_else(|| format!("{word}_{index}"))
        };
        for block in region.blocks() {
            for argument in block.arguments() {
                if !self.stored_in.contains_key(&argument) {
                    self.add(
                        Some(node),
                        "input",
                        &name(&names.inputs, "input", argument.index()),
                        &[],
                        &[argument],
                    );
                }
            }
            block.body_ops().for_each(|op| self.add_op(op, node, depth));
            for (index, value) in block.terminator().into_iter().flat_map(Op::operands).enumerate()
            {
                if !(types::is_resource(value.ty())
                    && self.stored_in.contains_key(&self.resolve(value)))
                {
                    self.add(
                        Some(node),
                        "output",
                        &name(&names.outputs, "output", index),
                        &[value],
                        &[],
                    );
                }
            }
        }
    }

    fn add_op(&mut self, op: Op, parent: usize, depth: usize) {
        if matches!(op.kind(), executor::Graph | executor::Island) && op.region(0).entry().is_some()
        {
            op.body().body_ops().for_each(|inner| self.add_op(inner, parent, depth));
            for (result, given) in
                op.results().zip(op.body().last().into_iter().flat_map(Op::operands))
            {
                self.aliases.insert(result, self.resolve(given));
            }
            return;
        }
        if op.result_count() == 1 && is_constant(op) && self.store(op.result(0), op)
            || op.is(tfl::NoValue)
        {
            return;
        }
        let only_reads =
            matches!(op.kind(), tf::ReadVariableOp | tf::Identity | tfl::Dequantize | tfl::Densify);
        let weight =
            op.operands().next().and_then(|value| self.stored_in.get(&self.resolve(value)));
        if let (true, Some(&weight), Some(result)) = (only_reads, weight, op.results().next()) {
            self.stored_in.insert(result, weight);
            return;
        }
        let data = |values: tfmill_ir::Values| {
            Vec::from_iter(values.filter(|&x| !executor::is_control(x)))
        };
        let name = layer_name(op.loc()).unwrap_or_default();
        let node =
            self.add(Some(parent), op.name(), &name, &data(op.operands()), &data(op.results()));
        details::add_attributes(&mut self.nodes[node], op);
        self.op_nodes.push((op, node));

        let mut callees = Vec::new();
        op.for_each_symbol_ref(&mut |symbol| {
            callees.extend(op.resolve(symbol).and_then(Function::new))
        });
        for callee in callees {
            self.pass_variables(op, callee);
            self.add_function(callee, Some(node), depth + 1);
        }
        for (index, region) in op.regions().enumerate() {
            let name = op.info().regions.get(index).map_or("region", |region| region.name);
            let inner = self.add(Some(node), "function", name, &[], &[]);
            let unnamed =
                Interface { name: String::new(), inputs: Vec::new(), outputs: Vec::new() };
            self.add_region(region, inner, &unnamed, depth + 1);
        }
    }
}
