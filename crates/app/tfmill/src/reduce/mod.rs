//! Shrinks a model for as long as a test keeps failing on it.
//!
//! A [`Plan`] says what to take out of the original. Each step tries a slightly bolder plan, and
//! keeps it if the model that results is valid and still shows the fault.

mod constants;
mod ops;

use std::collections::{BTreeMap, BTreeSet};

use tfmill_dialect_tensorflow::executor;
use tfmill_ir::{Arena, Op};

use crate::convert::freeze::{flatten, freeze};
use crate::error::bail;
use crate::{Converted, Format, Model, Options, Result, Target, convert, job};

/// What is left of a model.
#[non_exhaustive]
pub struct Reduced {
    /// The smallest model on which the test failed.
    pub model: Converted,
    /// Before and after, without constants.
    pub op_counts: [usize; 2],
    /// How often the test ran.
    pub trials: usize,
}

/// Ops are named by their place in a walk of the original.
#[derive(Clone, Default)]
struct Plan {
    removed: BTreeSet<usize>,
    /// Wherever an axis has the first size, it gets the second.
    sizes: BTreeMap<i64, i64>,
    /// Constants that become inputs.
    fed: BTreeSet<usize>,
}

struct Search<'a> {
    original: &'a Model,
    target: Target,
    fails: &'a mut (dyn FnMut(&Converted) -> Result<bool> + Send),
    plan: Plan,
    trials: usize,
}

/// Takes ops out of a model, and makes its constants small, while `fails` holds.
///
/// `fails` is given each candidate as `target`. Its first call is with the whole model.
pub fn reduce(
    model: Model,
    target: Target,
    mut fails: impl FnMut(&Converted) -> Result<bool> + Send,
) -> Result<Reduced> {
    job::inside(&model.arena, || {
        let original = prepared(&model).map_err(|error| error.in_file(&model.name))?;
        let mut search = Search {
            original: &original,
            target,
            fails: &mut fails,
            plan: Plan::default(),
            trials: 1,
        };
        let whole = search.written(search.build(&search.plan)?)?;
        if !(search.fails)(&whole)? {
            bail!(
                "the test passes on the whole model, as tfmill writes it, so there is nothing to keep"
            );
        }
        search.remove_ops()?;
        search.shrink_constants()?;

        let result = search.build(&search.plan)?;
        let op_counts = [original.module, result.module].map(|module| ops::removable(module).len());
        // Its weights are the original's, so it is written out while that is still there.
        let (model, _) = search.written(result)?.written("the reduced model", &model.folder)?;
        Ok(Reduced { model, op_counts, trials: search.trials })
    })
}

/// Plain functions, with constants for variables if the model allows that.
fn prepared(model: &Model) -> Result<Model> {
    let is_graph =
        model.format != Format::Mlir && model.module.walk().any(|op| op.is(executor::Graph));
    let copy = model.duplicate();
    if !is_graph || freeze(&copy).is_ok() {
        return Ok(copy);
    }
    let copy = model.duplicate();
    flatten(&copy).map(|()| copy)
}

impl Search<'_> {
    /// In an arena of its own, so that it is freed once it has been tried.
    fn build(&self, plan: &Plan) -> Result<Model> {
        Arena::fresh().enter(|| {
            let model = self.original.duplicate();
            let all: Vec<Op> = model.module.walk().collect();
            let gone = Vec::from_iter(plan.removed.union(&plan.fed).map(|&place| all[place]));
            if !gone.is_empty() {
                ops::remove(&model, &gone)?;
            }
            constants::resize(model.module, &plan.sizes)?;
            model.verify().map(|()| model)
        })
    }

    fn written(&self, model: Model) -> Result<Converted> {
        let options = Options { allow_custom: self.target == Target::Tflite, ..Options::default() };
        convert(model, self.target, &options)
    }

    /// Adopts the plan if its model is valid, and fails the test.
    fn attempt(&mut self, plan: Plan) -> Result<bool> {
        job::check_interruption()?;
        let Ok(candidate) = self.build(&plan).and_then(|model| self.written(model)) else {
            return Ok(false);
        };
        self.trials += 1;
        let fails = (self.fails)(&candidate)?;
        if fails {
            self.plan = plan;
        }
        Ok(fails)
    }

    /// Tries to do without each half of the ops, then each quarter, and so on.
    fn remove_ops(&mut self) -> Result {
        let mut left = ops::removable(self.original.module);
        let (total, mut width) = (left.len(), left.len().div_ceil(2));
        while width > 0 {
            let (count, mut kept) = (left.len(), Vec::new());
            for (index, chunk) in left.chunks(width).enumerate() {
                let remaining = kept.len() + count - index * width;
                let mut plan = self.plan.clone();
                plan.removed.extend(chunk);
                if remaining == chunk.len() || !self.attempt(plan)? {
                    kept.extend(chunk);
                }
                job::report("reducing", Some((self.plan.removed.len(), total)));
            }
            left = kept;
            width = if width == 1 && left.len() < count {
                1
            } else {
                (width / 2).min(left.len().div_ceil(2))
            };
        }
        Ok(())
    }

    fn shrink_constants(&mut self) -> Result {
        let runs =
            |search: &Self, plan: &Plan| search.build(plan).is_ok_and(|x| constants::runs(&x));
        // A verifier does not check every shape, so a model that ran must still run.
        let must_run = runs(self, &self.plan);
        for size in constants::large_sizes(self.build(&self.plan)?.module) {
            for smaller in [2, 8].into_iter().filter(|&smaller| smaller < size) {
                let mut plan = self.plan.clone();
                plan.sizes.insert(size, smaller);
                if (!must_run || runs(self, &plan)) && self.attempt(plan)? {
                    break;
                }
            }
        }
        for place in
            constants::still_large(self.original.module, &self.plan.removed, &self.plan.sizes)
        {
            let mut plan = self.plan.clone();
            plan.fed.insert(place);
            if !must_run || runs(self, &plan) {
                self.attempt(plan)?;
            }
        }
        Ok(())
    }
}
