//! The calls that a verification makes, with the source's answers.

use tfmill_dialect_tflite as tfl;
use tfmill_interpreter::{Fault, FaultKind, Interpreter, dequantize};
use tfmill_ir::{Op, Tensor};

use super::seeded::Seeder;
use super::{VerifyOptions, measure, unchecked};
use crate::run::{Entry, Port};
use crate::{Arrays, Error, Model, Result};

/// Each signature is called this often, at two sizes.
const ROUNDS: usize = 2;
/// State may take this many to show.
const ROUNDS_WITH_STATE: usize = 4;

/// Quantized inputs and outputs are held as real numbers.
#[derive(Clone)]
pub struct Call {
    pub signature: String,
    pub inputs: Vec<(String, Tensor)>,
    pub outputs: Vec<(String, Tensor)>,
}

impl Call {
    pub(crate) fn of(entry: &Entry, inputs: &[Tensor], outputs: &[Tensor]) -> Result<Self, Fault> {
        let real = |ports: &[Port], values: &[Tensor]| {
            let named =
                |(port, x): (&Port, _)| dequantize(x, port.ty).map(|x| (port.name.clone(), x));
            ports.iter().zip(values).map(named).collect::<Result<_, _>>()
        };
        let (inputs, outputs) = (real(&entry.inputs, inputs)?, real(&entry.outputs, outputs)?);
        Ok(Self { signature: entry.name.clone(), inputs, outputs })
    }
}

/// Calls on one loaded model, so that state carries from each to the next.
#[derive(Clone, Default)]
pub struct Script {
    pub calls: Vec<Call>,
    pub is_random: bool,
}

struct Recorder<'a> {
    source: &'a Model,
    interpreter: Interpreter<'a>,
    calls: Vec<Call>,
}

impl Script {
    pub fn record(
        source: &Model,
        converted: &Model,
        entries: &[Entry],
        options: &VerifyOptions,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let interpreter = source.interpreter(&options.run).map_err(unchecked)?;
        let mut recorder = Recorder { source, interpreter, calls: Vec::new() };
        let keeps_state = converted.module.walk().any(keeps_state);
        let has_state = |recorder: &Recorder<'_>| keeps_state || recorder.interpreter.has_changed();

        for arrays in &options.inputs {
            recorder.call_with(entries, arrays)?;
        }
        if let [only] = &options.inputs[..]
            && has_state(&recorder)
        {
            (1..ROUNDS_WITH_STATE).try_for_each(|_| recorder.call_with(entries, only))?;
        }
        let is_called =
            |entry: &&Entry| recorder.calls.iter().any(|call| call.signature == entry.name);
        let seeder = |entry| Seeder::new(entry, converted, &recorder.interpreter);
        let seeders = entries.iter().filter(|entry| !is_called(entry)).map(seeder);
        let mut seeders: Vec<Seeder> = seeders.collect::<Result<_>>().map_err(unchecked)?;
        for round in 0..ROUNDS_WITH_STATE {
            if round < ROUNDS || has_state(&recorder) {
                seeders.iter_mut().try_for_each(|seeder| recorder.call_seeded(seeder, round))?;
            }
        }
        notes.extend(seeders.iter().filter_map(Seeder::shortfall));
        let is_random = recorder.interpreter.has_drawn_random_numbers();
        Ok(Self { calls: recorder.calls, is_random })
    }
}

fn keeps_state(op: Op) -> bool {
    op.is(tfl::ReadVariable)
        || (0..op.operand_count()).any(|index| tfl::is_state_operand(op, index))
}

/// An output with nothing but NaNs and infinities, or with no elements, would agree too easily.
fn is_telling(output: &Tensor) -> bool {
    let is_finite = || measure::numbers(output).iter().any(|number| number.is_finite());
    !output.is_empty() && (!measure::is_inexact(output) || is_finite())
}

impl Recorder<'_> {
    fn call_with(&mut self, entries: &[Entry], arrays: &Arrays) -> Result {
        let mut takers = Vec::from_iter(entries.iter().filter(|entry| entry.takes(arrays)));
        // The first then says what is wrong.
        takers.extend(entries.first().filter(|_| takers.is_empty()));
        for entry in takers {
            let inputs = entry.arguments(arrays)?;
            let outputs = self.interpreter.call(entry.function, &inputs, &mut ());
            let outputs = outputs.map_err(|fault| unchecked(self.source.explain(&fault)))?;
            self.keep(entry, &inputs, &outputs)?;
        }
        Ok(())
    }

    /// Takes the first attempt whose outputs all tell something, or else the first that runs.
    fn call_seeded(&mut self, seeder: &mut Seeder, round: usize) -> Result {
        let (mut chosen, mut first_fault) = (None, None);
        for attempt in seeder.attempts(round) {
            let (inputs, mut trial) = (seeder.draw(attempt, round)?, self.interpreter.clone());
            match trial.call(seeder.entry.function, &inputs, &mut ()) {
                Ok(outputs) if outputs.iter().all(is_telling) => {
                    chosen = Some((attempt, trial, inputs, outputs));
                    break;
                }
                Ok(outputs) if outputs.iter().any(is_telling) => {
                    chosen.get_or_insert((attempt, trial, inputs, outputs));
                }
                Ok(_) => {}
                Err(fault) if fault.kind == FaultKind::Unsupported => {
                    return Err(unchecked(self.source.explain(&fault)));
                }
                Err(fault) => _ = first_fault.get_or_insert(self.source.explain(&fault)),
            }
        }
        let Some((attempt, interpreter, inputs, outputs)) = chosen else {
            let cause =
                first_fault.map_or("the outputs are empty or NaN".into(), |x| x.to_string());
            let advice = "no seeded inputs suit the source; give some with --inputs";
            return Err(unchecked(Error::new(format!("{advice}\n{cause}"))));
        };
        seeder.remember(attempt);
        self.interpreter = interpreter;
        self.keep(&seeder.entry, &inputs, &outputs)
    }

    fn keep(&mut self, entry: &Entry, inputs: &[Tensor], outputs: &[Tensor]) -> Result {
        self.calls.push(Call::of(entry, inputs, outputs).map_err(|x| self.source.explain(&x))?);
        Ok(())
    }
}
