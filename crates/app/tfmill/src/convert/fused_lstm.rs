//! `--fused-lstm`: the runtime's own op for the layers that Keras 2 labels as LSTMs.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, Op, sym};

use crate::error::bail;
use crate::{Model, Result};

/// The labels are on functions, so this comes before inlining.
const FUSING: &[&str] = &[
    "symbol-dce",
    "tf-executor-graph-pruning",
    "mill-functionalize-control-flow",
    "tf-executor-to-functional-conversion",
    "tf-guarantee-all-funcs-one-use",
    "tf-shape-inference",
    "canonicalize",
    "tfl-prepare-composite-funcs-tf",
];

fn fused_ops(model: &Model) -> impl Iterator<Item = Op> {
    model.module.walk().filter(|op| op.is(tfl::UnidirectionalSequenceLSTM))
}

pub(super) fn fuse(model: &Model) -> Result {
    let ed = &mut Editor::new();
    for function in Function::all_in(model.module) {
        ed.remove_attr(function.op(), sym!("tf._implements"));
    }
    model.run(FUSING)?;
    if fused_ops(model).next().is_none() {
        bail!(
            "--fused-lstm found no layer to fuse; it needs a Keras 2 LSTM with the default \
             activations and a fixed batch size, without a mask or returned states"
        );
    }
    // TensorFlow clips the cell at 10, which the layer does not do.
    fused_ops(model).for_each(|op| ed.set_attr(op, sym!("cell_clip"), 0f32));
    Ok(())
}

/// The runtime starts each state at zero, in a tensor of its own.
pub(super) fn settle_states(model: &Model) -> Result {
    for op in fused_ops(model) {
        let mut states = op.operand_uses().filter(|used| tfl::is_state_operand(op, used.index()));
        if !states
            .all(|used| used.value().constant_tensor().and_then(|x| x.splat_value()) == Some(0.0))
        {
            bail!("--fused-lstm cannot take a layer that is given its initial state");
        }
    }
    model.run(&["tfl-split-merged-operands"])
}
