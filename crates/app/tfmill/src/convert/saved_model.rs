//! The `saved-model` target: the signatures as they are, with their variables, tables and assets.

use std::collections::BTreeMap;

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{Interface, saved_model};
use tfmill_model_tensorflow::{CHECKPOINT_PREFIX, ExportedModel, export_saved_model};
use tfmill_wire::{Bytes, checkpoint};

use super::Converted;
use super::freeze::require_signature;
use super::graph_def::encode_within_limit;
use crate::selection::DEFAULT_SIGNATURE;
use crate::{Error, Model, Result};

/// A model that was imported is in this form already, but MLIR need not be.
const TO_EXECUTOR_FORM: &[&str] = &[
    "symbol-dce",
    "tf-region-control-flow-to-functional",
    "tf-functional-to-executor-conversion",
    "tf-executor-break-up-islands",
];

pub(super) fn convert(model: &Model) -> Result<Converted> {
    require_signature(model)?;
    model.run(TO_EXECUTOR_FORM)?;
    let ExportedModel { model: message, variables, assets } =
        export_saved_model(model.module, &named_signatures(model))?;
    let encoded = encode_within_limit(&message)?;
    let assets = read_assets(model, &assets)?;
    Ok(Converted::folder(move |folder| {
        folder.write("saved_model.pb", |out| encoded.write_to(out))?;
        if !variables.is_empty() {
            let mut index = Vec::new();
            folder.write(&format!("{CHECKPOINT_PREFIX}{}", checkpoint::SHARD_SUFFIX), |out| {
                checkpoint::write(&variables, out).map(|written| index = written)
            })?;
            folder.write(&format!("{CHECKPOINT_PREFIX}{}", checkpoint::INDEX_SUFFIX), |out| {
                out.write_all(&index)
            })?;
        }
        assets
            .iter()
            .try_for_each(|(path, content)| folder.write(path, |out| out.write_all(content)))
    }))
}

/// The one function of a bare graph becomes the default signature.
fn named_signatures(model: &Model) -> Vec<(String, Function)> {
    let name = |function: Function| match Interface::of(function).name {
        name if name == "main" && !saved_model::is_exported(*function) => {
            DEFAULT_SIGNATURE.to_owned()
        }
        name => name,
    };
    model.signatures().map(|function| (name(function), function)).collect()
}

fn read_assets(model: &Model, names: &[String]) -> Result<BTreeMap<String, Bytes>> {
    let read = |name: &String| {
        let path = format!("assets/{name}");
        let content = model.folder.read(&path);
        Ok((path, content.map_err(|error| Error::new(format!("cannot copy an asset: {error}")))?))
    };
    names.iter().map(read).collect()
}
