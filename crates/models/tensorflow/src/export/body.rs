//! The nodes of one function's `tf_executor.graph`.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::tf::registry::{OpDef, derived_attrs};
use tfmill_dialect_tensorflow::{executor, tf};
use tfmill_ir::{HashMap, Op, Result, Value, sym};
use tfmill_wire::tensorflow::NodeDef;

use super::names::Names;
use super::node::{debug_info, node_def};
use super::{Style, after};

/// How a node refers to its inputs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    /// `node:1`
    Graph,
    /// `node:output_name:1`
    Function,
}

pub(super) struct Body {
    function: Function,
    graph: Op,
    spelling: Spelling,
    style: Style,
    pub names: Names,
    pub argument_names: Vec<String>,
    /// The node for each op of the graph. One may be named before [`Body::nodes`] runs.
    pub node_names: HashMap<Op, String>,
}

impl Body {
    pub fn of(function: Function, spelling: Spelling, style: Style) -> Result<Self> {
        let graph = only_graph(function).map_err(|problem| {
            let rule = "functions must be of a single Graph with single op Islands";
            function.bare_error(format_args!("{rule}: {problem}"))
        })?;
        let (names, (argument_names, node_names)) = (Names::new(style), Default::default());
        Ok(Self { function, graph, spelling, style, names, argument_names, node_names })
    }

    /// What the function returns.
    pub fn results(&self) -> Vec<Value> {
        let fetch = self.fetch();
        let returned = self.graph.next().expect("a return follows the graph").operands();
        let fetched = |value: Value| value.def().map_or(value, |_| fetch.operand(value.index()));
        returned.map(fetched).collect()
    }

    /// The nodes that must run for their effects.
    pub fn control_results(&self) -> impl Iterator<Item = &str> {
        let controls = self.fetch().operands().filter(|value| !value.ty().is_tensor());
        controls.filter_map(|control| Some(self.node_names[&control.def()?].as_str()))
    }

    pub fn has_control_results(&self) -> bool {
        self.fetch().operand_count() > self.graph.result_count()
    }

    pub fn ops(&self) -> impl Iterator<Item = Op> + use<> {
        self.graph.body().body_ops()
    }

    fn fetch(&self) -> Op {
        executor::terminator(self.graph)
    }

    /// The arguments must have their names by now.
    pub fn nodes(&mut self) -> Result<Vec<NodeDef>> {
        // The two halves of a NextIteration are one node, which has the source's name.
        for op in self.graph.body().body_ops().filter(|op| !op.is(executor::NextIterationSink)) {
            self.node_names.entry(op).or_insert_with(|| self.names.claim_for(inner(op)));
        }
        let mut nodes = Vec::new();
        for op in self.graph.body().body_ops().filter(|op| !op.is(executor::NextIterationSource)) {
            let mut node = node_def(inner(op), self.style)?;
            let source = op.is(executor::NextIterationSink).then(|| op.operand(0).def()).flatten();
            node.name = self.node_names[&source.unwrap_or(op)].clone();
            for value in inner(op).operands().filter(|value| value.ty().is_tensor()) {
                node.input.push(self.tensor_name(value)?);
            }
            let controls = op.operands().filter(|value| value.ty() == executor::control_type());
            let controls = controls.filter_map(|control| self.node_names.get(&control.def()?));
            node.input.extend(controls.map(|name| after(name)));
            if self.style == Style::Faithful {
                node.experimental_debug_info = Some(debug_info(inner(op), &node.name).into());
            }
            nodes.push(node);
        }
        Ok(nodes)
    }

    pub fn tensor_name(&self, value: Value) -> Result<String> {
        let Some(op) = value.def() else { return Ok(self.argument_names[value.index()].clone()) };
        let node = &self.node_names[&op];
        Ok(match (self.spelling, value.index()) {
            (Spelling::Graph, 0) => node.clone(),
            (Spelling::Graph, index) => format!("{node}:{index}"),
            (Spelling::Function, index) => {
                let unknown = || {
                    inner(op).error(format_args!(
                        "is in the function '{}', where the names of its outputs must be known",
                        self.function.name()
                    ))
                };
                format!("{node}:{}", output_name(inner(op), index, self.style).ok_or_else(unknown)?)
            }
        })
    }
}

/// The name of a library function's argument. Its results are numbered after those.
pub(super) fn port_name(function: Function, port: usize, style: Style) -> String {
    let lower = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' };
    let own: String =
        function.name().chars().map(lower).skip_while(|c| !c.is_alphabetic()).collect();
    match (style, port.checked_sub(function.inputs().len())) {
        (Style::Faithful, _) if port == 0 && !own.is_empty() => own,
        (Style::Faithful, _) if !own.is_empty() => format!("{own}{port}"),
        (_, None) => format!("input{port}"),
        (_, Some(index)) => format!("output{index}"),
    }
}

/// `name:index`, for a result of `op`.
fn output_name(op: Op, mut index: usize, style: Style) -> Option<String> {
    let def = match (op.kind(), op.dialect_name()) {
        (tf::LegacyCall | func::Call, _) => {
            let callee =
                Function::named_by(op, sym!("f")).or(Function::named_by(op, sym!("callee")))?;
            return Some(format!("{}:0", port_name(callee, callee.inputs().len() + index, style)));
        }
        (executor::NextIterationSource, _) => OpDef::named("NextIteration")?,
        (_, "tf" | "tf_executor") => OpDef::named(op.info().short_name())?,
        _ => return Some("output:0".to_owned()),
    };
    if let [only] = &def.outputs[..] {
        return Some(format!("{}:{index}", only.name));
    }
    let attrs = op.attrs().with_all(derived_attrs(op).iter());
    for output in &def.outputs {
        match index.checked_sub(def.size(output, attrs).ok()?) {
            Some(rest) => index = rest,
            None => return Some(format!("{}:{index}", output.name)),
        }
    }
    None
}

/// The op that an island wraps, or else the op itself.
pub(super) fn inner(op: Op) -> Op {
    executor::wrapped_op(op).unwrap_or(op)
}

fn only_graph(function: Function) -> Result<Op, &'static str> {
    let block =
        function.region(0).only_block().ok_or("only single block functions are supported")?;
    let graph = block.first().filter(|op| op.is(executor::Graph));
    let graph = graph.ok_or("first op in function is not a tf_executor.graph")?;
    if !graph.next().is_some_and(|op| op.is(func::Return)) {
        return Err("function does not only contain a single tf_executor.graph");
    }
    match graph
        .body()
        .ops()
        .filter(|op| op.is(executor::Island))
        .all(|island| executor::wrapped_op(island).is_some())
    {
        true => Ok(graph),
        false => Err("tf_executor.island must perfectly wrap a single op"),
    }
}
