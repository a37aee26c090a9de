//! Cuts a signature short at nodes inside it, which `--input` and `--output` name.
//!
//! Calls are inlined, and a node is then found by the name in its location. It becomes one more
//! input or output, which [`crate::Selection`] treats like the others.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{Interface, saved_model, types};
use tfmill_ir::{Access, Attr, Dict, Editor, HashSet, Name, Op, Value, sym};

use crate::error::bail;
use crate::selection::keep_one_signature;
use crate::{Error, Model, Result};

pub(crate) const INLINE: &[&str] = &[
    "symbol-dce",
    "tf-strip-noinline-attribute",
    "mill-functionalize-control-flow",
    "tf-executor-to-functional-conversion",
    "tf-region-control-flow-to-functional",
    // Simplifying would remove nodes that can be named.
    "inline default-pipeline=''",
    "symbol-dce",
];

/// The name of the node that an op came from.
pub(crate) fn node_name(op: Op) -> Option<&'static str> {
    op.loc().layer_name()?.as_str().split('@').next()
}

/// The node and output of `node` or `node:1`.
pub(crate) fn split_tensor_name(name: &str) -> (&str, usize) {
    let split = name.rsplit_once(':').and_then(|(node, index)| Some((node, index.parse().ok()?)));
    split.unwrap_or((name, 0))
}

pub(crate) fn add_ends(model: &Model, inputs: &[&str], outputs: &[&str]) -> Result {
    keep_one_signature(model)?;
    model.run(INLINE)?;
    let Some(function) = model.signatures().next() else { bail!("the model has no signature") };
    let Some(end) = function.region(0).only_block().and_then(|block| block.terminator()) else {
        bail!("a function of several blocks cannot be cut");
    };
    let (ed, mut interface) = (&mut Editor::new(), Interface::of(function));
    let port = |name: &str| match saved_model::has_semantics(model.module) {
        true => Dict::new([(saved_model::attr::index_path(), Attr::array([name]))]),
        false => Dict::empty(),
    };

    let (mut arg_attrs, mut result_attrs) = (function.all_arg_attrs(), function.all_result_attrs());
    for &name in outputs {
        ed.append_operands(end, [find(function, name)?]);
        result_attrs.push(port(name));
        interface.outputs.push(name.to_owned());
    }
    for &name in inputs {
        let (value, index) = (find(function, name)?, interface.inputs.len());
        let argument =
            ed.insert_argument(function.body(), index, types::drop_ref(value.ty()), value.loc());
        ed.replace_all_uses(value, argument);
        arg_attrs.insert(index, port(name));
        interface.inputs.push(name.to_owned());
    }
    function.sync_signature(ed);
    function.set_all_arg_attrs(ed, &arg_attrs);
    function.set_all_result_attrs(ed, &result_attrs);
    set_names(ed, function, sym!("inputs"), &interface.inputs);
    set_names(ed, function, sym!("outputs"), &interface.outputs);
    Ok(())
}

fn find(function: Function, name: &str) -> Result<Value> {
    let (node, index) = split_tensor_name(name);
    let mut found = function.body().ops().filter(|&op| node_name(op) == Some(node));
    match (found.next(), found.next()) {
        (Some(op), None) => op
            .results()
            .get(index)
            .ok_or_else(|| Error::new(format!("the node `{node}` has no output {index}"))),
        (None, _) => bail!(
            "cannot cut at `{name}`: it is a call, or in a branch, a loop or another signature"
        ),
        _ => bail!("cannot cut at `{name}`: several nodes have that name"),
    }
}

pub(crate) fn set_names(ed: &mut Editor, function: Function, which: Name, names: &[String]) {
    let entry =
        function.attr(sym!("tf.entry_function")).and_then(Attr::as_dict).unwrap_or_default();
    ed.set_attr(*function, sym!("tf.entry_function"), entry.with(which, names.join(",")));
}

/// Removes the ops that neither an output nor a change of state needs, and then the inputs that
/// are neither used nor among the first `named`.
pub(crate) fn drop_the_rest(function: Function, named: usize) {
    let (ed, block) = (&mut Editor::new(), function.body());
    let changes_state = |op: Op| {
        let is_handle = |value: Value| types::is_resource(value.ty()) || types::is_ref(value.ty());
        op.operands().any(is_handle)
            && !op.all_effects(|effects| effects.iter().all(|effect| effect.access == Access::Read))
    };
    for op in block.ops_reversed().skip(1) {
        if op.is_unused() && !changes_state(op) {
            ed.erase(op);
        }
    }
    let is_kept = |argument: &Value| argument.index() < named || !argument.is_unused();
    let kept: HashSet<usize> = block.arguments().filter(is_kept).map(Value::index).collect();
    let inputs = Interface::of(function).inputs.into_iter().enumerate();
    let inputs: Vec<String> =
        inputs.filter(|(index, _)| kept.contains(index)).map(|input| input.1).collect();
    function.retain_arguments(ed, |index| kept.contains(&index));
    set_names(ed, function, sym!("inputs"), &inputs);
}
