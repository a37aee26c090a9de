//! What a verification found.

use std::fmt::{self, Display};

use super::Measure;
use crate::error::escaped;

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
        let (checks, layers, notes) = Default::default();
        Self { measure, limit, checks, first_difference: None, introduced_by: None, layers, notes }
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
