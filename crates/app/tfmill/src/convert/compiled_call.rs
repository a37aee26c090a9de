//! A quantized SavedModel: one signature, whose only op is an `XlaCallModule`.
//!
//! TensorFlow's own kernels have no useful products of integers, but its XLA compiler does.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::{Interface, tf, types};
use tfmill_ir::{Attr, Editor, Loc, builtin, sym};

use super::{Converted, Options, saved_model, stablehlo};
use crate::selection::keep_one_signature;
use crate::{Format, Model, Result, cut};

/// Of the calling convention. TensorFlow has had it since 2.15.
const VERSION: i64 = 9;

pub(super) fn convert(model: &Model, options: &Options) -> Result<Converted> {
    keep_one_signature(model)?;
    let name = model.default_entry()?.name;
    let remarks = stablehlo::finish(model, options)?;
    let mut artifact = Vec::new();
    tfmill_dialect_vhlo::write(model.module, None)?.write_to(&mut artifact)?;

    let inner = model.default_entry()?.function;
    let (ed, loc) = (&mut Editor::new(), Loc::UNKNOWN);
    let module = builtin::new_module(ed, loc);
    let outer =
        Function::create(ed.at_end(module.body()), loc, &*name, inner.inputs(), inner.outputs());
    let shapes = inner.outputs().iter().map(|ty| types::shape_attr(ty.shape()));
    let call = tf::XlaCallModule
        .at(Loc::named("quantized".into()))
        .operands(outer.arguments())
        .attr(sym!("Sout"), Attr::array(shapes))
        .attr(sym!("module"), Attr::string(artifact))
        .attr(sym!("platforms"), Attr::array(["CPU"]))
        .attr(sym!("disabled_checks"), Attr::array(["platform"]))
        .attr(sym!("version"), VERSION)
        .results(inner.outputs().iter().copied())
        .create(ed.at_end(outer.body()));
    func::Return.at(loc).operands(call.results()).create(ed);
    let Interface { inputs, outputs, .. } = Interface::of(inner);
    cut::set_names(ed, outer, sym!("inputs"), &inputs);
    cut::set_names(ed, outer, sym!("outputs"), &outputs);
    Ok(saved_model::convert(&Model::new(Format::Mlir, module))?.with_summary(&remarks))
}
