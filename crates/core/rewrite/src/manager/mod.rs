//! The pass manager: pipelines, read from text and run on nested ops.

mod run;
mod text;

use std::fmt;

pub use run::{RunOptions, Timings};

use crate::pass::{Body, Workspace};
use crate::{Pass, PassContext};

/// Every pass that can be named, as one table for each crate of passes.
pub struct Registry(pub &'static [&'static [Pass]]);

impl Registry {
    pub fn passes(&self) -> impl Iterator<Item = &'static Pass> {
        self.0.iter().copied().flatten()
    }

    pub fn find(&self, name: &str) -> Result<&'static Pass, PipelineError> {
        self.passes().find(|pass| pass.name == name).ok_or_else(|| {
            let hint = nearest(name, self.passes().map(|pass| pass.name))
                .map(|near| format!("; did you mean '{near}'?"));
            PipelineError(format!(
                "'{name}' does not refer to a registered pass or pass pipeline{}",
                hint.unwrap_or_default()
            ))
        })
    }
}

/// The choice that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    choices.into_iter().min_by_key(|choice| strsim::damerau_levenshtein(name, choice))
}

#[derive(Debug)]
pub struct PipelineError(String);

impl fmt::Display for PipelineError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for PipelineError {}

/// Passes to run, in order, on one kind of op.
pub struct Pipeline {
    registry: &'static Registry,
    /// The name of that op, or `any`.
    anchor: String,
    steps: Vec<Step>,
}

enum Step {
    Pass {
        pass: &'static Pass,
        options: Vec<(&'static str, String)>,
    },
    /// Runs on the ops directly inside.
    Nested(Pipeline),
}

impl Pipeline {
    pub fn new(registry: &'static Registry, anchor: &str) -> Self {
        Self { registry, anchor: anchor.to_owned(), steps: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Adds a pass with options such as `a=1 b=x`. A pass for another kind of op is nested.
    pub fn append(&mut self, name: &str, options: &str) -> Result<(), PipelineError> {
        let pass = self.registry.find(name)?;
        let options = text::options(pass, options)?;
        if let Body::Expand(expand) = pass.body {
            let workspace = &mut Workspace::default();
            let cx = PassContext { workspace, pass, given: &options, registry: self.registry };
            return self
                .append_text(&expand(&cx).map_err(|error| PipelineError(error.message.clone()))?);
        }
        let pipeline = match pass.anchor {
            Some(anchor) if anchor != self.anchor && self.anchor != "any" => self.nested(anchor),
            _ => self,
        };
        pipeline.steps.push(Step::Pass { pass, options });
        Ok(())
    }

    /// Consecutive passes on the same nested ops share a pipeline, and so one task per function.
    fn nested(&mut self, anchor: &str) -> &mut Self {
        if !matches!(self.steps.last(), Some(Step::Nested(last)) if last.anchor == anchor) {
            self.steps.push(Step::Nested(Self::new(self.registry, anchor)));
        }
        match self.steps.last_mut() {
            Some(Step::Nested(nested)) => nested,
            _ => unreachable!("the last step was just made a nested one"),
        }
    }
}
