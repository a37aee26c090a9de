//! Runs a model on samples, and notes the range of each of its floats.

use tfmill_dialect_tflite::quantization::Range;
use tfmill_interpreter::Observer;
use tfmill_ir::{DType, Editor, HashMap, Tensor, Value};
use tfmill_passes_quantize::post_training::marks;
use tfmill_semantics::Prim;

use super::Quantization;
use crate::error::bail;
use crate::run::{Entry, spell};
use crate::verify::Call;
use crate::{Arrays, Error, Model, Result, job};

#[derive(Default)]
struct Ranges(HashMap<Value, Range>);

impl Observer for Ranges {
    fn holds(&mut self, value: Value, tensor: &Tensor) {
        if tensor.dtype() != DType::F32 || value.constant().is_some() {
            return;
        }
        let (min, max) = match tfmill_kernels::extremes(tensor) {
            Some((min, _)) if min.is_nan() => (f32::NEG_INFINITY, f32::INFINITY),
            extremes => extremes.unwrap_or_default(),
        };
        let range = self.0.entry(value).or_insert(Range { min: min.into(), max: max.into() });
        *range = range.including(min.into()).including(max.into());
    }
}

/// State carries from each sample to the next, as it would in a stream of calls. Gives the first call.
pub(super) fn run(model: &Model, how: &Quantization) -> Result<Option<Call>> {
    let entries = model.entries();
    let mut calls: Vec<(&Entry, Vec<Tensor>)> = Vec::new();
    for arrays in &how.calibration {
        let mut takers = Vec::from_iter(entries.iter().filter(|entry| entry.takes(arrays)));
        // The first then says what is wrong.
        takers.extend(entries.first().filter(|_| takers.is_empty()));
        takers
            .iter()
            .try_for_each(|entry| check(entry, arrays).map_err(|x| x.in_file(&arrays.file)))?;
        for sample in samples(arrays)? {
            for entry in &takers {
                calls.push((entry, entry.arguments(&sample)?));
            }
        }
    }
    let (mut interpreter, mut ranges) = (model.interpreter(&how.run)?, Ranges::default());
    let mut first = None;
    for (done, (entry, inputs)) in calls.iter().enumerate() {
        job::report("calibrating", Some((done, calls.len())));
        let outputs = interpreter.call(entry.function, inputs, &mut ranges);
        let outputs =
            outputs.map_err(|x| Error::new(format!("cannot calibrate: {}", model.describe(&x))))?;
        first = first.or_else(|| Call::of(entry, inputs, &outputs).ok());
    }
    job::report("quantizing", None);
    marks::set_ranges(&mut Editor::new(), model.module, |value| ranges.0.get(&value).copied());
    Ok(first.filter(|_| !interpreter.has_drawn_random_numbers()))
}

fn check(entry: &Entry, arrays: &Arrays) -> Result {
    for (port, array) in entry.inputs.iter().zip(entry.arrange(arrays)?) {
        let name = &port.name;
        let sample = array.shape().split_first().map(|(_, sample)| sample);
        if sample.is_none_or(|sample| !tfmill_ir::shapes_compatible(port.ty.shape(), Some(sample)))
        {
            let found = spell(array.dtype(), Some(array.shape()));
            bail!("`{name}` is {found}, but must be a stack of samples that are each {port}");
        }
        let is_finite = |(min, max): (f32, f32)| min.is_finite() && max.is_finite();
        if !array.dtype().is_float() || tfmill_kernels::extremes(array).is_some_and(is_finite) {
            continue;
        }
        let numbers = (0..array.len()).filter_map(|index| array.float_at(index));
        if let Some((index, number)) = numbers.enumerate().find(|(_, x)| !(*x as f32).is_finite()) {
            let sample = index / (array.len() / array.shape()[0] as usize);
            bail!("`{name}` holds {number} in sample {sample}, counted from 0");
        }
    }
    Ok(())
}

pub(super) fn samples(arrays: &Arrays) -> Result<impl Iterator<Item = Arrays>> {
    let problem = |text: String| Err(Error::new(text).in_file(&arrays.file));
    let count_of = |array: &Tensor| array.shape().first().copied().unwrap_or(0);
    let Some((first, count)) = arrays.items.first().map(|(name, x)| (name, count_of(x))) else {
        return problem("the file has no arrays".into());
    };
    match arrays.items.iter().find(|(_, array)| count_of(array) != count) {
        Some((name, x)) => {
            return problem(format!(
                "`{first}` has {count} samples, but `{name}` has {}",
                count_of(x)
            ));
        }
        None if count == 0 || arrays.items.iter().all(|(_, x)| x.is_empty()) => {
            return problem(format!("`{first}` has no samples"));
        }
        None => {}
    }
    Ok((0..count).map(|index| {
        let row = |(name, array): &(String, Tensor)| {
            let operands = [array.clone(), Tensor::scalar(index)];
            let row =
                tfmill_kernels::eval(&Prim::Gather { batch_dims: 0 }, &operands).ok()?.pop()?;
            Some((name.clone(), row))
        };
        Arrays { file: arrays.file.clone(), items: arrays.items.iter().filter_map(row).collect() }
    }))
}

/// How to make the file that is missing.
pub(super) fn advice(model: &Model) -> String {
    let entry = model.default_entry().ok().or(model.entries().into_iter().next());
    let inputs = entry.map(|entry| entry.inputs).unwrap_or_default();
    let stacks = inputs.iter().map(|port| format!("{:?}: numpy.stack(samples)", port.name));
    let (stacks, ports) =
        (Vec::from_iter(stacks), Vec::from_iter(inputs.iter().map(ToString::to_string)));
    format!(
        "integer quantization needs --calibration DATA.npz, with some typical inputs. To make it:\n  \
         numpy.savez(\"DATA.npz\", **{{{}}})\nwhere each sample is what one call takes, {}\n\
         --quantize dynamic needs no data",
        stacks.join(", "),
        ports.join(", "),
    )
}
