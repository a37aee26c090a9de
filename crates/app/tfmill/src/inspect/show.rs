//! A summary as text and as JSON.

use std::fmt::{self, Display};

use serde_json::json;

use super::{Signature, Summary, TensorInfo, Weight};
use crate::Format;

/// How many of the largest weights the text lists.
const LISTED_WEIGHTS: usize = 5;

impl Summary {
    /// What `--json` prints.
    pub fn to_json(&self) -> String {
        let tensor = |info: &TensorInfo| json!({"name": info.name, "dtype": info.dtype, "shape": info.shape});
        let signature = |signature: &Signature| {
            json!({
                "name": signature.name,
                "inputs": Vec::from_iter(signature.inputs.iter().map(tensor)),
                "outputs": Vec::from_iter(signature.outputs.iter().map(tensor)),
            })
        };
        let weight = |weight: &Weight| {
            let mut fields = tensor(&weight.tensor);
            fields["kind"] = json!(if weight.is_variable { "variable" } else { "constant" });
            fields["bytes"] = json!(weight.bytes);
            fields
        };
        let ops = self.ops.iter().map(|(name, count)| (name.clone(), json!(count)));
        let all = json!({
            "format": self.format.name(),
            "tags": self.tags,
            "tensorflow_version": self.tensorflow_version,
            "ends_are_guessed": self.is_guessed,
            "signatures": Vec::from_iter(self.signatures.iter().map(signature)),
            "ops": serde_json::Map::from_iter(ops),
            "weights": Vec::from_iter(self.weights.iter().map(weight)),
            "weight_bytes": total(self.weights.iter().map(|weight| weight.bytes)),
            "assets": self.assets,
        });
        format!("{all:#}")
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.format)?;
        if let Some(version) = &self.tensorflow_version {
            write!(f, " from TensorFlow {}", plain(version))?;
        }
        if !self.tags.is_empty() {
            write!(f, ", tagged {}", plain(&self.tags.join(",")))?;
        }
        writeln!(f)?;
        self.write_signatures(f)?;
        writeln!(f, "\nOps: {}", total(self.ops.iter().map(|op| op.1)))?;
        for (name, count) in &self.ops {
            writeln!(f, "  {count:>7}  {}", plain(name))?;
        }
        self.write_weights(f)?;
        if !self.assets.is_empty() {
            writeln!(f, "\nAssets")?;
        }
        self.assets.iter().try_for_each(|asset| writeln!(f, "  {}", plain(asset)))
    }
}

impl Summary {
    fn write_signatures(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.signatures.is_empty() {
            writeln!(f, "\nNo signatures")?;
        }
        for Signature { name, inputs, outputs } in &self.signatures {
            match self.format {
                Format::GraphDef if self.is_guessed => writeln!(f, "\nLikely inputs and outputs")?,
                Format::GraphDef => writeln!(f, "\nInputs and outputs")?,
                _ => writeln!(f, "\nSignature {}", plain(name))?,
            }
            let width = inputs.iter().chain(outputs).map(|info| info.name.chars().count()).max();
            let width = width.unwrap_or(0).min(60);
            for (role, tensors) in [("input ", inputs), ("output", outputs)] {
                for info in tensors {
                    writeln!(f, "  {role}  {:width$}  {}", plain(&info.name), type_text(info))?;
                }
            }
        }
        Ok(())
    }

    fn write_weights(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let weights = &self.weights;
        let variables = weights.iter().filter(|weight| weight.is_variable).count();
        writeln!(
            f,
            "\nWeights: {} values, {}; variables: {variables}, constants: {}",
            total(weights.iter().map(|weight| weight.elements)),
            size_text(total(weights.iter().map(|weight| weight.bytes))),
            weights.len() - variables,
        )?;
        weights.iter().take(LISTED_WEIGHTS).try_for_each(|Weight { tensor, bytes, .. }| {
            writeln!(
                f,
                "  {:>9}  {}  {}",
                size_text(*bytes),
                plain(&tensor.name),
                type_text(tensor)
            )
        })
    }
}

pub(crate) fn total(counts: impl Iterator<Item = usize>) -> usize {
    counts.fold(0, usize::saturating_add)
}

/// As in `float32[?, 224, 224, 3]`, with `*` for an unknown rank.
pub(crate) fn type_text(info: &TensorInfo) -> String {
    let size = |&size: &i64| if size < 0 { "?".to_owned() } else { size.to_string() };
    let sizes = info.shape.as_ref().map(|shape| Vec::from_iter(shape.iter().map(size)).join(", "));
    format!("{}[{}]", plain(&info.dtype), sizes.as_deref().unwrap_or("*"))
}

pub(crate) fn size_text(bytes: usize) -> String {
    match [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")].iter().find(|unit| bytes as f64 >= unit.0) {
        Some((size, unit)) => format!("{:.1} {unit}", bytes as f64 / size),
        None => format!("{bytes} B"),
    }
}

/// Names from a model stay text, even on a terminal.
pub(crate) fn plain(name: &str) -> String {
    name.replace(char::is_control, "\u{FFFD}")
}
