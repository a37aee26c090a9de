//! A model in memory, whatever it was read from.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::saved_model;
use tfmill_ir::{Arena, Editor, Mapping, Op, verify};
use tfmill_model_tensorflow::{self as tensorflow, GraphOptions, SavedModelOptions};
use tfmill_rewrite::{Pipeline, RunOptions};
use tfmill_syntax::{ParseOptions, inline_resources, parse_module};
use tfmill_wire::tensorflow::{GraphDef, SavedModel};

use crate::error::bail;
use crate::input::{Content, Folder, Input};
use crate::registry::PASSES;
use crate::{Error, Result, Selection, Source, job};

/// What a model was read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    SavedModel,
    GraphDef,
    Tflite,
    /// Text or bytecode, StableHLO included.
    Mlir,
}

impl Format {
    /// As `--to` and `--json` spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::SavedModel => "saved-model",
            Self::GraphDef => "graphdef",
            Self::Tflite => "tflite",
            Self::Mlir => "mlir",
        }
    }
}

/// A model in memory. Its weights stay in the file that it was read from.
pub struct Model {
    pub(crate) name: String,
    pub(crate) format: Format,
    pub(crate) module: Op,
    pub(crate) arena: Arena,
    /// Where the assets are.
    pub(crate) folder: Folder,
    /// Those of a SavedModel's graph.
    pub(crate) tags: Vec<String>,
    pub(crate) tensorflow_version: Option<String>,
    /// Is told the name of each pass that has run. An error ends the conversion.
    pub(crate) after_pass: Option<Box<PassWatcher>>,
}

type PassWatcher = dyn Fn(&Model, &str) -> Result + Send + Sync;

/// What a model is read for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Compiling,
    /// Takes all of a bare graph, custom ops included, and leaves verifying to the caller.
    Describing,
}

/// The module that `opt` starts from.
pub fn import(input: Input, selection: &Selection) -> Result<Op> {
    Ok(Model::import_here(Purpose::Compiling, input, selection)?.module)
}

pub fn import_unverified(input: Input, selection: &Selection) -> Result<Op> {
    Ok(Model::import_here(Purpose::Describing, input, selection)?.module)
}

impl Model {
    /// Reads, imports and verifies a model. Its format is told from its content.
    pub fn load(source: impl Into<Source>, selection: &Selection) -> Result<Self> {
        Self::import_for(Purpose::Compiling, Self::open(&source.into())?, selection)
    }

    /// What it was read from.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Runs passes by their names, as in `"inline,canonicalize{top-down=false}"`.
    pub fn run_passes(&mut self, pipeline: &str) -> Result {
        let run = || {
            let mut passes = Pipeline::new(&PASSES, "builtin.module");
            match pipeline.trim_start().starts_with("builtin.module") {
                true => passes.append_anchored(pipeline).map_err(Error::new)?,
                false => passes.append_text(pipeline).map_err(Error::new)?,
            }
            self.run_pipeline(&passes, &RunOptions { verify_each: true, ..RunOptions::default() })
        };
        job::inside(&self.arena, run).map_err(|error| error.in_file(&self.name))
    }

    /// The text that `tfmill opt` would print.
    pub fn to_mlir(&self) -> Result<String> {
        job::inside(&self.arena, || Ok(tfmill_syntax::to_text(self.module)))
    }

    /// Parsing protobuf needs the large stack too.
    pub(crate) fn open(source: &Source) -> Result<Input> {
        job::report("reading", None);
        job::inside(&Arena::current(), || source.open())
    }

    pub(crate) fn import_for(
        purpose: Purpose,
        input: Input,
        selection: &Selection,
    ) -> Result<Self> {
        job::inside(&Arena::fresh(), || Self::import_here(purpose, input, selection))
    }

    /// A copy to edit, in the current arena. The original must outlive it.
    pub(crate) fn duplicate(&self) -> Self {
        let module = Editor::new().clone_op(self.module, &mut Mapping::new());
        let (name, folder) = (self.name.clone(), self.folder.clone());
        Self { name, folder, ..Self::new(self.format, module) }
    }

    fn import_here(purpose: Purpose, input: Input, selection: &Selection) -> Result<Self> {
        let Input { name, content } = input;
        let model = match content {
            Content::SavedModel(model, folder) => Self::of_saved_model(model, &folder, selection)
                .map(|model| Self { folder, ..model }),
            Content::GraphDef(graph) => Self::of_graph(&graph, selection, purpose),
            Content::Mlir(text, folder) => {
                Self::of_text(&text, &name, selection).map(|model| Self { folder, ..model })
            }
            Content::Bytecode(bytes) => Self::of_bytecode(&bytes, selection),
            Content::Tflite(bytes) => Self::of_tflite(&bytes, selection),
        };
        let checked = model.and_then(|model| match (model.format, purpose) {
            (Format::Mlir, _) | (_, Purpose::Describing) => Ok(model),
            _ => model.verify().map(|()| model),
        });
        Ok(Self { name: name.clone(), ..checked.map_err(|error| error.in_file(&name))? })
    }

    pub(crate) fn new(format: Format, module: Op) -> Self {
        Self {
            name: String::new(),
            format,
            module,
            arena: Arena::current(),
            folder: Folder::around(None),
            tags: Vec::new(),
            tensorflow_version: None,
            after_pass: None,
        }
    }

    fn of_saved_model(model: SavedModel, folder: &Folder, selection: &Selection) -> Result<Self> {
        let open = |name: &str| folder.read(name).map_err(tfmill_wire::Error::new);
        let Selection { tags, signatures, allow_unknown_ops, .. } = selection.clone();
        let imported = tensorflow::import_saved_model(
            model,
            &open,
            &SavedModelOptions { tags, signatures, allows_unknown_ops: allow_unknown_ops },
        )?;
        let value_of = |name| imported.variables.get(&name).copied();
        tfmill_passes_graph::lift_variables(&mut Editor::new(), imported.module, &value_of);
        let model = Self {
            tags: imported.tags,
            tensorflow_version: Some(imported.tensorflow_version).filter(|text| !text.is_empty()),
            ..Self::new(Format::SavedModel, imported.module)
        };
        selection.arrange_ends(&model).map(|()| model)
    }

    fn of_graph(graph: &GraphDef, selection: &Selection, purpose: Purpose) -> Result<Self> {
        if graph.node.is_empty() {
            bail!("the graph is empty");
        }
        let options = GraphOptions {
            inputs: selection.inputs.clone(),
            outputs: selection.outputs.clone(),
            keeps_all: purpose == Purpose::Describing && selection.outputs.is_empty(),
            allows_unknown_ops: purpose == Purpose::Describing || selection.allow_unknown_ops,
        };
        let model = Self::new(Format::GraphDef, tensorflow::import_graph(graph, &options)?);
        selection.keep_signatures(&model).map(|()| model)
    }

    fn of_tflite(bytes: &bytes::Bytes, selection: &Selection) -> Result<Self> {
        let module = tfmill_model_tflite::import(bytes).map_err(Error::new)?;
        let model = Self::new(Format::Tflite, module);
        selection.keep_signatures(&model)?;
        if !selection.signatures.is_empty() {
            model.run(&["symbol-dce"])?;
        }
        selection.arrange_ends(&model).map(|()| model)
    }

    fn of_bytecode(bytes: &bytes::Bytes, selection: &Selection) -> Result<Self> {
        Self::of_module(tfmill_dialect_vhlo::read(bytes).map_err(Error::new)?.module, selection)
    }

    fn of_text(text: &[u8], name: &str, selection: &Selection) -> Result<Self> {
        if text.trim_ascii().is_empty() {
            bail!("the file is empty");
        }
        let module = parse_module(text, name, &ParseOptions::default())?;
        inline_resources(module, text)?;
        Self::of_module(module, selection)
    }

    fn of_module(module: Op, selection: &Selection) -> Result<Self> {
        let model = Self::new(Format::Mlir, module);
        model.verify()?;
        selection.keep_signatures(&model)?;
        selection.arrange_ends(&model).map(|()| model)
    }

    /// The functions that a user calls: those that are public and not initializers.
    pub(crate) fn signatures(&self) -> impl Iterator<Item = Function> + Clone + use<> {
        let lowered_initializers = tfmill_dialect_runtime::interface::initializers(self.module);
        Function::all_in(self.module).filter(move |function| {
            function.is_public()
                && !lowered_initializers.contains(function)
                && function.entry().is_some()
                && !function.has_attr(saved_model::attr::initializer_type())
        })
    }

    pub(crate) fn verify(&self) -> Result {
        let diagnostics = verify(self.module);
        if diagnostics.is_empty() { Ok(()) } else { Err(Error::of_diagnostics(&diagnostics)) }
    }

    /// Runs passes, given by name. Those for functions nest by themselves.
    pub(crate) fn run(&self, passes: &[&str]) -> Result {
        let Some(watcher) = &self.after_pass else { return self.run_together(passes) };
        passes.iter().try_for_each(|pass| {
            self.run_together(&[pass])?;
            watcher(self, pass.split(' ').next().unwrap_or(pass))
        })
    }

    fn run_together(&self, passes: &[&str]) -> Result {
        let mut pipeline = Pipeline::new(&PASSES, "builtin.module");
        for pass in passes {
            let (name, options) = pass.split_once(' ').unwrap_or((pass, ""));
            pipeline.append(name, options).map_err(Error::new)?;
        }
        self.run_pipeline(&pipeline, &RunOptions::default())
    }

    fn run_pipeline(&self, pipeline: &Pipeline, options: &RunOptions<'_>) -> Result {
        job::check_interruption()?;
        match pipeline.run(self.module, options) {
            (true, _) => Ok(()),
            (false, diagnostics) => Err(Error::of_diagnostics(&diagnostics)),
        }
    }
}
