//! Runs a model on arrays.

mod mlrt_kernels;
mod ports;

use std::rc::Rc;

pub(crate) use ports::{Entry, Port, dtype_name, spell};
use tfmill_interpreter::{DEFAULT_MAX_ITERATIONS, Fault, FaultKind, Interpreter};
use tfmill_ir::{Loc, Op};

use crate::error::{bail, list};
use crate::selection::DEFAULT_SIGNATURE;
use crate::{Array, Arrays, Error, Model, Result, job};

/// Limits on running a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunOptions {
    /// How often all the loops of one call may go round.
    pub max_iterations: u64,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self { max_iterations: DEFAULT_MAX_ITERATIONS }
    }
}

/// Calls the default signature once, from the state that the model was saved in.
pub fn run(model: Model, inputs: &Arrays, options: &RunOptions) -> Result<Arrays> {
    job::report("running", None);
    job::inside(&model.arena.clone(), || call_once(&model.with_kernels_opened(), inputs, options))
}

fn call_once(model: &Model, inputs: &Arrays, options: &RunOptions) -> Result<Arrays> {
    let entry = model.default_entry().map_err(|error| error.in_file(&model.name))?;
    let inputs = entry.arguments(inputs)?;
    let results = model.interpreter(options)?.call(entry.function, &inputs, &mut ());
    let names = entry.outputs.into_iter().map(|port| port.name);
    let mut outputs = Vec::from_iter(names.zip(results.map_err(|fault| model.explain(&fault))?));
    // A file may list one tensor twice.
    let mut seen = std::collections::BTreeSet::new();
    outputs.retain(|(name, _)| seen.insert(name.clone()));
    Ok(outputs.into_iter().map(|(name, x)| (name, Array(x))).collect())
}

impl Model {
    /// The interpreter has TensorFlow's kernels, so it can run the ops that Flex ops and MLRT wrap.
    pub(crate) fn with_kernels_opened(self) -> Self {
        self.arena.enter(|| crate::flex::lift_where_possible(self.module));
        self.arena.enter(|| mlrt_kernels::open_where_possible(self.module));
        self
    }

    pub(crate) fn entries(&self) -> Vec<Entry> {
        self.signatures().map(Entry::of).collect()
    }

    /// `serving_default`, `main` or the only one.
    pub(crate) fn default_entry(&self) -> Result<Entry> {
        let mut entries = self.entries();
        let named = |name| entries.iter().position(|entry| entry.name == name);
        match named(DEFAULT_SIGNATURE).or_else(|| named("main")) {
            Some(index) => Ok(entries.swap_remove(index)),
            None if entries.len() == 1 => Ok(entries.remove(0)),
            None if entries.is_empty() => bail!("the model has no signature"),
            None => {
                let names = Vec::from_iter(entries.into_iter().map(|entry| entry.name));
                bail!("choose with --signature among {}", list(&names))
            }
        }
    }

    /// The model in its saved state, with its initializers run.
    pub(crate) fn interpreter(&self, options: &RunOptions) -> Result<Interpreter<'_>> {
        if let Some(value) = tfmill_model_tflite::with_untyped_quantization(self.module) {
            let name = layer_name(value.loc()).unwrap_or_default();
            let problem = format!("`{name}` is quantized in blocks or has an invalid scale");
            return Err(Error::new(format!("{problem}, so it cannot be run")).in_file(&self.name));
        }
        let read_asset = |path: &str| {
            let name = path.strip_prefix("assets/").or(path.rsplit(['/', '\\']).next());
            let content = self.folder.read(&format!("assets/{}", name.unwrap_or(path)));
            content.map_err(|error| error.to_string())
        };
        let interpreter =
            Interpreter::new(self.module, Rc::new(read_asset), options.max_iterations);
        let mut interpreter = interpreter.map_err(|fault| self.explain(&fault))?;
        interpreter.may_continue = job::may_continue;
        Ok(interpreter)
    }

    pub(crate) fn explain(&self, fault: &Fault) -> Error {
        Error::new(self.describe(fault)).in_file(&self.name)
    }

    pub(crate) fn describe(&self, fault: &Fault) -> String {
        let place = fault.op.map_or_else(String::new, |op| format!("{}: ", describe_layer(op)));
        let advice = match fault.kind {
            FaultKind::TooManyIterations => "; --max-iterations raises the limit",
            _ => "",
        };
        format!("{place}{}{advice}", fault.message)
    }
}

/// A node's name, without that of the function which it is in.
pub(crate) fn layer_name(loc: Loc) -> Option<String> {
    let named = loc.layer_name().filter(|name| !name.is_empty());
    let named = named.map(|name| name.split('@').next().unwrap_or_default().to_owned());
    named.or_else(|| loc.position().map(|(_, line, column)| format!("{line}:{column}")))
}

pub(crate) fn describe_layer(op: Op) -> String {
    match layer_name(op.loc()) {
        Some(name) => format!("layer `{name}` ({})", op.name()),
        None => format!("an unnamed {}", op.name()),
    }
}
