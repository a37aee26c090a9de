//! Gives recorded calls to a model, and compares its answers with the recorded ones.

use tfmill_interpreter::{FaultKind, Interpreter, Observer, dequantize, quantize};
use tfmill_ir::Tensor;

use super::script::Call;
use super::{Check, Measure, Report, measure, unchecked};
use crate::error::bail;
use crate::run::{Entry, Port, spell};
use crate::{Model, Result, RunOptions};

pub struct Player<'a> {
    model: &'a Model,
    interpreter: Interpreter<'a>,
}

impl<'a> Player<'a> {
    pub fn new(model: &'a Model, options: &RunOptions) -> Result<Self> {
        Ok(Self { model, interpreter: model.interpreter(options).map_err(unchecked)? })
    }

    /// The outputs as real numbers, in the order of the call's. The inner error is a mismatch.
    pub fn play(
        &mut self,
        call: &Call,
        observer: &mut dyn Observer,
    ) -> Result<Result<Vec<Tensor>>> {
        let entry = counterpart(self.model, &call.signature)?;
        let argument = |index: usize, port: &Port| {
            let names = call.inputs.iter().map(|input| &*input.0);
            let Some(found) = position(names, &port.name, index, entry.inputs.len()) else {
                bail!("the source has no input `{}`", port.name);
            };
            port.fit(&quantize(&call.inputs[found].1, port.ty).map_err(|x| self.model.explain(&x))?)
        };
        let inputs = entry.inputs.iter().enumerate().map(|(index, port)| argument(index, port));
        let inputs: Vec<Tensor> = match inputs.collect() {
            Ok(inputs) => inputs,
            Err(mismatch) => return Ok(Err(mismatch)),
        };
        let results = match self.interpreter.call(entry.function, &inputs, observer) {
            Ok(results) => results,
            Err(fault) if fault.kind == FaultKind::Failed => {
                return Ok(Err(self.model.explain(&fault)));
            }
            Err(fault) => return Err(unchecked(self.model.explain(&fault))),
        };
        let result = |(index, (name, _)): (usize, &(String, Tensor))| {
            let names = entry.outputs.iter().map(|port| &*port.name);
            let Some(found) = position(names, name, index, call.outputs.len()) else {
                bail!("there is no output `{name}`");
            };
            dequantize(&results[found], entry.outputs[found].ty).map_err(|x| self.model.explain(&x))
        };
        Ok(call.outputs.iter().enumerate().map(result).collect())
    }

    pub fn check(&mut self, call: &Call, number: usize, report: &Report) -> Result<Vec<Check>> {
        let shape =
            |(name, x): &(String, Tensor)| format!("{name}: {}", spell(x.dtype(), Some(x.shape())));
        let blank = Check {
            call: number + 1,
            signature: call.signature.clone(),
            inputs: Vec::from_iter(call.inputs.iter().map(shape)),
            output: String::new(),
            error: f64::INFINITY,
            problem: None,
            counts: true,
        };
        let found = match self.play(call, &mut ())? {
            Ok(found) => found,
            Err(problem) => return Ok(vec![Check { problem: Some(problem.to_string()), ..blank }]),
        };
        let has_floats = call.outputs.iter().any(|(_, x)| measure::is_inexact(x));
        let check = |((name, wanted), found): (&(String, Tensor), &Tensor)| {
            let check = Check { output: name.clone(), ..blank.clone() };
            let [is, was] = [found, wanted].map(|x| spell(x.dtype(), Some(x.shape())));
            if is != was {
                return Check { problem: Some(format!("it is {is}, not {was}")), ..check };
            }
            let error = report.measure.error(wanted, found);
            match (measure::is_inexact(wanted), report.measure) {
                (false, Measure::Largest) if error > 0.0 => {
                    let problem = format!("{:.1}% of its elements differ", error * 100.0);
                    Check { error, problem: Some(problem), ..check }
                }
                (false, Measure::Rms) => Check { error, counts: !has_floats, ..check },
                _ => Check { error, ..check },
            }
        };
        Ok(call.outputs.iter().zip(&found).map(check).collect())
    }
}

pub fn counterpart(model: &Model, signature: &str) -> Result<Entry> {
    match model.entries().into_iter().find(|entry| entry.name == signature) {
        Some(entry) => Ok(entry),
        None => model.default_entry().map_err(|error| unchecked(error.in_file(&model.name))),
    }
}

/// Finds a port by its name. Where either side has only one, or has no names, order decides.
pub fn position<'a>(
    mut names: impl ExactSizeIterator<Item = &'a str> + Clone,
    wanted: &str,
    index: usize,
    count: usize,
) -> Option<usize> {
    let is_made_up =
        |name: &str| ["input", "output"].iter().any(|x| name == format!("{x}_{index}"));
    let is_unnamed = is_made_up(wanted) || names.clone().nth(index).is_some_and(is_made_up);
    let goes_by_order = names.len() == count && (count == 1 || is_unnamed);
    names.position(|name| name == wanted).or(goes_by_order.then_some(index))
}
