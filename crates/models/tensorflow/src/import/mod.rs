//! Turns nodes and library functions into ops.

pub(crate) mod attrs;
mod body;
mod function;
mod graph;
mod graph_def;
mod library;
mod node;
mod translation;

use std::collections::{BTreeMap, VecDeque};

pub(crate) use body::Body;
pub(crate) use function::argument_type;
pub(crate) use graph::{Graph, Source};
pub use graph_def::{Feed, GraphOptions, import_graph};
use library::Definition;
pub(crate) use library::Library;
pub use node::import_node;
use tfmill_dialect_standard::Function;
use tfmill_ir::{Attr, Dict, Editor, HashMap, HashSet, Loc, Name, Op, Type, builtin, sym};
use tfmill_wire::protobuf::Lazy;
use tfmill_wire::tensorflow::{GraphDef, OpList};
pub use translation::{TranslateOptions, TypedFeed, translate_graph};

use crate::Result;
use crate::error::bail;

/// Builds one module. Library functions are imported once something refers to them.
pub(crate) struct Importer<'a> {
    pub ed: Editor,
    pub module: Op,
    pub library: Library<'a>,
    /// Describes the custom ops of a SavedModel.
    pub op_list: Option<&'a Lazy<OpList>>,
    /// Whether results take the shapes of `_output_shapes`, which editing a graph leaves stale.
    pub trusts_recorded_shapes: bool,
    /// Present under `tf-mlir-translate`.
    translation: Option<&'a TranslateOptions>,
    producer: i32,
    own_definitions: HashMap<String, Definition>,
    /// How many nodes of each kind had their types guessed.
    unknown_ops: BTreeMap<String, usize>,
    taken_symbols: HashSet<Name>,
    function_symbols: HashMap<String, Name>,
    pending_functions: VecDeque<(String, Name)>,
}

impl<'a> Importer<'a> {
    pub fn new(graph: &'a GraphDef) -> Result<Self> {
        let mut ed = Editor::new();
        let module = builtin::new_module(&mut ed, Loc::UNKNOWN);
        let versions = graph.versions.clone().unwrap_or_default();
        versions.admit(crate::GRAPH_VERSION)?;
        let versions_attr = Dict::new([
            (sym!("producer"), versions.producer.into()),
            (sym!("min_consumer"), versions.min_consumer.into()),
            (sym!("bad_consumers"), Attr::array(versions.bad_consumers)),
        ]);
        ed.set_attr(module, sym!("tf.versions"), versions_attr);
        Ok(Self {
            ed,
            module,
            library: Library::of(graph)?,
            op_list: None,
            trusts_recorded_shapes: false,
            translation: None,
            producer: versions.producer,
            own_definitions: HashMap::default(),
            unknown_ops: BTreeMap::new(),
            taken_symbols: HashSet::default(),
            function_symbols: HashMap::default(),
            pending_functions: VecDeque::new(),
        })
    }

    /// Reserves `base` as a symbol, with a number after it if it is taken.
    pub fn new_symbol(&mut self, base: &str) -> Name {
        let name = Name::new(base);
        if !base.is_empty() && self.taken_symbols.insert(name) { name } else { self.numbered(base) }
    }

    fn numbered(&mut self, base: &str) -> Name {
        let names = (0..).map(|number| Name::new(&format!("{base}{number}")));
        let mut names = names.filter(|name| !self.library.contains(name));
        names.find(|&name| self.taken_symbols.insert(name)).expect("some number is free")
    }

    /// The symbol of a library function. As upstream's, it always ends in a number.
    pub fn symbol_of(&mut self, function: &str) -> Result<Name> {
        if let Some(&symbol) = self.function_symbols.get(function) {
            return Ok(symbol);
        }
        if !self.library.contains(function) {
            bail!("the function `{function}` is missing from the library");
        }
        let symbol = self.numbered(function);
        self.function_symbols.insert(function.to_owned(), symbol);
        self.pending_functions.push_back((function.to_owned(), symbol));
        Ok(symbol)
    }

    /// Appends a function with an empty body, for [`Importer::fill`].
    pub fn add_function(&mut self, symbol: Name, inputs: &[Type]) -> Function {
        Function::create(self.ed.at_end(self.module.body()), Loc::UNKNOWN, symbol, inputs, &[])
    }

    /// Sets all of `arg_attrs` or `res_attrs` at once.
    pub fn set_port_attrs(
        &mut self,
        function: Function,
        name: Name,
        ports: Vec<Vec<(Name, Attr)>>,
    ) {
        if ports.iter().any(|attrs| !attrs.is_empty()) {
            self.ed.set_attr(*function, name, Attr::array(ports.into_iter().map(Dict::new)));
        }
    }

    /// Records which tensors of the graph an entry function stands for.
    pub fn set_entry_names(&mut self, function: Function, inputs: &[&str], outputs: &[&str]) {
        let names = Dict::new([
            (sym!("inputs"), inputs.join(",").into()),
            (sym!("outputs"), outputs.join(",").into()),
            (sym!("control_outputs"), "".into()),
        ]);
        self.ed.set_attr(*function, sym!("tf.entry_function"), names);
    }

    /// Imports every function that has been referred to, and gives the module.
    pub fn finish(mut self, allows_unknown_ops: bool) -> Result<Op> {
        while let Some((name, symbol)) = self.pending_functions.pop_front() {
            let def = self.library.function(&name)?;
            self.import_function(&def, symbol).map_err(|error| error.within("function", &name))?;
        }
        if let (Some(_), Some(op)) = (self.translation, self.unknown_ops.keys().next()) {
            bail!("Op type not registered '{op}'");
        }
        if !allows_unknown_ops && !self.unknown_ops.is_empty() {
            let counts =
                self.unknown_ops.iter().take(20).map(|(op, count)| format!("{op} ({count})"));
            let counts = counts.collect::<Vec<_>>().join(", ");
            bail!("these ops are not TensorFlow's, and the model does not describe them: {counts}");
        }
        Ok(self.module)
    }
}
