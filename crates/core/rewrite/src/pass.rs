//! What a pass is, and what it is given.

use std::any::{Any, TypeId};
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::str::FromStr;

use tfmill_ir::schema::split_top_level;
use tfmill_ir::{Diagnostic, Editor, HashMap, Loc, Op, Result, parallel};

use crate::{Pipeline, Registry, RunOptions};

pub type PassFn = fn(&mut PassContext<'_>, Op) -> Result;

/// A named pass or pipeline. `--help` and the manual's list come from these fields.
#[derive(Clone, Copy)]
pub struct Pass {
    pub name: &'static str,
    pub summary: &'static str,
    pub options: &'static [PassOption],
    /// The name of the op that it runs on, or `None` for any.
    pub anchor: Option<&'static str>,
    pub(crate) body: Body,
}

#[derive(Clone, Copy)]
pub(crate) enum Body {
    Run(PassFn),
    Expand(fn(&PassContext<'_>) -> Result<String>),
}

#[derive(Clone, Copy)]
pub struct PassOption {
    pub name: &'static str,
    pub default: &'static str,
    pub help: &'static str,
}

impl PassOption {
    pub const fn new(name: &'static str, default: &'static str, help: &'static str) -> Self {
        Self { name, default, help }
    }
}

impl Pass {
    /// Runs on each function, in parallel. It may change only that function, and may read of the
    /// others only their attributes.
    pub const fn on_functions(name: &'static str, summary: &'static str, run: PassFn) -> Self {
        Self { anchor: Some("func.func"), ..Self::on_any_op(name, summary, run) }
    }

    pub const fn on_module(name: &'static str, summary: &'static str, run: PassFn) -> Self {
        Self { anchor: Some("builtin.module"), ..Self::on_any_op(name, summary, run) }
    }

    /// Runs on whatever op the pipeline has reached.
    pub const fn on_any_op(name: &'static str, summary: &'static str, run: PassFn) -> Self {
        Self { name, summary, options: &[], anchor: None, body: Body::Run(run) }
    }

    /// Stands for the passes whose text `expand` gives, such as `"inline,func.func(cse)"`.
    pub const fn pipeline(
        name: &'static str,
        summary: &'static str,
        expand: fn(&PassContext<'_>) -> Result<String>,
    ) -> Self {
        Self { name, summary, options: &[], anchor: None, body: Body::Expand(expand) }
    }

    #[must_use]
    pub const fn options(self, options: &'static [PassOption]) -> Self {
        Self { options, ..self }
    }
}

/// Facts about an op that passes share. They are kept until a pass that edits anything ends.
pub trait Analysis: Any {
    fn compute(cx: &mut PassContext<'_>, op: Op) -> Self;
}

/// What lasts from one pass to the next on the same op.
#[derive(Default)]
pub(crate) struct Workspace {
    pub ed: Editor,
    pub analyses: HashMap<(TypeId, Op), Rc<dyn Any>>,
}

/// An [`Editor`], with the pass's options.
pub struct PassContext<'a> {
    pub(crate) workspace: &'a mut Workspace,
    pub(crate) pass: &'static Pass,
    pub(crate) given: &'a [(&'static str, String)],
    pub(crate) registry: &'static Registry,
}

impl PassContext<'_> {
    /// The option as given, or its default.
    pub fn text_option(&self, name: &str) -> &str {
        let given =
            self.given.iter().rfind(|(own, _)| *own == name).map(|(_, value)| value.as_str());
        let declared = self.pass.options.iter().find(|option| option.name == name);
        given.unwrap_or_else(|| declared.expect("the pass declares this option").default)
    }

    pub fn option<T: FromStr>(&self, name: &str) -> Result<T> {
        let text = self.text_option(name);
        let as_bool = match text {
            "" | "1" | "True" | "TRUE" => "true",
            "0" | "False" | "FALSE" => "false",
            _ => text,
        };
        text.parse().or_else(|_| as_bool.parse()).map_err(|_| {
            let pass = self.pass.name;
            Diagnostic::error(
                Loc::UNKNOWN,
                format_args!("'{text}' is not a valid value for option '{name}' of {pass}"),
            )
        })
    }

    /// The items of an option between commas, from each time that it was given.
    pub fn list_option(&self, name: &str) -> Vec<String> {
        let mut given: Vec<&str> =
            self.given.iter().filter(|(own, _)| *own == name).map(|(_, v)| v.as_str()).collect();
        if given.is_empty() {
            given.push(self.text_option(name));
        }
        given
            .into_iter()
            .flat_map(|text| split_top_level(text, &[',']))
            .map(str::to_owned)
            .collect()
    }

    /// The analysis of `op`, as the IR was when this pass, or an earlier one, first asked for it.
    pub fn analysis<A: Analysis>(&mut self, op: Op) -> Rc<A> {
        let key = (TypeId::of::<A>(), op);
        let known =
            self.workspace.analyses.get(&key).and_then(|known| known.clone().downcast().ok());
        known.unwrap_or_else(|| {
            let fresh = Rc::new(A::compute(self, op));
            self.workspace.analyses.insert(key, fresh.clone());
            fresh
        })
    }

    /// Makes the next request for any analysis compute it anew.
    pub fn forget_analyses(&mut self) {
        self.workspace.analyses.clear();
    }

    /// A pipeline for ops named `anchor`, to give to [`PassContext::run_pipeline`].
    pub fn parse_pipeline(&self, anchor: &str, text: &str) -> Result<Pipeline> {
        let mut pipeline = Pipeline::new(self.registry, anchor);
        pipeline.append_text(text).map_err(|problem| Diagnostic::error(Loc::UNKNOWN, problem))?;
        Ok(pipeline)
    }

    /// Runs other passes on each of `ops`, in parallel.
    pub fn run_pipeline(&mut self, pipeline: &Pipeline, ops: &[Op]) -> Result {
        pipeline.run_on_each(&mut self.workspace.ed, ops, &RunOptions::default())
    }

    /// Lets a module pass work on its functions in parallel, under the rules of a function pass.
    pub fn for_each_parallel(
        &mut self,
        ops: &[Op],
        work: impl Fn(&mut Editor, Op) -> Result + Sync,
    ) -> Result {
        in_parallel(&mut self.workspace.ed, ops, |workspace, op| work(&mut workspace.ed, op))
    }
}

/// Gives each op a workspace of its own, and replays their diagnostics in order.
pub(crate) fn in_parallel(
    ed: &mut Editor,
    ops: &[Op],
    work: impl Fn(&mut Workspace, Op) -> Result + Sync,
) -> Result {
    const FEWEST_OPS: usize = 500;
    let run = |&op: &Op| {
        let mut workspace = Workspace::default();
        let failure = work(&mut workspace, op).err();
        (workspace.ed, failure)
    };
    let outcomes = match parallel::are_small(ops, FEWEST_OPS) {
        true => ops.iter().map(run).collect(),
        false => parallel::map(ops, run),
    };
    let mut result = Ok(());
    for (worker, failure) in outcomes {
        ed.absorb(worker);
        if let Some(failure) = failure {
            ed.emit(failure);
            result = Err(Diagnostic::already_reported());
        }
    }
    result
}

impl Deref for PassContext<'_> {
    type Target = Editor;

    fn deref(&self) -> &Editor {
        &self.workspace.ed
    }
}

impl DerefMut for PassContext<'_> {
    fn deref_mut(&mut self) -> &mut Editor {
        &mut self.workspace.ed
    }
}
