//! Checks that a converted model computes what its source does.
//!
//! The source runs as it was imported, with no pass in between. [`script`] chooses calls and records
//! its answers. The converted model is given the same calls, and [`measure`] compares. Where they
//! differ, [`layers`] finds the first layer at fault and [`conversion`] the pass.

mod conversion;
mod layers;
mod measure;
mod player;
mod report;
mod script;
mod seeded;

pub use conversion::convert_verified;
pub use measure::Measure;
use player::Player;
pub use report::{Check, Layer, Report};
pub(crate) use script::Call;
use script::Script;

use crate::error::{bail, list};
use crate::input::{Content, Input};
use crate::model::Purpose;
use crate::run::{Entry, Port};
use crate::{Arrays, Error, Feed, Format, Model, Result, RunOptions, Selection, Source, job};

/// On what, and how strictly, two models are compared.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VerifyOptions {
    /// Each is given to the signatures that take it. Without any, inputs are seeded.
    pub inputs: Vec<Arrays>,
    /// Replaces the limit that the models' types imply.
    pub tolerance: Option<f64>,
    /// Also measures each layer.
    pub layers: bool,
    pub run: RunOptions,
}

/// Runs both models on the same inputs.
///
/// A mismatch is in the report. An error means that the models could not be compared.
///
/// The selection applies to the source.
pub fn verify(
    source: impl Into<Source>,
    converted: impl Into<Source>,
    selection: &Selection,
    options: &VerifyOptions,
) -> Result<Report> {
    let source = Model::load(source, selection)?.with_kernels_opened();
    let converted = read_back(Model::open(&converted.into())?, &source)?;
    job::inside(&source.arena, || Ok(compare(&source, &converted, options)?.0))
}

/// A GraphDef does not say which of its nodes are outputs, so the source's names are used.
fn read_back(converted: Input, source: &Model) -> Result<Model> {
    let mut selection = Selection::default();
    if matches!(converted.content, Content::GraphDef(_)) {
        let entry = source.default_entry().map_err(|error| error.in_file(&source.name))?;
        let feed = |port: Port| Feed { name: port.name, shape: None };
        selection.inputs = entry.inputs.into_iter().map(feed).collect();
        selection.outputs = entry.outputs.into_iter().map(|port| port.name).collect();
    }
    Ok(Model::import_for(Purpose::Compiling, converted, &selection)?.with_kernels_opened())
}

/// Also gives the calls, up to the first that differs.
pub(crate) fn compare(
    source: &Model,
    converted: &Model,
    options: &VerifyOptions,
) -> Result<(Report, Script)> {
    job::report("verifying", None);
    let (measure, limit) = measure::choose([source.module, converted.module]);
    let mut report = Report::new(measure, options.tolerance.unwrap_or(limit));
    let entries = shared_entries(source, converted, &mut report.notes)?;
    let mut script = Script::record(source, converted, &entries, options, &mut report.notes)?;

    let mut player = Player::new(converted, &options.run)?;
    let mut played = 0;
    while played < script.calls.len() && report.passed() {
        job::report("verifying", Some((played, script.calls.len())));
        let checks = player.check(&script.calls[played], played, &report)?;
        report.checks.extend(checks);
        played += 1;
    }
    script.calls.truncate(played);
    if script.is_random && !report.passed() {
        let problem = "the outputs differ, but the model draws random numbers";
        return Err(unchecked(Error::new(problem).in_file(&source.name)));
    }
    if report.checks.iter().any(|check| !check.counts) {
        let note = "outputs that are not floats may change with quantization, and were not judged";
        report.notes.push(note.to_owned());
    }
    if options.layers || !report.passed() {
        layers::examine([source, converted], &script, options, &mut report)?;
    }
    Ok((report, script))
}

/// Says how far a model that computes in integers is from a call that it answered in floats.
pub(crate) fn spot_check(model: &Model, call: &Call, options: &RunOptions) -> Option<String> {
    let mut report = Report::new(Measure::Rms, measure::INTEGER_LIMIT);
    report.checks = Player::new(model, options).ok()?.check(call, 0, &report).ok()?;
    let figure = format!("on the first sample, the relative RMS error is {:.1e}", report.error());
    Some(match report.passed() {
        true => figure,
        false => format!(
            "warning: {figure}; `tfmill verify --layers` shows where, and --quantize dynamic is more exact"
        ),
    })
}

fn unchecked(cause: Error) -> Error {
    Error::new(format!("could not verify: {cause}"))
}

/// The signatures of the source that can be compared.
fn shared_entries(
    source: &Model,
    converted: &Model,
    notes: &mut Vec<String>,
) -> Result<Vec<Entry>> {
    let (theirs, mut entries) = (converted.entries(), source.entries());
    let is_kept = |entry: &Entry| theirs.iter().any(|other| other.name == entry.name);
    // A file without signatures has one function, called `main`.
    let is_bare = |entries: &[Entry]| matches!(entries, [only] if only.name == "main");
    let names = |entries: &[Entry]| Vec::from_iter(entries.iter().map(|entry| entry.name.clone()));
    let kept = if is_bare(&theirs) || is_bare(&entries) {
        vec![source.default_entry().map_err(|error| error.in_file(&source.name))?]
    } else {
        entries.iter().filter(|entry| is_kept(entry)).cloned().collect()
    };
    entries.retain(|entry| kept.iter().all(|other| other.name != entry.name));
    let lost = list(&names(&entries));
    match converted.format {
        _ if kept.is_empty() && entries.is_empty() => bail!("{} has no signature", source.name),
        _ if entries.is_empty() => {}
        Format::GraphDef => {
            notes.push(format!("a GraphDef holds one signature; not checked: {lost}"))
        }
        _ => bail!("{} lacks the signatures {lost}; --signature checks others", converted.name),
    }
    Ok(kept)
}
