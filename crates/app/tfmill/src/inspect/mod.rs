//! What a model takes, gives and holds.

pub(crate) mod show;

use std::collections::BTreeMap;

use tfmill_dialect_standard::{Function, quant};
use tfmill_dialect_tensorflow::{Interface, executor, saved_model, types};
use tfmill_dialect_tflite as tfl;
use tfmill_interpreter::storage_of;
use tfmill_ir::{Op, Traits, Type, sym};

use crate::model::Purpose;
use crate::weights::{Stored, is_constant};
use crate::{Format, Model, Result, Selection, Source, job};

/// What a model takes, gives and holds. Its text is what `tfmill inspect` prints.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    pub format: Format,
    pub tags: Vec<String>,
    pub tensorflow_version: Option<String>,
    /// Whether the inputs and outputs are a guess, as they are for a bare graph.
    pub is_guessed: bool,
    pub signatures: Vec<Signature>,
    /// How many ops there are of each kind, the most frequent first.
    pub ops: Vec<(String, usize)>,
    /// Variables and constants, the largest first.
    pub weights: Vec<Weight>,
    pub assets: Vec<String>,
}

/// A function that users of a model call.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Signature {
    pub name: String,
    pub inputs: Vec<TensorInfo>,
    pub outputs: Vec<TensorInfo>,
}

/// The name and type of a tensor.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TensorInfo {
    pub name: String,
    /// As NumPy and TensorFlow spell it, such as `float32`.
    pub dtype: String,
    /// `None` for an unknown rank, and -1 for an unknown size.
    pub shape: Option<Vec<i64>>,
}

/// A variable or a constant.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Weight {
    pub tensor: TensorInfo,
    pub is_variable: bool,
    pub elements: usize,
    pub bytes: usize,
}

/// Describes a model, even one that cannot be compiled.
pub fn inspect(source: impl Into<Source>, selection: &Selection) -> Result<Summary> {
    let model = Model::import_for(Purpose::Describing, Model::open(&source.into())?, selection)?;
    job::inside(&model.arena, || Ok(summarize(&model, selection)))
}

pub(crate) fn summarize(model: &Model, selection: &Selection) -> Summary {
    let module = model.module;
    let mut weights: Vec<Weight> = module.walk().filter_map(weight).collect();
    weights.sort_by_key(|weight| std::cmp::Reverse(weight.bytes));
    let ops = count_ops(module);
    let assets = module.body().ops().filter(|op| op.is(saved_model::Asset));
    let assets =
        assets.filter_map(|asset| asset.str_attr(sym!("filename"))).map(Into::into).collect();

    // A model that cannot be compiled can still be described, with the shapes that it states.
    let states_shapes = matches!(model.format, Format::SavedModel | Format::Tflite);
    let has_open_shapes = !states_shapes || !selection.inputs.is_empty();
    if has_open_shapes && model.verify().is_ok() {
        _ = model.run(&["tf-shape-inference"]);
    }
    Summary {
        format: model.format,
        is_guessed: model.format == Format::GraphDef && selection.outputs.is_empty(),
        signatures: model.signatures().map(signature).collect(),
        tags: model.tags.clone(),
        tensorflow_version: model.tensorflow_version.clone(),
        ops,
        weights,
        assets,
    }
}

fn signature(function: Function) -> Signature {
    let Interface { name, inputs, outputs } = Interface::of(function);
    let describe = |names: Vec<String>, types: &[Type]| {
        names.into_iter().zip(types).map(|(name, &ty)| tensor_info(name, ty)).collect()
    };
    let (inputs, outputs) =
        (describe(inputs, function.inputs()), describe(outputs, function.outputs()));
    Signature { name, inputs, outputs }
}

pub(crate) fn tensor_info(name: String, ty: Type) -> TensorInfo {
    // A quantized tensor is given and taken as its integers.
    let stored = storage_of(ty).filter(|_| quant::is_quantized(ty)).and_then(Type::of_dtype);
    let dtype = match types::data_type_of(stored.unwrap_or(ty)).map(|row| row.name) {
        Some("half") => "float16".to_owned(),
        Some("float") => "float32".to_owned(),
        Some("double") => "float64".to_owned(),
        Some(name) => name.to_owned(),
        None => ty.element().to_string(),
    };
    TensorInfo { name, dtype, shape: ty.shape().map(<[i64]>::to_vec) }
}

fn weight(op: Op) -> Option<Weight> {
    let Stored { name, ty, tensor } = Stored::of(op)?;
    let is_variable = op.is(saved_model::GlobalTensor);
    Some(Weight {
        tensor: tensor_info(name, ty),
        is_variable,
        elements: tensor.len(),
        bytes: tensor.byte_len(),
    })
}

/// Leaves out the ops that only hold others together.
pub(crate) fn count_ops(module: Op) -> Vec<(String, usize)> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for op in Function::all_in(module).flat_map(|function| function.walk().skip(1)) {
        let name = match op.kind() {
            executor::Graph | executor::Island | executor::NextIterationSource => continue,
            executor::NextIterationSink => "NextIteration",
            _ if op.has(Traits::TERMINATOR) => continue,
            _ if op.dialect_name() == "tfl" && is_constant(op) => continue,
            tfl::Custom => op.str_attr(sym!("custom_code")).unwrap_or(op.name()),
            tfl::Opaque => op.str_attr(sym!("builtin")).unwrap_or(op.name()),
            _ if matches!(op.dialect_name(), "tf" | "tf_executor") => op.info().short_name(),
            _ => op.name(),
        };
        *counts.entry(name).or_default() += 1;
    }
    let mut counts: Vec<_> =
        counts.into_iter().map(|(name, count)| (name.to_owned(), count)).collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts
}
