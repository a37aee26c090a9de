//! The `graphdef` target: one signature, frozen.

use tfmill_dialect_tensorflow::tf::meaning::frugal_folding_attr;
use tfmill_ir::{Attr, Editor};
use tfmill_model_tensorflow::export_frozen_graph;
use tfmill_wire::protobuf::{self, Encoded, Message};
use tfmill_wire::tensorflow::GraphDef;

use super::Converted;
use super::freeze::{freeze, require_signature};
use crate::error::bail;
use crate::selection::keep_one_signature;
use crate::{Model, Result};

/// Protobuf's readers refuse anything larger.
const MAX_SIZE: usize = i32::MAX as usize;

const MAKE_PORTABLE: &[&str] =
    &["mill-drop-identities", "mill-fold-batch-norms", "mill-ungroup-convolutions", "canonicalize"];

const TO_EXECUTOR_FORM: &[&str] = &[
    "tf-functional-to-executor-conversion",
    "tf-executor-break-up-islands",
    "mill-drop-idle-controls",
    "tf-verify-for-export",
];

pub(super) fn to_binary(model: &Model) -> Result<Converted> {
    let encoded = encode_within_limit(&frozen_graph(model)?)?;
    Ok(Converted::new(move |out| encoded.write_to(out)))
}

pub(super) fn to_text(model: &Model) -> Result<Converted> {
    let graph = frozen_graph(model)?;
    Ok(Converted::new(move |out| protobuf::print(&graph, out)))
}

pub(super) fn encode_within_limit(message: &dyn Message) -> Result<Encoded> {
    let encoded = protobuf::encode(message);
    if encoded.size() > MAX_SIZE {
        let advice = "a .tflite or .mlirbc file has no such limit, nor do a SavedModel's variables";
        bail!(
            "the graph takes {} bytes, and a protobuf holds at most 2 GiB; {advice}",
            encoded.size()
        );
    }
    Ok(encoded)
}

fn frozen_graph(model: &Model) -> Result<GraphDef> {
    require_signature(model)?;
    keep_one_signature(model)?;
    Editor::new().set_attr(model.module, frugal_folding_attr(), Attr::unit());
    freeze(model)?;
    model.run(MAKE_PORTABLE)?;
    model.run(TO_EXECUTOR_FORM)?;
    let main = model.signatures().next().expect("one signature was kept");
    Ok(export_frozen_graph(main)?)
}
