//! The `tflite` target: every signature, in builtin ops.

use std::collections::BTreeSet;

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{saved_model, tf};
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Editor, Op, release_unused_tensors, sym};
use tfmill_model_tflite::{ExportOptions, can_export, export, is_imported};
use tfmill_passes_graph::import_vocabularies;

use super::freeze::{SIMPLIFY, flatten, refuse_state};
use super::unsupported::refuse;
use super::{
    Converted, Options, devices, foreign, fused_lstm, hlo, lite_hlo, loop_shapes, quantize,
};
use crate::error::{bail, list};
use crate::{Format, Model, Result};

/// Each stage may replace weights, so those left behind are freed after it.
const SIMPLIFYING: &[&[&str]] = &[
    SIMPLIFY,
    // A conditional whose condition turned out to be constant has become a call.
    &["inline", "symbol-dce", "mill-drop-identities", "tf-shape-inference"],
    &["mill-single-precision", "tf-guarantee-all-funcs-one-use", "mill-dense-tensor-lists"],
    SIMPLIFY,
];

/// On the way through regions, weights that a loop only passes on become constants of its body.
const SINKING_WEIGHTS: &[&str] = &[
    "tf-functional-control-flow-to-regions",
    "inline",
    "canonicalize",
    "cse",
    "tf-remove-unused-while-results",
    "tf-region-control-flow-to-functional",
    "symbol-dce",
    "mill-drop-identities",
];

const LEGALIZING: &[&[&str]] = &[
    &[
        "mill-keep-trained-ranges",
        "mill-lower-to-builtins",
        "mill-share-sizes",
        "tfl-prepare-tf allow-unknown-channels=true infer-shapes=true \
         keep-weight-ranges=true identify-dilations=false",
        "cse",
    ],
    &["tfl-legalize-variables-tf", "tfl-legalize-hashtables-tf", "tfl-legalize-tf"],
];

const CHOOSING_PRODUCTS: &[&str] = &["tfl-optimize-batch-matmul"];

const OPTIMIZING: &[&[&str]] = &[&["mill-sink-transposes", "tfl-optimize", "cse", "symbol-dce"]];

pub(super) fn convert(model: &Model, options: &Options) -> Result<Converted> {
    let is_imported = is_imported(model.module);
    if !is_imported {
        legalize(model, options)?;
    }
    if !options.allow_custom {
        refuse_custom_ops(model.module)?;
    }
    let quantize = |how| quantize::apply(model, how, options.runtime);
    let remarks = options.quantization.as_ref().map(quantize).transpose()?.unwrap_or_default();
    let partition = devices::partition(model, &options.devices)?;
    let options = ExportOptions {
        names_from_signatures: !is_imported,
        runtime: options.runtime,
        ..ExportOptions::default()
    };
    let file = export(model.module, options)?;
    let (size, ops, runtime) = (file.size(), file.operator_count, file.oldest_runtime);
    let summary = format!("{size} bytes, {ops} ops, for TensorFlow Lite {runtime} or later");
    let lines = [vec![summary], remarks, partition].concat();
    Ok(Converted::new(move |out| file.write_to(out)).with_summary(&lines))
}

/// For `tf_tfl_translate`, which keeps the names of functions and may unroll batched products.
/// With `keeps_hlo`, composites and the StableHLO ops without a builtin stay.
pub fn lower_for_tflite(module: Op, unrolls_products: bool, keeps_hlo: bool) -> Result {
    let middle = match unrolls_products {
        true => [&[&["tf-unroll-batch-matmul"][..]], LEGALIZING],
        false => [LEGALIZING, &[CHOOSING_PRODUCTS]],
    };
    lower(
        &Model::new(Format::Mlir, module),
        keeps_hlo,
        &[SIMPLIFYING, &middle.concat(), OPTIMIZING].concat(),
    )
}

fn lower(model: &Model, keeps_hlo: bool, stages: &[&[&str]]) -> Result {
    flatten(model)?;
    hlo::open_calls(model)?;
    if keeps_hlo {
        lite_hlo::to_builtins(model)?
    } else {
        hlo::to_tensorflow(model, true)?
    }
    model.run(&["tf-guarantee-all-funcs-one-use", "mill-tensor-arrays-to-lists"])?;
    settle_state(model)?;
    for stage in stages {
        model.run(stage)?;
        release_unused_tensors(model.module);
    }
    call_initializers(model)
}

fn legalize(model: &Model, options: &Options) -> Result {
    if options.fused_lstm {
        fused_lstm::fuse(model)?;
    }
    lower(
        model,
        false,
        &[SIMPLIFYING, &[SINKING_WEIGHTS], LEGALIZING, &[CHOOSING_PRODUCTS], OPTIMIZING].concat(),
    )?;
    if options.fused_lstm {
        fused_lstm::settle_states(model)?;
    }
    model.run(&["mill-use-trained-ranges"])?;
    let ops = Function::all_in(model.module).flat_map(|function| function.region(0).walk());
    let (flex, others): (Vec<Op>, Vec<Op>) = ops
        .filter(|&op| !is_runnable(op))
        .partition(|&op| options.allow_flex && foreign::can_be_flex(op));
    let (custom, refused): (Vec<Op>, Vec<Op>) =
        others.into_iter().partition(|&op| options.allow_custom && foreign::can_be_custom(op));
    let advice = match refused.iter().copied().all(foreign::can_be_flex) {
        true => "--allow-flex keeps them, if your app links TensorFlow's own kernels",
        false => {
            "try fixing the input shapes with --input, or cutting the graph short with --output"
        }
    };
    refuse(refused.into_iter(), "TensorFlow Lite", advice)?;
    let ed = &mut Editor::new();
    flex.into_iter().try_for_each(|op| foreign::make_flex(ed, op))?;
    custom.into_iter().try_for_each(|op| foreign::make_custom(ed, op))?;
    model.verify()
}

/// Variables that nothing writes become constants. The others, and tables, get initializers.
fn settle_state(model: &Model) -> Result {
    if !saved_model::has_semantics(model.module) {
        loop_shapes::settle(model);
        model.run(SIMPLIFY)?;
        return refuse_state(model.module);
    }
    model.run(&[
        "tf-saved-model-optimize-global-tensors",
        "tf-saved-model-freeze-global-tensors allow-mutable-tensors=true",
        "mill-unfreeze-variables",
        "tf-saved-model-asset-sinking",
        "mill-forward-variables",
        "canonicalize",
    ])?;
    let read = |name: &str| {
        let content = model.folder.read(&format!("assets/{}", name.trim_start_matches("assets/")));
        content.map(|bytes| bytes.to_vec()).map_err(|error| error.to_string())
    };
    for initializer in saved_model::initializers(model.module) {
        import_vocabularies(&mut Editor::new(), *initializer, &read)?;
    }
    loop_shapes::settle(model);
    refuse_unassigned_variables(model.module)
}

/// A checkpoint may lack a variable. The runtime would fail only once it is read.
fn refuse_unassigned_variables(module: Op) -> Result {
    let name = |handle: Op| handle.str_attr(sym!("shared_name")).unwrap_or_default().to_owned();
    let handles: Vec<Op> = module.walk().filter(|op| op.is(tf::VarHandleOp)).collect();
    let is_assigned = |handle: &&Op| handle.users().any(|user| user.is(tf::AssignVariableOp));
    let assigned: BTreeSet<String> =
        handles.iter().filter(is_assigned).copied().map(name).collect();
    let all: BTreeSet<String> = handles.into_iter().map(name).collect();
    let missing: Vec<String> = all.difference(&assigned).cloned().collect();
    if !missing.is_empty() {
        bail!("the model has no value for the variables {}", list(&missing));
    }
    Ok(())
}

/// Initializers that do nothing are dropped, and signatures call the others.
fn call_initializers(model: &Model) -> Result {
    let ed = &mut Editor::new();
    let (idle, busy): (Vec<Function>, Vec<Function>) = (saved_model::initializers(model.module)
        .into_iter())
    .partition(|function| function.body().body_ops().all(Op::has_no_effects));
    for session in model.module.body().ops().filter(|op| op.is(saved_model::SessionInitializer)) {
        ed.set_attr(session, sym!("initializers"), Attr::array(busy.iter().map(|f| f.symbol())));
    }
    idle.into_iter().for_each(|function| ed.erase(*function));
    model.run(&["tfl-insert-call-once-op"])
}

fn is_runnable(op: Op) -> bool {
    can_export(op) && (op.dialect_name() != "tfl" || tfl::check_runnable(op)) && !exceeds_kernel(op)
}

/// Limits of kernels that the dialect does not state.
fn exceeds_kernel(op: Op) -> bool {
    match op.kind() {
        tfl::RFFT2d => {
            let lengths = op.operand(1).constant_ints().unwrap_or_default();
            lengths.iter().any(|length| length.count_ones() != 1)
        }
        // The result keeps the shape that the file states, whatever the variable holds.
        tfl::ReadVariable => op.ty().rank().is_some() && op.ty().static_shape().is_none(),
        _ => false,
    }
}

fn refuse_custom_ops(module: Op) -> Result {
    let names = module.walk().filter_map(|op| op.str_attr(sym!("custom_code")).map(str::to_owned));
    let names = names.filter(|name| !name.starts_with(foreign::FLEX_PREFIX));
    let names = Vec::from_iter(names.collect::<BTreeSet<_>>());
    if !names.is_empty() {
        let names = list(&names);
        bail!("the runtime has no kernel for {names}; if your app has one, add --allow-custom");
    }
    Ok(())
}
