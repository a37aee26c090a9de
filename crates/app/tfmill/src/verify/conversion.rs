//! `convert --verify`: checks the bytes that would be written, and finds the pass at fault.

use std::sync::{Arc, Mutex};

use tfmill_ir::Arena;

use super::script::Script;
use super::{Player, Report, VerifyOptions, compare, read_back};
use crate::error::bail;
use crate::input::Input;
use crate::model::Purpose;
use crate::{
    Converted, Error, Model, Options, Result, RunOptions, Selection, Source, Target, convert, job,
};

const RESULT: &str = "the converted model";

/// Converts, and fails unless the result computes what the source does.
pub fn convert_verified(
    source: impl Into<Source>,
    selection: &Selection,
    target: Target,
    options: &Options,
    verification: &VerifyOptions,
) -> Result<(Converted, Report)> {
    let input = Model::open(&source.into())?;
    job::inside(&Arena::fresh(), || {
        convert_and_compare(&input, selection, target, options, verification)
    })
}

fn convert_and_compare(
    input: &Input,
    selection: &Selection,
    target: Target,
    options: &Options,
    verification: &VerifyOptions,
) -> Result<(Converted, Report)> {
    // Passes change a model in place, so each use imports it anew.
    let import = || Model::import_for(Purpose::Compiling, input.clone(), selection);
    let converted = convert(import()?, target, options)?;
    let source = import()?.with_kernels_opened();
    let (converted, written) = converted.written(RESULT, &source.folder)?;

    let mut verification = verification.clone();
    if let Some(how) = options.quantization.as_ref().filter(|_| verification.inputs.is_empty()) {
        verification.inputs = how.sample_inputs()?;
    }
    let (mut report, script) = compare(&source, &read_back(written, &source)?, &verification)?;
    if report.passed() {
        return Ok((converted, report));
    }
    let search =
        Search { script, report: report.clone(), run: verification.run, state: Mutex::default() };
    report.introduced_by = Some(search.blame(import()?, target, options));
    Err(Error::new(report.summary()).in_file(input.name()))
}

/// Converts once more, and replays the calls after each pass.
struct Search {
    script: Script,
    report: Report,
    run: RunOptions,
    state: Mutex<Findings>,
}

#[derive(Default)]
struct Findings {
    /// The passes since the model was last seen to be right.
    suspects: Vec<String>,
    is_wrong: bool,
}

impl Search {
    fn blame(self, mut model: Model, target: Target, options: &Options) -> String {
        let search = Arc::new(self);
        let watcher = search.clone();
        model.after_pass = Some(Box::new(move |model, pass| watcher.check(model, pass)));
        _ = convert(model, target, options);
        let findings = search.state.lock().expect("no check panics");
        match (&findings.suspects[..], findings.is_wrong) {
            ([only], true) => format!("the pass `{only}`"),
            ([first, .., last], true) => format!("one of the passes from `{first}` to `{last}`"),
            ([], _) => "the writer of the file, after all passes".to_owned(),
            ([first, ..], _) => format!("a step from the pass `{first}` on"),
        }
    }

    /// Fails, to stop the conversion, once the model is wrong.
    fn check(&self, model: &Model, pass: &str) -> Result {
        let mut findings = self.state.lock().expect("no check panics");
        findings.suspects.push(pass.to_owned());
        match self.is_right(model) {
            Ok(true) => findings.suspects.clear(),
            Ok(false) => {
                findings.is_wrong = true;
                bail!("the model is wrong");
            }
            // Between two passes, a model need not be one that runs.
            Err(_) => {}
        }
        Ok(())
    }

    fn is_right(&self, model: &Model) -> Result<bool> {
        let mut player = Player::new(model, &self.run)?;
        for (number, call) in self.script.calls.iter().enumerate() {
            if !player.check(call, number, &self.report)?.iter().all(|x| self.report.admits(x)) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
