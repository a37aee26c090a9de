//! The tensors and operators of one function.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::{Interface, types};
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Diagnostic, HashMap, LocKind, Op, Result, Value, sym};

use super::operator::{self, OperatorCode};
use super::prepare::NUMERIC_VERIFY;
use super::{Shared, tensor, upstream, versions};
use crate::flatbuffer::Table;
use crate::{block_scales, elements, sparsity, stored};

/// Stands for an operand that is left out.
const NO_TENSOR: i64 = -1;

pub(super) struct Subgraph {
    pub table: Table,
    pub inputs: Vec<i64>,
    pub outputs: Vec<i64>,
}

struct Builder<'a> {
    shared: &'a mut Shared,
    function: Function,
    /// Those of inputs and outputs.
    names: HashMap<Value, String>,
    indices: HashMap<Value, i64>,
    intermediates: HashMap<Op, Vec<i64>>,
    tensors: Vec<Table>,
}

pub(super) fn export(shared: &mut Shared, function: Function) -> Result<Subgraph> {
    let body = function.region(0).only_block();
    let body = body.ok_or_else(|| function.bare_error("a function must have exactly one block"))?;
    let returned = body.last().filter(|op| op.is(func::Return)).map(Op::operands);
    let returned =
        returned.ok_or_else(|| function.bare_error("a function must end in a return"))?;

    let (input_names, output_names) = end_names(function, shared.options.names_from_signatures);
    let mut names = HashMap::default();
    for (value, name) in body.arguments().zip(input_names).chain(returned.clone().zip(output_names))
    {
        if shared.options.upstream_layout.is_some() {
            shared.unique_names.reserve(&name);
        }
        names.entry(value).or_insert(name);
    }
    let mut builder = Builder {
        shared,
        function,
        names,
        indices: HashMap::default(),
        intermediates: HashMap::default(),
        tensors: Vec::new(),
    };
    let inputs = builder.indices_of(body.arguments())?;
    if builder.shared.options.upstream_layout.is_some() {
        for op in body.body_ops() {
            builder.intermediates_of(op);
            builder.indices_of(op.results())?;
        }
    }
    let operators = body.body_ops().filter(|&op| !tensor::is_constant(op));
    let operators = operators.map(|op| builder.operator(op)).collect::<Result<Vec<_>>>()?;
    let outputs = builder.indices_of(returned)?;

    let own_name =
        builder.shared.options.upstream_layout.map(|_| upstream::subgraph_name(function));
    let name = function.str_attr(sym!("tfl.subgraph_name")).or(own_name).map(str::to_owned);
    let table = Table::new("SubGraph")
        .with("tensors", builder.tensors)
        .with("inputs", inputs.clone())
        .with("outputs", outputs.clone())
        .with("operators", operators)
        .with("debug_metadata_index", function.int_attr(stored::debug_index()).unwrap_or(-1))
        .with("name", name.unwrap_or_else(|| Interface::of(function).name).as_str());
    Ok(Subgraph { table, inputs, outputs })
}

fn end_names(function: Function, from_signature: bool) -> (Vec<String>, Vec<String>) {
    if from_signature {
        let interface = Interface::of(function);
        return (interface.inputs, interface.outputs);
    }
    let entry =
        function.attr(sym!("tf.entry_function")).and_then(Attr::as_dict).unwrap_or_default();
    let list = |key, count: usize| {
        let text = entry.get(key).and_then(Attr::as_str).unwrap_or_default();
        let names: Vec<String> = text.split(',').map(str::to_owned).collect();
        if names.len() == count && !text.is_empty() { names } else { Vec::new() }
    };
    (list(sym!("inputs"), function.inputs().len()), list(sym!("outputs"), function.outputs().len()))
}

/// The layer that made the value. An op with several results may name each in a fused location.
pub(crate) fn layer_name(value: Value) -> String {
    let count = value.def().map_or(1, Op::result_count);
    let (loc, index) = match value.loc().kind() {
        LocKind::Fused { parts, .. } if count > 1 && parts.len() == count => {
            (parts[value.index()], 0)
        }
        _ => (value.loc(), if count > 1 { value.index() } else { 0 }),
    };
    let name = loc.layer_name().map_or("", |name| name.as_str());
    if index == 0 { name.to_owned() } else { format!("{name}:{index}") }
}

impl Builder<'_> {
    fn indices_of(&mut self, values: impl Iterator<Item = Value>) -> Result<Vec<i64>> {
        values.map(|value| self.index_of(value)).collect()
    }

    fn index_of(&mut self, value: Value) -> Result<i64> {
        if value.ty().is_none() {
            return Ok(NO_TENSOR);
        }
        if let Some(&index) = self.indices.get(&value) {
            return Ok(index);
        }
        let table = self.tensor(value)?;
        self.tensors.push(table);
        Ok(*self.indices.entry(value).or_insert(self.tensors.len() as i64 - 1))
    }

    fn tensor(&mut self, value: Value) -> Result<Table> {
        let error = |problem: String| Diagnostic::error(value.loc(), problem);
        let constant = value.def().filter(|&op| tensor::is_constant(op));
        let data =
            constant.and_then(|op| op.attr(sym!("compressed_data")).or(op.attr(sym!("value"))));
        // The type of a constant may be vaguer than its value.
        let shape = constant.and_then(|op| op.attr(sym!("value"))?.ty()?.shape());
        let shape = shape.filter(|_| !types::is_variant(value.ty()));
        let ty = shape.map_or(value.ty(), |shape| value.ty().with_shape(shape));

        let table = tensor::table_of(ty);
        let mut table = table.ok_or_else(|| error(format!("a .tflite file cannot hold a {ty}")))?;
        let upstream_layout = self.shared.options.upstream_layout;
        let name = self.names.remove(&value).or_else(|| self.checker_name(value));
        let name = name.unwrap_or_else(|| match upstream_layout {
            Some(layout) => self.shared.unique_names.of(value, self.function, layout),
            None => layer_name(value),
        });
        table.set("name", name.as_str());
        if let Some(layout) = constant.and_then(|op| op.attr(sym!("s_param"))) {
            let layout = sparsity::to_table(layout);
            table.set(
                "sparsity",
                layout.ok_or_else(|| error("a sparse layout is incomplete".into()))?,
            );
        }
        // The runtime gives state memory of its own, filled with zeros.
        let is_state = value.uses().any(|used| tfl::is_state_operand(used.user(), used.index()));
        let is_state = is_state || constant.is_some_and(|op| op.has_attr(stored::is_variable()));
        table.set("is_variable", is_state);
        stored::restore(&mut table, stored::of_value(value));
        block_scales::restore(&mut table, stored::of_value(value), |scales, data| {
            self.tensors.push(scales.with("buffer", self.shared.buffers.add(data)));
            self.tensors.len() - 1
        });
        let has_data = !is_state && !constant.is_some_and(|op| op.has_attr(stored::no_data()));
        let encode = |data: Attr| match tensor::data_of(data) {
            Some(data) => Ok(elements::encode(data, ty)),
            None => Err(error("a constant has no data".into())),
        };
        let data = data.filter(|_| has_data || is_state && upstream_layout.is_some());
        let data = data.map(encode).transpose()?;
        if let Some(layout) = upstream_layout {
            let buffer = self.shared.buffers.add_own(data, layout.shares_buffers);
            table.set("buffer", if is_state { 0 } else { buffer });
            if table.get("quantization").is_none() {
                table.set("quantization", Table::new("QuantizationParameters"));
            }
        } else if let Some(data) = data {
            table.set("buffer", self.shared.buffers.add(data));
        }
        Ok(table)
    }

    fn operator(&mut self, op: Op) -> Result<Table> {
        let code = OperatorCode::of(op);
        let code = code.ok_or_else(|| op.error("is neither a builtin nor a custom op"))?;
        self.require_runtime(op, code)?;
        let codes = &mut self.shared.codes;
        let index = codes.iter().position(|&other| other == code).unwrap_or_else(|| {
            codes.push(code);
            codes.len() - 1
        });
        self.shared.operator_count += 1;

        let mut table = operator::table_of(op, code.builtin, &self.shared.subgraphs)?;
        if self.shared.options.upstream_layout.is_some() {
            upstream::restyle(&mut table, op, code.builtin);
        }
        stored::restore(&mut table, op.attr(stored::operator()));
        let intermediates = self.intermediates_of(op);
        if !intermediates.is_empty() {
            table.set("intermediates", intermediates);
        }
        let mut inputs = self.indices_of(op.operands())?;
        // Version 1 of this kernel counts its inputs.
        if op.is(tfl::TransposeConv) && inputs.last() == Some(&NO_TENSOR) {
            inputs.pop();
        }
        Ok(table
            .with("opcode_index", index)
            .with("inputs", inputs)
            .with("outputs", self.indices_of(op.results())?))
    }

    fn intermediates_of(&mut self, op: Op) -> Vec<i64> {
        if let Some(indices) = self.intermediates.get(&op) {
            return indices.clone();
        }
        let first = self.tensors.len() as i64;
        if let Some(whole) = op.attr(stored::intermediates()).and_then(Attr::as_array) {
            self.tensors
                .extend(whole.iter().filter_map(|&fields| stored::to_table("Tensor", fields)));
        } else if matches!(op.kind(), tfl::LSTM | tfl::UnidirectionalSequenceLSTM) {
            let typed =
                |name: &str| Some(tensor::table_of(op.type_attr(name.into())?)?.with("name", name));
            self.tensors.extend(operator::INTERMEDIATES.into_iter().filter_map(typed));
        } else {
            return Vec::new();
        }
        self.intermediates.entry(op).or_insert((first..self.tensors.len() as i64).collect()).clone()
    }

    /// The debugger finds the tensor that a check is about by this name.
    fn checker_name(&self, value: Value) -> Option<String> {
        let checker =
            value.def().filter(|op| op.str_attr(sym!("custom_code")) == Some(NUMERIC_VERIFY))?;
        let index = *self.indices.get(&checker.operands().get(0)?)?;
        Some(format!("{NUMERIC_VERIFY}/{}:{index}", self.tensors[index as usize].text("name")))
    }

    fn require_runtime(&mut self, op: Op, code: OperatorCode) -> Result {
        let Some(release) = versions::first_release(code) else { return Ok(()) };
        self.shared.oldest_runtime = self.shared.oldest_runtime.max(release);
        match self.shared.options.runtime {
            Some(runtime) if runtime < release => Err(op.bare_error(format_args!(
                "{} (version {}) needs runtime {release}, which is later than {runtime}",
                code.builtin.name, code.version
            ))),
            _ => Ok(()),
        }
    }
}
