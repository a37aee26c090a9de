//! Gives a subgraph other inputs and outputs, by the names of their tensors.

use tfmill_dialect_standard::Function;
use tfmill_ir::{Attr, Editor, HashMap, Op, Value, sym};

use super::UpstreamForm;
use crate::export::subgraph::layer_name;

pub fn at_tensors(ed: &mut Editor, function: Function, form: &UpstreamForm) -> Result<(), String> {
    let values = function.arguments().chain(function.body().ops().flat_map(Op::results));
    let by_name: HashMap<String, Value> = values.map(|value| (layer_name(value), value)).collect();
    let find = |names: &[String]| -> Result<Vec<Value>, String> {
        let find = |name| by_name.get(name).copied().ok_or(format!("it has no tensor `{name}`"));
        names.iter().map(find).collect()
    };
    let (inputs, outputs) = (find(&form.inputs)?, find(&form.outputs)?);
    if let Some(end) = function.returns().next().filter(|_| !outputs.is_empty()) {
        ed.set_operands(end, outputs);
        set_names(ed, function, "outputs", &form.outputs);
    }
    let old_count = function.arguments().len();
    for &input in &inputs {
        let argument = ed.add_argument(function.body(), input.ty(), input.loc());
        ed.replace_all_uses(input, argument);
    }
    for op in function.body().ops_reversed().filter(|_| form.prunes) {
        if op.is_unused() && op.next().is_some() {
            ed.erase(op);
        }
    }
    function.sync_signature(ed);
    if !inputs.is_empty() {
        if let Some(needed) = function.arguments().take(old_count).find(|old| !old.is_unused()) {
            return Err(format!("`{}` is needed, but is not an input", layer_name(needed)));
        }
        function.retain_arguments(ed, |index| index >= old_count);
        set_names(ed, function, "inputs", &form.inputs);
    }
    Ok(())
}

fn set_names(ed: &mut Editor, function: Function, side: &str, names: &[String]) {
    let key = sym!("tf.entry_function");
    let entry = function.attr(key).and_then(Attr::as_dict).unwrap_or_default();
    let entry = entry.with(side.into(), Attr::string(names.join(",")));
    ed.set_attr(function.op(), key, entry.as_attr());
}
