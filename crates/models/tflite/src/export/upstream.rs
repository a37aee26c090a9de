//! How TensorFlow lays a file out, for `flatbuffer_translate`.
//!
//! The model is the same, but larger: every tensor has a unique name, a buffer and a table of
//! quantization parameters, even if they are empty.

use tfmill_dialect_standard::{Function, quant};
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{HashMap, Op, Type, Value, sym};

use super::subgraph::layer_name;
use crate::builtins::Builtin;
use crate::flatbuffer::Table;

pub const DESCRIPTION: &str = "MLIR Converted.";

#[derive(Clone, Copy)]
pub struct UpstreamLayout {
    /// Numbers the tensors that are no inputs or outputs, instead of naming them.
    pub strips_names: bool,
    /// Lets equal constants use one buffer.
    pub shares_buffers: bool,
}

/// The builtins whose options TensorFlow writes though they have no fields.
const WITH_EMPTY_OPTIONS: &[&str] = &[
    "EXP",
    "EXPAND_DIMS",
    "LOG_SOFTMAX",
    "NEG",
    "PAD",
    "PADV2",
    "SCATTER_ND",
    "SELECT",
    "SELECT_V2",
    "SQUARE",
    "TOPK_V2",
    "ZEROS_LIKE",
];

/// Adds and drops fields that change nothing.
pub fn restyle(operator: &mut Table, op: Op, builtin: &Builtin) {
    if let Some(def) = builtin.options.filter(|_| WITH_EMPTY_OPTIONS.contains(&builtin.name)) {
        operator.set("builtin_options", Table::of(def));
    }
    if op.is(tfl::Cast) {
        operator.put(operator.field_def("builtin_options"), None);
    }
    // Only kernels for 16-bit integers read this one.
    let is_plain_sum = matches!(op.kind(), tfl::Add | tfl::Sub)
        && quant::storage_of(op.ty()).is_none_or(|storage| storage.width != 16)
        && op.ty().element() != Type::i16();
    if let Some(options) = operator.table("builtin_options").filter(|_| is_plain_sum) {
        operator.set("builtin_options", options.clone().with("pot_scale_int16", true));
    }
    if matches!(op.kind(), tfl::LSTM | tfl::BasicLSTM | tfl::UnidirectionalSequenceLSTM) {
        operator.set("intermediates", Vec::<i64>::new());
    }
}

/// A module's only entry point is called `main`.
pub fn subgraph_name(function: Function) -> &'static str {
    let is_entry = |other: &Function| {
        other.has_attr(sym!("tf.entry_function")) || other.name() == sym!("main")
    };
    let mut entries = function.parent().into_iter().flat_map(Function::all_in).filter(is_entry);
    let is_only_entry = is_entry(&function) && entries.nth(1).is_none();
    if is_only_entry { "main" } else { function.name().as_str() }
}

/// Tells tensors of one name apart, across subgraphs: `add`, `add1`, `add2`.
#[derive(Default)]
pub struct UniqueNames {
    counts: HashMap<String, usize>,
    numbered: usize,
}

impl UniqueNames {
    pub fn reserve(&mut self, name: &str) {
        self.counts.entry(name.to_owned()).or_insert(1);
    }

    pub fn of(&mut self, value: Value, function: Function, layout: UpstreamLayout) -> String {
        let Some(op) = value.def() else {
            let prefix = if function.name().as_str() == "main" {
                String::new()
            } else {
                format!("{}_", function.name())
            };
            return format!("{prefix}arg{}", value.index());
        };
        let layer = layer_name(value);
        let base = if layout.strips_names {
            self.numbered += 1;
            (self.numbered - 1).to_string()
        } else if layer.is_empty() || layer.starts_with(':') {
            format!("{}{layer}", op.name())
        } else {
            layer
                .strip_suffix(&format!(":{}", value.index()))
                .filter(|_| value.index() > 0)
                .unwrap_or(&layer)
                .to_owned()
        };
        self.unique(base)
    }

    fn unique(&mut self, base: String) -> String {
        let mut name = base.clone();
        while self.counts.contains_key(&name) {
            let count = self.counts.entry(base.clone()).or_default();
            name = format!("{base}{count}");
            *count += 1;
        }
        self.reserve(&name);
        name
    }
}
