//! What a model takes, gives and holds.

use std::collections::BTreeMap;
use std::path::Path;

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{Interface, executor, saved_model, types};
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Op, Traits, Type, sym};

use crate::input::Input;
use crate::model::Purpose;
use crate::{Format, Model, Result, Selection};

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

#[derive(Clone, Debug)]
pub struct Signature {
    pub name: String,
    pub inputs: Vec<TensorInfo>,
    pub outputs: Vec<TensorInfo>,
}

#[derive(Clone, Debug)]
pub struct TensorInfo {
    pub name: String,
    /// As NumPy and TensorFlow spell it, such as `float32`.
    pub dtype: String,
    /// `None` for an unknown rank, and -1 for an unknown size.
    pub shape: Option<Vec<i64>>,
}

#[derive(Clone, Debug)]
pub struct Weight {
    pub tensor: TensorInfo,
    pub is_variable: bool,
    pub elements: usize,
    pub bytes: usize,
}

pub fn inspect(path: &Path, selection: &Selection) -> Result<Summary> {
    let model = Model::import_for(Purpose::Describing, Input::open(path)?, selection)?;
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
    Ok(Summary {
        format: model.format,
        is_guessed: model.format == Format::GraphDef && selection.outputs.is_empty(),
        signatures: model.signatures().map(signature).collect(),
        tags: model.tags,
        tensorflow_version: model.tensorflow_version,
        ops,
        weights,
        assets,
    })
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

fn tensor_info(name: String, ty: Type) -> TensorInfo {
    let dtype = match types::data_type_of(ty).map(|row| row.name) {
        Some("half") => "float16".to_owned(),
        Some("float") => "float32".to_owned(),
        Some("double") => "float64".to_owned(),
        Some(name) => name.to_owned(),
        None => ty.element().to_string(),
    };
    TensorInfo { name, dtype, shape: ty.shape().map(<[i64]>::to_vec) }
}

fn is_constant(op: Op) -> bool {
    op.has(Traits::CONSTANT)
        || matches!(op.kind(), tfl::QConst | tfl::SparseConst | tfl::SparseQConst)
}

fn weight(op: Op) -> Option<Weight> {
    let is_variable = op.is(saved_model::GlobalTensor);
    let value = op.attr(sym!("value")).filter(|_| is_variable || is_constant(op))?;
    let name = if is_variable { op.symbol_name() } else { op.loc().layer_name() };
    let (tensor, ty) = (Attr::as_tensor(value)?, value.ty()?);
    let info = tensor_info(name.map_or_else(String::new, |name| name.to_string()), ty);
    Some(Weight { tensor: info, is_variable, elements: tensor.len(), bytes: tensor.byte_len() })
}

/// Leaves out the ops that only hold others together.
fn count_ops(module: Op) -> Vec<(String, usize)> {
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
