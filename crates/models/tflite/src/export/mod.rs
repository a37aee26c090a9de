//! Turns a module of `tfl` ops into a `.tflite` file. Each function becomes a subgraph.

mod buffers;
mod devices;
pub(crate) mod operator;
mod prepare;
pub(crate) mod subgraph;
pub(crate) mod tensor;
mod upstream;
pub(crate) mod versions;

use std::io::{self, Write};

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::{Interface, saved_model};
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Diagnostic, Editor, HashMap, Name, Op, Result, sym};
pub use upstream::UpstreamLayout;
pub use versions::Release;

use self::buffers::Buffers;
use self::operator::OperatorCode;
use self::upstream::UniqueNames;
use crate::flatbuffer::{Encoded, Table};
use crate::{archive, control_edges, elements, locations, stablehlo};

const SCHEMA_VERSION: i64 = 3;
const MIN_RUNTIME_KEY: &str = "min_runtime_version";
/// Metadata for microcontrollers that refers to tensors by their numbers.
const NUMBERED_METADATA: [&str; 2] = ["OfflineMemoryAllocation", "COMPRESSION_METADATA"];
/// Larger codes do not fit the byte that old runtimes read.
const MAX_SHORT_CODE: i64 = 127;

#[derive(Clone, Copy, Default)]
pub struct ExportOptions {
    /// Gives every public function a signature, and its tensors the signature's names. Otherwise
    /// only exported functions get one, and tensors are named by `tf.entry_function`.
    pub names_from_signatures: bool,
    /// Refuses ops that need a later runtime.
    pub runtime: Option<Release>,
    /// Puts the weights after the flatbuffer, as only files above 2 GB need.
    pub weights_follow: bool,
    /// Stores the location of each operator.
    pub keeps_locations: bool,
    pub upstream_layout: Option<UpstreamLayout>,
}

/// A file that is ready to be written. Its weights are still those of the source.
pub struct Exported {
    encoded: Encoded,
    /// What follows the model, such as an archive of labels.
    appended: Vec<u8>,
    pub operator_count: usize,
    pub oldest_runtime: Release,
}

impl Exported {
    pub fn size(&self) -> usize {
        self.encoded.size() + self.appended.len()
    }

    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        self.encoded.write_to(out)?;
        out.write_all(&self.appended)
    }
}

/// Whether a file can hold `op`.
pub fn can_export(op: Op) -> bool {
    matches!(op.kind(), func::Return | tfl::NumericVerify)
        || tensor::is_constant(op)
        || operator::builtin_of(op).is_some()
}

/// What the subgraphs of one file share.
struct Shared {
    options: ExportOptions,
    subgraphs: HashMap<Name, usize>,
    buffers: Buffers,
    unique_names: UniqueNames,
    codes: Vec<OperatorCode>,
    operator_count: usize,
    oldest_runtime: Release,
}

/// On the way, the module loses its control nodes and other ops that the file spells otherwise.
pub fn export(module: Op, options: ExportOptions) -> Result<Exported> {
    refuse_numbered_metadata(module)?;
    let mut functions = subgraph_order(module)?;
    let ed = &mut Editor::new();
    let control_edges = control_edges::take(ed, &functions);
    prepare::respell_ops(ed, module);
    stablehlo::store(ed, module, &mut functions)?;
    if options.keeps_locations {
        locations::store(ed, module, &functions);
    }
    let indices = functions.iter().enumerate().map(|(index, function)| (function.name(), index));
    let mut shared = Shared {
        options,
        subgraphs: indices.collect(),
        buffers: Buffers::default(),
        unique_names: UniqueNames::default(),
        codes: Vec::new(),
        operator_count: 0,
        oldest_runtime: Release::FIRST,
    };
    let (mut subgraphs, mut signatures) = (Vec::new(), Vec::new());
    for (index, &function) in functions.iter().enumerate() {
        let subgraph = subgraph::export(&mut shared, function)?;
        for key in signature_keys(function, options) {
            signatures.push(signature(function, &key, index, &subgraph, options));
        }
        subgraphs.push(subgraph.table);
    }

    let metadata = metadata(module, control_edges, devices::metadata(&functions), &mut shared);
    let is_upstream = options.upstream_layout.is_some();
    let maker = if is_upstream { upstream::DESCRIPTION } else { "Converted by tfmill." };
    let description = module.str_attr(sym!("tfl.description")).unwrap_or(maker);
    let codes: Vec<Table> = shared.codes.iter().map(|code| code_table(code, is_upstream)).collect();
    let model = Table::new("Model")
        .with("version", SCHEMA_VERSION)
        .with("operator_codes", codes)
        .with("subgraphs", subgraphs)
        .with("description", description)
        .with("buffers", shared.buffers.into_tables(options.weights_follow))
        .with("metadata", metadata)
        .with("signature_defs", signatures);
    let encoded = Encoded::new(&model);
    let archive = module.attr(sym!("tfl.archive")).and_then(Attr::as_bytes);
    Ok(Exported {
        appended: archive
            .and_then(|bytes| archive::placed_at(bytes, encoded.size()))
            .unwrap_or_default(),
        encoded,
        operator_count: shared.operator_count,
        oldest_runtime: shared.oldest_runtime,
    })
}

fn refuse_numbered_metadata(module: Op) -> Result {
    let entries = module.attr(sym!("tfl.metadata")).and_then(Attr::as_dict).unwrap_or_default();
    let Some(key) = NUMBERED_METADATA.into_iter().find(|&key| entries.get(key.into()).is_some())
    else {
        return Ok(());
    };
    let problem = format!("the metadata `{key}` refers to tensors by number, and these change");
    Err(Diagnostic::error(module.loc(), problem))
}

/// An app that knows nothing of signatures runs the first subgraph.
fn subgraph_order(module: Op) -> Result<Vec<Function>> {
    let mut functions: Vec<Function> = Function::all_in(module).collect();
    let is_main = |function: &Function| {
        matches!(&*Interface::of(*function).name, "main" | "serving_default")
            && function.is_public()
    };
    if !crate::is_imported(module) {
        functions.sort_by_cached_key(|function| (!is_main(function), !function.is_public()));
    }
    let pinned = module.int_attr(sym!("tfl.subgraph_count"));
    let problem = match functions.len() {
        0 => "the model has no function",
        count if pinned.is_some_and(|pinned| pinned != count as i64) => {
            "an op refers to subgraphs by number, so none can be left out"
        }
        _ => return Ok(functions),
    };
    Err(Diagnostic::error(module.loc(), problem))
}

fn signature_keys(function: Function, options: ExportOptions) -> Vec<String> {
    let exported: Vec<String> = saved_model::exported_names(*function).map(str::to_owned).collect();
    match function.name().as_str() {
        _ if function.has_attr(saved_model::attr::initializer_type()) => Vec::new(),
        _ if !exported.is_empty() || !options.names_from_signatures || !function.is_public() => {
            exported
        }
        "main" => vec!["serving_default".to_owned()],
        name => vec![name.to_owned()],
    }
}

fn signature(
    function: Function,
    key: &str,
    index: usize,
    subgraph: &subgraph::Subgraph,
    options: ExportOptions,
) -> Table {
    let interface = Interface::of(function);
    // A file's signature may list its inputs and outputs in another order than its subgraph.
    let order =
        function.attr(sym!("tfl.signature_order")).and_then(Attr::as_array).unwrap_or_default();
    let places: HashMap<&str, usize> =
        order.iter().filter_map(|name| name.as_str()).zip(0..).collect();
    let map = |names: &[String], tensors: &[i64]| -> Vec<Table> {
        let entry = |(name, &tensor): (&String, &i64)| {
            Table::new("TensorMap").with("name", name.as_str()).with("tensor_index", tensor)
        };
        let mut ends: Vec<_> = names.iter().zip(tensors).collect();
        if options.upstream_layout.is_some() {
            ends.sort();
        }
        ends.sort_by_key(|(name, _)| places.get(name.as_str()));
        ends.into_iter().map(entry).collect()
    };
    Table::new("SignatureDef")
        .with("inputs", map(&interface.inputs, &subgraph.inputs))
        .with("outputs", map(&interface.outputs, &subgraph.outputs))
        .with("signature_key", key)
        .with("subgraph_index", index)
}

fn code_table(code: &OperatorCode, spells_version: bool) -> Table {
    let mut table = Table::new("OperatorCode")
        .with("deprecated_builtin_code", code.builtin.code.min(MAX_SHORT_CODE))
        .with("version", code.version)
        .with("builtin_code", code.builtin.code);
    if let Some(name) = code.custom {
        table.set("custom_code", name);
    } else if spells_version {
        table.put_verbatim(table.field_def("version"), code.version.into());
    }
    table
}

fn metadata(
    module: Op,
    control_edges: Option<Vec<u8>>,
    devices: Option<Vec<u8>>,
    shared: &mut Shared,
) -> Vec<Table> {
    const RELEASE_SIZE: usize = 16;
    let mut release = shared.oldest_runtime.to_string().into_bytes();
    if shared.options.upstream_layout.is_some()
        && shared.codes.iter().all(|code| code.custom.is_some())
    {
        release.clear();
    }
    release.resize(RELEASE_SIZE, 0);

    let given = module.attr(sym!("tfl.metadata")).and_then(Attr::as_dict).unwrap_or_default();
    let given = given.iter().filter(|(name, _)| name.as_str() != MIN_RUNTIME_KEY);
    let is_partitioned = devices.is_some();
    let given = given.filter(|(name, _)| !is_partitioned || name.as_str() != devices::METADATA_KEY);
    let given = given.filter_map(|(name, value)| Some((name.as_str(), value.as_bytes()?.into())));
    let entry = |(name, bytes): (&str, bytes::Bytes)| {
        let buffer = shared.buffers.add(elements::raw(bytes));
        Table::new("Metadata").with("name", name).with("buffer", buffer)
    };
    let edges = control_edges.map(|edges| (control_edges::METADATA_KEY, edges.into()));
    let devices = devices.map(|devices| (devices::METADATA_KEY, devices.into()));
    given
        .chain([(MIN_RUNTIME_KEY, release.into())])
        .chain(edges)
        .chain(devices)
        .map(entry)
        .collect()
}
