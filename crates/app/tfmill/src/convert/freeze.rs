//! The stage that targets share: calls inlined, and variables turned into constants.
//!
//! It leaves one public function for each signature, made of plain `tf` ops with inferred shapes,
//! and the private functions that control flow needs. `Interface::of` gives their names.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{saved_model, tf, types};
use tfmill_ir::{Attr, Editor, Op, sym};

use crate::error::{bail, list};
use crate::{Format, Model, Result};

const FLATTEN: &[&str] = &[
    "tf-strip-noinline-attribute",
    "mill-functionalize-control-flow",
    "tf-executor-to-functional-conversion",
    "tf-region-control-flow-to-functional",
    "inline",
    "symbol-dce",
    "mill-drop-identities",
    "tf-device-decompose-resource-ops",
    "mill-hoist-variable-reads",
    "symbol-dce",
];

pub(super) const SIMPLIFY: &[&str] = &["tf-shape-inference", "canonicalize", "cse", "symbol-dce"];

const TRY_INSTEAD: &str = "`--to saved-model` keeps its state";

pub(super) fn require_signature(model: &Model) -> Result {
    // Only a signature names the tensors of its function; other exported functions do not.
    let is_signature = |function: Function| {
        model.format != Format::SavedModel || function.has_attr(sym!("tf.entry_function"))
    };
    if !model.signatures().any(is_signature) {
        bail!("the model has no signature; save it with `signatures=`, or use `--to mlir`");
    }
    Ok(())
}

/// The first step of freezing: plain functions, with their calls inlined.
pub(crate) fn flatten(model: &Model) -> Result {
    require_signature(model)?;
    model.run(&["symbol-dce", "tf-executor-graph-pruning"])?;
    model.run(FLATTEN)?;
    super::loop_shapes::settle(model);
    Ok(())
}

pub(crate) fn freeze(model: &Model) -> Result {
    flatten(model)?;
    freeze_flattened(model)
}

pub(super) fn freeze_flattened(model: &Model) -> Result {
    if model.module.has_attr(saved_model::attr::semantics()) {
        // Initializers go only now, so that a variable which one of them writes is seen to change.
        model.run(&["tf-saved-model-optimize-global-tensors"])?;
        drop_initializers(model.module);
        refuse_unfreezable_variables(model)?;
        model.run(&["tf-saved-model-freeze-global-tensors"])?;
    }
    model.run(SIMPLIFY)?;
    refuse_state(model.module)?;
    model.verify()
}

fn drop_initializers(module: Op) {
    let ed = &mut Editor::new();
    for op in module.body().ops() {
        if op.is(saved_model::SessionInitializer)
            || op.has_attr(saved_model::attr::initializer_type())
        {
            ed.erase(op);
        }
    }
}

fn refuse_unfreezable_variables(model: &Model) -> Result {
    let (mut written, mut others) = (Vec::new(), Vec::new());
    for function in model.signatures() {
        for argument in function.arguments().filter(|argument| !argument.is_unused()) {
            let bound = function.arg_attr(argument.index(), saved_model::attr::bound_input());
            let Some(global) = bound.and_then(|symbol| function.resolve(symbol)) else { continue };
            let name = global.symbol_name().map_or_else(String::new, |name| name.to_string());
            if global.is(saved_model::Asset) {
                bail!(
                    "the model cannot be frozen, because it reads the asset `{name}`; {TRY_INSTEAD}"
                );
            }
            let is_only_read = argument.users().all(|user| user.is(tf::ReadVariableOp));
            match (global.has_attr(sym!("is_mutable")), is_only_read) {
                (false, true) if global.has_attr(sym!("value")) => {}
                (true, false) => written.push(name),
                _ => others.push(name),
            }
        }
    }
    if !written.is_empty() {
        bail!(
            "the model cannot be frozen, because it may write {}; {TRY_INSTEAD}",
            variables(&written)
        );
    }
    if !others.is_empty() {
        let needs = "a value, a fixed shape, and no writer in an initializer or another signature";
        bail!("cannot freeze {}: a variable needs {needs}; {TRY_INSTEAD}", variables(&others));
    }
    Ok(())
}

fn variables(names: &[String]) -> String {
    format!("the variable{} {}", if names.len() == 1 { "" } else { "s" }, list(names))
}

/// What is left of variables and tables has no value without an initializer.
pub(super) fn refuse_state(module: Op) -> Result {
    let name = |op: Op| {
        let shared =
            op.attr(sym!("shared_name")).and_then(Attr::as_str).filter(|name| !name.is_empty());
        shared.or(op.loc().layer_name().map(|name| name.as_str())).unwrap_or(op.name()).to_owned()
    };
    let is_variable =
        |op: &Op| matches!(op.kind(), tf::VarHandleOp | tf::VariableV2 | tf::Variable);
    let is_table = |op: &Op| {
        op.name().contains("HashTable")
            && op.results().types().any(|ty| types::is_resource(ty) || types::is_ref(ty))
    };
    let found: Vec<String> = module.walk().filter(is_variable).map(name).collect();
    if !found.is_empty() {
        let found = variables(&found);
        bail!(
            "the model cannot be frozen, because it writes, or has no value for, {found}; {TRY_INSTEAD}"
        );
    }
    let tables: Vec<String> = module.walk().filter(is_table).map(name).collect();
    if !tables.is_empty() {
        let tables = list(&tables);
        bail!(
            "the model cannot be frozen, because an initializer fills the table {tables}; {TRY_INSTEAD}"
        );
    }
    Ok(())
}
