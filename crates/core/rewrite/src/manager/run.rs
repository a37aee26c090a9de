//! Running a pipeline.

use std::io::Write;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use tfmill_ir::{Diagnostic, Editor, Op, Result, Traits};
use tfmill_syntax::{PrintOptions, print_op};

use super::{Pipeline, Step};
use crate::pass::{Body, Workspace, in_parallel};
use crate::{Pass, PassContext};

#[derive(Default)]
pub struct RunOptions<'a> {
    /// Verify after each pass that changed anything.
    pub verify_each: bool,
    /// Print the IR to standard error around each pass. Turn threads off, or dumps interleave.
    pub print_before: bool,
    pub print_after: bool,
    pub print_options: PrintOptions,
    pub timings: Option<&'a Timings>,
}

/// Time spent in each pass or stage, summed over threads, in order of first use.
#[derive(Default)]
pub struct Timings(Mutex<Vec<(&'static str, Duration)>>);

impl Timings {
    pub fn measure<R>(timings: Option<&Self>, name: &'static str, work: impl FnOnce() -> R) -> R {
        let Some(Self(entries)) = timings else { return work() };
        let start = Instant::now();
        let result = work();
        let mut entries = entries.lock().unwrap_or_else(PoisonError::into_inner);
        match entries.iter_mut().find(|(known, _)| *known == name) {
            Some((_, total)) => *total += start.elapsed(),
            None => entries.push((name, start.elapsed())),
        }
        result
    }

    pub fn into_entries(self) -> Vec<(&'static str, Duration)> {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Pipeline {
    /// Runs on `root`, which must be valid. Gives whether it succeeded, and all diagnostics in order.
    pub fn run(&self, root: Op, options: &RunOptions<'_>) -> (bool, Vec<Diagnostic>) {
        let mut workspace = Workspace::default();
        let failure = self.run_on(&mut workspace, root, options).err();
        let succeeded = failure.is_none();
        let diagnostics = workspace.ed.take_diagnostics().into_iter().chain(failure);
        (succeeded, diagnostics.filter(|diagnostic| !diagnostic.is_silent()).collect())
    }

    pub(crate) fn run_on_each(
        &self,
        ed: &mut Editor,
        ops: &[Op],
        options: &RunOptions<'_>,
    ) -> Result {
        in_parallel(ed, ops, |workspace, op| self.run_on(workspace, op, options))
    }

    fn run_on(&self, workspace: &mut Workspace, op: Op, options: &RunOptions<'_>) -> Result {
        for step in &self.steps {
            let edits = workspace.ed.edit_count();
            match step {
                Step::Pass { pass, options: given } => {
                    run_pass(
                        &mut PassContext { workspace, pass, given, registry: self.registry },
                        op,
                        options,
                    )?;
                }
                Step::Nested(nested) => {
                    let children = op.regions().flat_map(|region| region.ops());
                    let children: Vec<Op> =
                        children.filter(|&child| nested.runs_on(child)).collect();
                    nested.run_on_each(&mut workspace.ed, &children, options)?;
                }
            }
            if workspace.ed.edit_count() != edits {
                workspace.analyses.clear();
            }
        }
        Ok(())
    }

    fn runs_on(&self, op: Op) -> bool {
        op.has(Traits::ISOLATED) && (self.anchor == op.name() || self.anchor == "any")
    }
}

fn run_pass(cx: &mut PassContext<'_>, op: Op, options: &RunOptions<'_>) -> Result {
    let (pass, edits) = (cx.pass, cx.edit_count());
    let (Body::Run(run), true) = (pass.body, pass.anchor.is_none_or(|anchor| anchor == op.name()))
    else {
        return Ok(());
    };
    if options.print_before {
        dump("Before", pass, op, options);
    }
    Timings::measure(options.timings, pass.name, || run(cx, op))?;
    if options.verify_each && cx.edit_count() != edits {
        let errors = Timings::measure(options.timings, "Verifier", || tfmill_ir::verify(op));
        if !errors.is_empty() {
            errors.into_iter().for_each(|error| cx.emit(error));
            return Err(Diagnostic::already_reported());
        }
    }
    if options.print_after {
        dump("After", pass, op, options);
    }
    Ok(())
}

/// A dump that cannot be written is no reason to stop compiling.
fn dump(when: &str, pass: &Pass, op: Op, options: &RunOptions<'_>) {
    let generic = options.print_options.generic || !tfmill_ir::verify(op).is_empty();
    let mut out = std::io::stderr();
    let _ = writeln!(out, "// -----// IR Dump {when} {0} ({0}) //----- //", pass.name)
        .and_then(|()| print_op(op, &PrintOptions { generic, ..options.print_options }, &mut out))
        .and_then(|()| out.write_all(b"\n\n"));
}
