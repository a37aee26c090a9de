//! For TensorFlow Lite's own tools: modules that keep StableHLO ops.

use tfmill_dialect_hlo::stablehlo;
use tfmill_dialect_standard::{Function, arith};
use tfmill_ir::{Attr, Editor, Op, sym};

use super::freeze::{flatten, freeze_flattened};
use super::hlo;
use crate::{Format, Model, Result};

/// What becomes of the resizes, which StableHLO has no op for.
#[derive(Clone, Copy)]
pub struct Resizes {
    /// They are not taken apart.
    pub are_skipped: bool,
    /// Those that are left become custom calls.
    pub are_smuggled: bool,
}

/// Turns `tf` ops into `stablehlo` ones. An only entry point becomes `@main`.
pub fn lower_to_stablehlo(module: Op, resizes: Resizes) -> Result {
    let model = &Model::new(Format::Mlir, module);
    flatten(model)?;
    hlo::open_calls(model)?;
    freeze_flattened(model)?;
    name_main(module);
    let lowering = format!("tf-stablehlo skip-resize={}", resizes.are_skipped);
    model.run(&["tf-functional-control-flow-to-regions", "inline", &lowering])?;
    if resizes.are_smuggled {
        model.run(&["smuggle-disallowed-ops-pass"])?;
    }
    respell_constants(module);
    model.run(&["mill-unbatch-indexing", "cse", "symbol-dce"])
}

fn respell_constants(module: Op) {
    let ed = &mut Editor::new();
    for op in module.walk_post_order().filter(|op| op.is(arith::Constant) && op.ty().is_tensor()) {
        stablehlo::Constant.at(op.loc()).attrs(op.attrs()).replace(ed.before(op), op);
    }
}

fn name_main(module: Op) {
    let entries: Vec<Function> =
        Function::all_in(module).filter(|function| function.is_public()).collect();
    if let [only] = entries[..]
        && module.lookup_symbol(sym!("main")).is_none()
        && !module.symbol_users().contains_key(&only.name())
    {
        Editor::new().set_attr(only.op(), sym!("sym_name"), Attr::string("main"));
    }
}

/// StableHLO ops become builtins where there are some. The others, and composites, stay.
pub(super) fn to_builtins(model: &Model) -> Result {
    model.run(&[
        "mill-unbatch-indexing",
        "stablehlo-legalize-to-hlo",
        "composite-lowering",
        "prepare-hlo",
        "tfl-legalize-hlo",
        "tfl-legalize-chlo",
        "hlo-legalize-to-stablehlo",
    ])
}
