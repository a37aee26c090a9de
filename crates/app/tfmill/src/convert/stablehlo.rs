//! The `stablehlo` target: one signature as a public `@main` of portable ops.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::tf::meaning::frugal_folding_attr;
use tfmill_dialect_tensorflow::{Interface, tf};
use tfmill_ir::{Attr, Dict, Editor, Op, OpKind, Traits, Value, release_unused_tensors, sym};
use tfmill_passes_portable::ops_with_a_stablehlo_form;
use tfmill_syntax::{PrintOptions, print_op};

use super::freeze::{SIMPLIFY, flatten, freeze_flattened, require_signature};
use super::unsupported::refuse;
use super::{Converted, Options, hlo, quantize};
use crate::selection::keep_one_signature;
use crate::{Model, Result};

/// Their lowerings end in TensorFlow Lite's own ops.
const ONLY_IN_TFLITE: [OpKind; 2] = [tf::NonMaxSuppressionV4, tf::NonMaxSuppressionV5];

const DENSE_LISTS: &[&str] = &["tf-guarantee-all-funcs-one-use", "mill-dense-tensor-lists"];

const TO_REGIONS: &[&str] = &[
    "tf-functional-control-flow-to-regions",
    "inline",
    "symbol-dce",
    "mill-drop-identities",
    "tf-remove-unused-while-results",
    "canonicalize",
    "mill-presize-loop-buffers",
];

pub(super) fn to_text(model: &Model, options: &Options) -> Result<Converted> {
    let (module, remarks) = (model.module, finish(model, options)?);
    let options = PrintOptions { local_scope: true, ..PrintOptions::default() };
    let text =
        Converted::new(move |out| print_op(module, &options, out).and_then(|()| writeln!(out)));
    Ok(text.with_summary(&remarks))
}

pub(super) fn to_artifact(model: &Model, options: &Options) -> Result<Converted> {
    let mut remarks = finish(model, options)?;
    let artifact = tfmill_dialect_vhlo::write(model.module, None)?;
    remarks.insert(0, format!("for StableHLO {} or later", artifact.version));
    Ok(Converted::new(move |out| artifact.write_to(out)).with_summary(&remarks))
}

/// Lowers and quantizes the model. Gives what is to be said about it.
pub(super) fn finish(model: &Model, options: &Options) -> Result<Vec<String>> {
    lower(model)?;
    let remarks = options.quantization.as_ref().map(|how| quantize::apply_to_stablehlo(model, how));
    let remarks = remarks.transpose()?.unwrap_or_default();
    model.verify().map(|()| remarks)
}

fn lower(model: &Model) -> Result {
    require_signature(model)?;
    keep_one_signature(model)?;
    Editor::new().set_attr(model.module, frugal_folding_attr(), Attr::unit());
    flatten(model)?;
    hlo::open_calls(model)?;
    model.run(&["tf-guarantee-all-funcs-one-use", "mill-tensor-arrays-to-lists"])?;
    freeze_flattened(model)?;

    let kept: Vec<&str> =
        ops_with_a_stablehlo_form().chain(ONLY_IN_TFLITE).map(|kind| kind.name()).collect();
    let others = format!("mill-lower-to-builtins except={}", kept.join(","));
    // Either set of rules may make ops of the other.
    let expanding =
        [&others, "mill-expand-for-stablehlo", &others, "mill-expand-for-stablehlo", "cse"];
    let calls = ["inline", "symbol-dce", "mill-drop-identities", "tf-shape-inference"];
    for stage in [&calls, DENSE_LISTS, SIMPLIFY, TO_REGIONS, &expanding] {
        model.run(stage)?;
        release_unused_tensors(model.module);
    }
    let main = model.signatures().next().expect("one signature was kept");
    let interface = Interface::of(main);
    drop_tensorflow_attrs(model.module, main, &interface);
    model.run(&["mill-tf-to-stablehlo"])?;

    let is_portable =
        |op: Op| op.dialect_name() == "stablehlo" || matches!(op.kind(), func::Call | func::Return);
    let ops = Function::all_in(model.module).flat_map(|function| function.region(0).walk());
    let left = ops
        .filter(|&op| !is_portable(op) && !op.has(Traits::TERMINATOR) && !op.has(Traits::CONSTANT));
    let advice = "StableHLO has no strings, tables or shapes that depend on data; --output cuts a graph short";
    refuse(left, "StableHLO", advice)?;
    model.run(&["canonicalize", "cse", "symbol-dce"])?;

    let values = model.module.walk().flat_map(Op::results).chain(main.arguments());
    if values.map(Value::ty).any(|ty| ty.is_tensor() && ty.static_shape().is_none()) {
        Editor::new().set_attr(model.module, sym!("jax.uses_shape_polymorphism"), true);
    }
    Ok(())
}

/// Only the names of inputs and outputs stay.
fn drop_tensorflow_attrs(module: Op, main: Function, interface: &Interface) {
    let ed = &mut Editor::new();
    let is_foreign = |name: &str| {
        name.starts_with(['_']) || name.starts_with("tf") || name == frugal_folding_attr().as_str()
    };
    for op in module.body().ops().chain([module]) {
        ed.set_attrs(op, op.attrs().filtered(|name, _| !is_foreign(&name)));
    }
    if let Some(other) = module.lookup_symbol(sym!("main")).filter(|&other| other != main.op()) {
        let name = module.unused_symbol_name("main");
        ed.set_attr(other, sym!("sym_name"), Attr::string(name.as_str()));
        module
            .walk()
            .for_each(|op| ed.rename_symbol_refs(op, &|old| (old == sym!("main")).then_some(name)));
    }
    ed.set_attr(main.op(), sym!("sym_name"), Attr::string("main"));
    let named = |names: &[String]| -> Vec<Dict> {
        names
            .iter()
            .map(|name| Dict::new([(sym!("tf._user_specified_name"), Attr::string(name))]))
            .collect()
    };
    main.set_all_arg_attrs(ed, &named(&interface.inputs));
    main.set_all_result_attrs(ed, &named(&interface.outputs));
}
