//! What a verification found.

use std::fmt::{self, Display};

use serde_json::json;
use tfmill_ir::{HashMap, Op};

use super::Measure;
use crate::error::escaped;

/// What a verification found. Its text is what `tfmill verify` prints.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    pub measure: Measure,
    pub limit: f64,
    /// They end with the first call that differs.
    pub checks: Vec<Check>,
    /// The first layer of the source whose result the converted model does not reproduce.
    pub first_difference: Option<Layer>,
    /// Which step of a conversion brought the difference in.
    pub introduced_by: Option<String>,
    /// Worst first, if they were asked for.
    pub layers: Vec<Layer>,
    /// What was not checked.
    pub notes: Vec<String>,
    /// The same errors as in `layers`, for the ops of the converted model.
    pub(crate) op_errors: HashMap<Op, f64>,
}

/// One output of one call.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Check {
    /// Counted from 1.
    pub call: usize,
    pub signature: String,
    /// Their names, types and shapes.
    pub inputs: Vec<String>,
    /// Empty if the whole call failed.
    pub output: String,
    pub error: f64,
    /// A difference that no tolerance admits.
    pub problem: Option<String>,
    /// Whether the verdict depends on it.
    pub counts: bool,
}

/// An op of the source, and how well the converted model reproduces its result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Layer {
    pub name: String,
    pub op: String,
    /// `None` if the converted model has no tensor to compare with.
    pub error: Option<f64>,
}

impl Report {
    pub(super) fn new(measure: Measure, limit: f64) -> Self {
        let (checks, layers, notes, op_errors) = Default::default();
        Self {
            measure,
            limit,
            checks,
            first_difference: None,
            introduced_by: None,
            layers,
            notes,
            op_errors,
        }
    }

    pub fn passed(&self) -> bool {
        self.checks.iter().all(|check| self.admits(check))
    }

    pub fn admits(&self, check: &Check) -> bool {
        !check.counts || check.problem.is_none() && check.error <= self.limit
    }

    /// The worst of all calls.
    pub fn error(&self) -> f64 {
        self.checks.iter().filter(|check| check.counts).map(|check| check.error).fold(0.0, f64::max)
    }

    /// The verdict, with the error and the limit, and where a difference starts.
    pub fn summary(&self) -> String {
        escaped(&self.summary_lines().join("\n"))
    }

    /// What `--json` prints. An infinite error is `null`.
    pub fn to_json(&self) -> String {
        let layer =
            |layer: &Layer| json!({"name": layer.name, "op": layer.op, "error": layer.error});
        let check = |check: &Check| {
            json!({
                "call": check.call,
                "signature": check.signature,
                "inputs": check.inputs,
                "output": check.output,
                "error": check.error,
                "problem": check.problem,
                "ok": check.counts.then(|| self.admits(check)),
            })
        };
        let all = json!({
            "ok": self.passed(),
            "measure": self.measure.name(),
            "error": self.error(),
            "limit": self.limit,
            "checks": Vec::from_iter(self.checks.iter().map(check)),
            "first_difference": self.first_difference.as_ref().map(layer),
            "layers": Vec::from_iter(self.layers.iter().map(layer)),
            "notes": self.notes,
        });
        format!("{all:#}")
    }

    fn summary_lines(&self) -> Vec<String> {
        let (measure, error, limit) = (self.measure.name(), self.error(), self.limit);
        let figures = format!("{measure} {error:.1e}, limit {limit:.1e}");
        let calls = self.checks.last().map_or(0, |check| check.call);
        let mut lines = vec![match self.checks.iter().find(|check| !self.admits(check)) {
            None => {
                format!("verified on {calls} call{}: {figures}", if calls == 1 { "" } else { "s" })
            }
            Some(Check { call, signature, output, problem, .. }) => {
                let what = match output.is_empty() {
                    true => "the converted model fails".to_owned(),
                    false => format!("the output `{output}` differs"),
                };
                let cause = problem.as_ref().map_or_else(String::new, |cause| format!("{cause}; "));
                format!("mismatch in call {call}, of `{signature}`: {what}: {cause}{figures}")
            }
        }];
        let layer =
            |Layer { name, op, .. }: &Layer| format!("first layer that differs: `{name}` ({op})");
        lines.extend(self.first_difference.iter().map(layer));
        lines.extend(self.introduced_by.iter().map(|step| format!("introduced by {step}")));
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        lines
    }
}

/// Each call with its outputs, then the layers, then the summary.
impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        for call in self.checks.chunk_by(|a, b| a.call == b.call) {
            let Check { call: number, signature, inputs, .. } = &call[0];
            lines.push(format!("call {number}: {signature}({})", inputs.join(", ")));
            let outputs = call.iter().filter(|check| !check.output.is_empty());
            lines.extend(outputs.map(|check| format!("  {:>8.1e}  {}", check.error, check.output)));
        }
        if !self.layers.is_empty() {
            lines.push("layers, worst first:".to_owned());
        }
        for Layer { name, op, error } in &self.layers {
            lines.push(format!("  {:>8.1e}  {name} ({op})", error.unwrap_or(f64::INFINITY)));
        }
        lines.extend(self.summary_lines());
        f.write_str(&escaped(&lines.join("\n")))
    }
}
