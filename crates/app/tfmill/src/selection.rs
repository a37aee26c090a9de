//! Which part of a model to use: `--tags`, `--signature`, `--input` and `--output`.

use std::collections::BTreeSet;

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{Interface, saved_model, types};
use tfmill_ir::{Attr, Editor, Name, Visibility, sym};
pub use tfmill_model_tensorflow::Feed;

use crate::error::{bail, list};
use crate::{Error, Model, Result, cut};

pub(crate) const DEFAULT_SIGNATURE: &str = "serving_default";

/// Which part of a model to use. An empty list leaves the choice to the model.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// Those of the SavedModel's graph.
    pub tags: Vec<String>,
    /// Only these are kept.
    pub signatures: Vec<String>,
    /// These come first, in this order.
    pub inputs: Vec<Feed>,
    /// Only these are kept, in this order.
    pub outputs: Vec<String>,
    /// Takes ops that TensorFlow does not have. Their results get the type `T` or `dtype` of the
    /// node, or else `float32`.
    pub allow_unknown_ops: bool,
}

impl Selection {
    pub(crate) fn keep_signatures(&self, model: &Model) -> Result {
        if self.signatures.is_empty() {
            return Ok(());
        }
        let known = signature_names(model);
        if let Some(name) = self.signatures.iter().find(|name| !known.contains(name)) {
            return Err(Error::unknown_name("signature", name, &known));
        }
        hide_signatures(model, |name| !self.signatures.iter().any(|wanted| wanted == name));
        Ok(())
    }

    /// Orders the inputs and outputs of each signature that has those named, and fixes shapes.
    pub(crate) fn arrange_ends(&self, model: &Model) -> Result {
        let interfaces = || Vec::from_iter(model.signatures().map(Interface::of));
        let inputs: Vec<String> = self.inputs.iter().map(|feed| feed.name.clone()).collect();
        let inner_inputs = inner_names(
            model,
            "input",
            &inputs,
            interfaces().into_iter().flat_map(|interface| interface.inputs),
        )?;
        let inner_outputs = inner_names(
            model,
            "output",
            &self.outputs,
            interfaces().into_iter().flat_map(|interface| interface.outputs),
        )?;
        let is_cut = !(inner_inputs.is_empty() && inner_outputs.is_empty());
        if is_cut {
            cut::add_ends(model, &inner_inputs, &inner_outputs)?;
        }

        let ed = &mut Editor::new();
        for (function, interface) in model.signatures().zip(&interfaces()) {
            for feed in &self.inputs {
                if let (Some(index), Some(shape)) =
                    (position(&interface.inputs, &feed.name), &feed.shape)
                {
                    fix_shape(ed, function, index, &feed.name, shape)?;
                }
            }
            order_inputs(ed, function, positions(&interface.inputs, &inputs));
            keep_outputs(ed, function, &positions(&interface.outputs, &self.outputs));
            if is_cut {
                cut::drop_the_rest(function, positions(&interface.inputs, &inputs).len());
            }
        }
        Ok(())
    }
}

/// For a format that holds one signature: keeps `serving_default`, `main` or the only one.
pub(crate) fn keep_one_signature(model: &Model) -> Result {
    let known = signature_names(model);
    let default =
        [DEFAULT_SIGNATURE, "main"].into_iter().find(|name| position(&known, name).is_some());
    match default {
        _ if known.len() == 1 => {}
        Some(default) => hide_signatures(model, |name| name != default),
        None => {
            bail!("this format holds one signature; choose with --signature among {}", list(&known))
        }
    }
    Ok(())
}

fn signature_names(model: &Model) -> Vec<String> {
    model.signatures().map(|function| Interface::of(function).name).collect()
}

/// Makes signatures private. Another may still call them.
fn hide_signatures(model: &Model, is_hidden: impl Fn(&str) -> bool) {
    let ed = &mut Editor::new();
    for function in model.signatures().filter(|&function| is_hidden(&Interface::of(function).name))
    {
        ed.remove_attr(*function, saved_model::attr::exported_names());
        ed.remove_attr(*function, sym!("tf.entry_function"));
        function.retain_signature_attrs(ed, |name, _| !saved_model::is_own_attr(name));
        ed.set_visibility(*function, Visibility::Private);
    }
}

/// `name` and `name:0` are the same tensor.
fn position(names: &[String], wanted: &str) -> Option<usize> {
    names.iter().position(|name| name.trim_end_matches(":0") == wanted.trim_end_matches(":0"))
}

fn positions(names: &[String], wanted: &[String]) -> Vec<usize> {
    wanted.iter().filter_map(|name| position(names, name)).collect()
}

/// Those of `wanted` that are not among the signatures' `ends`. They must be nodes.
fn inner_names<'a>(
    model: &Model,
    what: &str,
    wanted: &'a [String],
    ends: impl Iterator<Item = String>,
) -> Result<Vec<&'a str>> {
    let ends = Vec::from_iter(ends.collect::<BTreeSet<_>>());
    let inner: Vec<&str> =
        wanted.iter().map(String::as_str).filter(|name| position(&ends, name).is_none()).collect();
    if inner.is_empty() {
        return Ok(inner);
    }
    let nodes: BTreeSet<&str> = model.module.walk().filter_map(cut::node_name).collect();
    match inner.iter().find(|name| !nodes.contains(cut::split_tensor_name(name).0)) {
        // Only the names of nodes tend to have slashes.
        Some(name) if name.contains('/') => {
            let known: Vec<String> =
                ends.into_iter().chain(nodes.into_iter().map(str::to_owned)).collect();
            Err(Error::unknown_name(what, name, &known))
        }
        Some(name) => Err(Error::unknown_name(what, name, &ends)),
        None => Ok(inner),
    }
}

fn fix_shape(
    ed: &mut Editor,
    function: Function,
    index: usize,
    name: &str,
    shape: &[i64],
) -> Result {
    let argument = function.body().argument(index);
    let (old, new) = (argument.ty(), argument.ty().with_shape(shape));
    let Some(merged) = types::merge(new, old, false) else {
        bail!("the input `{name}` is a {old}, so it cannot be a {new}");
    };
    ed.set_type(argument, merged);
    function.sync_signature(ed);
    Ok(())
}

/// Moves the arguments at `first` to the front.
fn order_inputs(ed: &mut Editor, function: Function, first: Vec<usize>) {
    let count = function.inputs().len();
    let mut order = Vec::from_iter(0..count);
    order.sort_by_key(|index| first.iter().position(|named| named == index).unwrap_or(usize::MAX));
    if order.is_sorted() {
        return;
    }
    let (attrs, body) = (function.all_arg_attrs(), function.body());
    for &index in &order {
        let old = body.argument(index);
        let new = ed.add_argument(body, old.ty(), old.loc());
        ed.replace_all_uses(old, new);
    }
    ed.retain_arguments(body, |argument| argument.index() >= count);
    function.sync_signature(ed);
    function.set_all_arg_attrs(ed, &picked(&attrs, &order));
    pick_tensor_names(ed, function, sym!("inputs"), &order);
}

fn keep_outputs(ed: &mut Editor, function: Function, kept: &[usize]) {
    if kept.is_empty() {
        return;
    }
    let attrs = function.all_result_attrs();
    function.returns().for_each(|op| ed.set_operands(op, picked(&op.operands().to_vec(), kept)));
    function.sync_signature(ed);
    function.set_all_result_attrs(ed, &picked(&attrs, kept));
    pick_tensor_names(ed, function, sym!("outputs"), kept);
}

/// Keeps `tf.entry_function` in step.
fn pick_tensor_names(ed: &mut Editor, function: Function, which: Name, order: &[usize]) {
    let Some(entry) = function.attr(sym!("tf.entry_function")).and_then(Attr::as_dict) else {
        return;
    };
    let names: Vec<&str> =
        entry.get(which).and_then(Attr::as_str).unwrap_or("").split(',').collect();
    ed.set_attr(
        *function,
        sym!("tf.entry_function"),
        entry.with(which, picked(&names, order).join(",")),
    );
}

fn picked<T: Copy>(items: &[T], order: &[usize]) -> Vec<T> {
    order.iter().filter_map(|&index| items.get(index).copied()).collect()
}
