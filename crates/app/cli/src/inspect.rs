//! `tfmill inspect`.

use std::ffi::OsString;
use std::fmt::{self, Display};
use std::path::PathBuf;

use lexopt::prelude::*;
use serde_json::json;
use tfmill::{Format, Selection, Signature, Summary, TensorInfo, Weight};

use crate::exit::{self, Failure};
use crate::selection;

const USAGE: &str = "\
tfmill inspect MODEL [--json]

Shows a model's signatures, ops and weights.

  --json                 Print all of it as JSON
";

/// How many of the largest weights the text lists.
const LISTED_WEIGHTS: usize = 5;

pub fn run(arguments: &[OsString]) -> Result<(), Failure> {
    let (mut input, mut as_json, mut selection) = (None, false, Selection::default());
    let mut parser = lexopt::Parser::from_args(arguments);
    while let Some(argument) = parser.next()? {
        match argument {
            Short('h') | Long("help") => {
                return exit::print(format_args!("{USAGE}  {}", selection::USAGE));
            }
            Long("json") => as_json = true,
            Long(flag) if selection::FLAGS.contains(&flag) => {
                selection::set(&mut selection, &String::from(flag), parser.value()?.string()?)?;
            }
            Value(path) if input.is_none() => input = Some(PathBuf::from(path)),
            other => return Err(other.unexpected().into()),
        }
    }
    let input =
        input.ok_or_else(|| Failure::usage("inspect needs a model: tfmill inspect MODEL"))?;
    let summary = tfmill::inspect(&input, &selection)?;
    match as_json {
        true => exit::print(format_args!("{:#}\n", to_json(&summary))),
        false => exit::print(Text(&summary).to_string()),
    }
}

fn to_json(summary: &Summary) -> serde_json::Value {
    let tensor =
        |info: &TensorInfo| json!({"name": info.name, "dtype": info.dtype, "shape": info.shape});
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
    let ops = summary.ops.iter().map(|(name, count)| (name.clone(), json!(count)));
    json!({
        "format": match summary.format {
            Format::SavedModel => "saved-model",
            Format::GraphDef => "graphdef",
            Format::Tflite => "tflite",
            Format::Mlir => "mlir",
        },
        "tags": summary.tags,
        "tensorflow_version": summary.tensorflow_version,
        "ends_are_guessed": summary.is_guessed,
        "signatures": Vec::from_iter(summary.signatures.iter().map(signature)),
        "ops": serde_json::Map::from_iter(ops),
        "weights": Vec::from_iter(summary.weights.iter().map(weight)),
        "weight_bytes": total(summary.weights.iter().map(|weight| weight.bytes)),
        "assets": summary.assets,
    })
}

struct Text<'a>(&'a Summary);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let summary = self.0;
        write!(f, "{:?}", summary.format)?;
        if let Some(version) = &summary.tensorflow_version {
            write!(f, " from TensorFlow {}", plain(version))?;
        }
        if !summary.tags.is_empty() {
            write!(f, ", tagged {}", plain(&summary.tags.join(",")))?;
        }
        writeln!(f)?;
        self.signatures(f)?;
        writeln!(f, "\nOps: {}", total(summary.ops.iter().map(|op| op.1)))?;
        for (name, count) in &summary.ops {
            writeln!(f, "  {count:>7}  {}", plain(name))?;
        }
        self.weights(f)?;
        if !summary.assets.is_empty() {
            writeln!(f, "\nAssets")?;
        }
        summary.assets.iter().try_for_each(|asset| writeln!(f, "  {}", plain(asset)))
    }
}

impl Text<'_> {
    fn signatures(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.signatures.is_empty() {
            writeln!(f, "\nNo signatures")?;
        }
        for Signature { name, inputs, outputs } in &self.0.signatures {
            match self.0.format {
                Format::GraphDef if self.0.is_guessed => {
                    writeln!(f, "\nLikely inputs and outputs")?
                }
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

    fn weights(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let weights = &self.0.weights;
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

fn total(counts: impl Iterator<Item = usize>) -> usize {
    counts.fold(0, usize::saturating_add)
}

/// As in `float32[?, 224, 224, 3]`, with `*` for an unknown rank.
fn type_text(info: &TensorInfo) -> String {
    let size = |&size: &i64| if size < 0 { "?".to_owned() } else { size.to_string() };
    let sizes = info.shape.as_ref().map(|shape| Vec::from_iter(shape.iter().map(size)).join(", "));
    format!("{}[{}]", plain(&info.dtype), sizes.as_deref().unwrap_or("*"))
}

fn size_text(bytes: usize) -> String {
    match [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")].iter().find(|unit| bytes as f64 >= unit.0) {
        Some((size, unit)) => format!("{:.1} {unit}", bytes as f64 / size),
        None => format!("{bytes} B"),
    }
}

/// Names from a model stay text, even on a terminal.
fn plain(name: &str) -> String {
    name.replace(char::is_control, "\u{FFFD}")
}
