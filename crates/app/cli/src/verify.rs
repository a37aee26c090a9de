//! `tfmill verify`, and the flags that it shares with `convert --verify`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use lexopt::prelude::*;
use serde_json::{Value as Json, json};
use tfmill::{Arrays, Check, Layer, Report, Selection, VerifyOptions};

use crate::exit::{self, Failure};
use crate::selection;

const USAGE: &str = "\
tfmill verify SOURCE CONVERTED

Runs both models on the same inputs. If they differ, it exits with 1 and names the first such layer.

  --layers               Also print each layer's error, worst first
  --json                 Print JSON
";

pub const SHARED_USAGE: &str = "\
  --inputs IN.npz        Verify on these arrays, not on seeded ones; may be repeated
  --tolerance T          The relative error to accept
  --max-iterations N     How often loops may go round; 100000 by default
";

pub const FLAGS: [&str; 3] = ["inputs", "tolerance", "max-iterations"];

/// `flag` is one of [`FLAGS`].
pub fn set(options: &mut VerifyOptions, flag: &str, value: OsString) -> Result<(), Failure> {
    match flag {
        "inputs" => options.inputs.push(Arrays::load(Path::new(&value))?),
        "max-iterations" => options.run.max_iterations = value.parse()?,
        _ => match value.parse::<f64>()? {
            limit if limit >= 0.0 && limit.is_finite() => options.tolerance = Some(limit),
            _ => return Err(Failure::usage("--tolerance takes a number that is not negative")),
        },
    }
    Ok(())
}

pub fn run(arguments: &[OsString]) -> Result<(), Failure> {
    let (mut paths, mut as_json) = (Vec::new(), false);
    let (mut selection, mut options) = (Selection::default(), VerifyOptions::default());
    let mut parser = lexopt::Parser::from_args(arguments);
    while let Some(argument) = parser.next()? {
        match argument {
            Short('h') | Long("help") => {
                return exit::print(format_args!("{USAGE}  {SHARED_USAGE}  {}", selection::USAGE));
            }
            Long("layers") => options.layers = true,
            Long("json") => as_json = true,
            Long(flag) if FLAGS.contains(&flag) => {
                set(&mut options, &String::from(flag), parser.value()?)?;
            }
            Long(flag) if selection::FLAGS.contains(&flag) => {
                selection::set(&mut selection, &String::from(flag), parser.value()?.string()?)?;
            }
            Value(path) if paths.len() < 2 => paths.push(PathBuf::from(path)),
            other => return Err(other.unexpected().into()),
        }
    }
    let [source, converted] = &paths[..] else {
        return Err(Failure::usage("verify needs two models: tfmill verify SOURCE CONVERTED"));
    };
    let report = tfmill::verify(source, converted, &selection, &options)?;
    let printed = match as_json {
        true => exit::print(format_args!("{:#}\n", to_json(&report))),
        false => exit::print(format_args!("{report}\n")),
    };
    // A closed pipe must not hide a mismatch.
    if report.passed() { printed } else { Err(Failure::error("the models differ")) }
}

/// An infinite error is `null`.
fn to_json(report: &Report) -> Json {
    let layer = |layer: &Layer| json!({"name": layer.name, "op": layer.op, "error": layer.error});
    let check = |check: &Check| {
        json!({
            "call": check.call,
            "signature": check.signature,
            "inputs": check.inputs,
            "output": check.output,
            "error": check.error,
            "problem": check.problem,
            "ok": check.counts.then(|| report.admits(check)),
        })
    };
    json!({
        "ok": report.passed(),
        "measure": report.measure.name(),
        "error": report.error(),
        "limit": report.limit,
        "checks": Vec::from_iter(report.checks.iter().map(check)),
        "first_difference": report.first_difference.as_ref().map(layer),
        "layers": Vec::from_iter(report.layers.iter().map(layer)),
        "notes": report.notes,
    })
}
