//! Pairs the layers of two models, and finds the first that differs.
//!
//! Conversion fuses, splits and renames layers, so tensors are paired by their values: a layer of
//! the source is reproduced if any tensor of the converted model agrees with it. The fault is the
//! first layer on the way to the wrong output that is not, and leads to nothing else that is.

use std::collections::BTreeMap;

use tfmill_interpreter::{Observer, Origin, dequantize};
use tfmill_ir::{HashMap, Op, Tensor, Value};

use super::measure::{is_inexact, numbers};
use super::script::Script;
use super::{Layer, Measure, Player, Report, VerifyOptions};
use crate::run::layer_name;
use crate::{Model, Result};

/// Of an op in a loop, this many runs are kept.
const MAX_RUNS: usize = 4;
const MAX_STEPS: usize = 50_000;
const MAX_BYTES: usize = 3 << 30;
/// Tensors that are further apart than this are paired only if they have one name.
const UNRELATED: f64 = 0.5;

/// Fills in the layers of the script's last call.
pub fn examine(
    models: [&Model; 2],
    script: &Script,
    options: &VerifyOptions,
    report: &mut Report,
) -> Result {
    let Some((last, earlier)) = script.calls.split_last() else { return Ok(()) };
    let trace = |model| -> Result<Trace> {
        let (mut player, mut trace) = (Player::new(model, &options.run)?, Trace::default());
        earlier.iter().try_for_each(|call| player.play(call, &mut ()).map(drop))?;
        player.play(last, &mut trace).map(|_| trace)
    };
    let (source, converted) = (trace(models[0])?, trace(models[1])?);
    if source.is_cut_short || converted.is_cut_short {
        report.notes.push("the model is so large that only its first layers were paired".into());
    }
    if options.layers {
        all_layers(&source, &converted, report);
    }
    let failed = report.checks.iter().find(|check| !report.admits(check));
    let output = failed.and_then(|check| last.outputs.iter().find(|x| x.0 == check.output));
    let is_output = |step: &Step| output.is_some_and(|x| step.tensor.as_ref() == Some(&x.1));
    if let Some(end) = source.steps.iter().rposition(is_output) {
        report.first_difference = Some(first_difference(&source, &converted, end, report));
    }
    Ok(())
}

struct Step {
    op: Op,
    name: String,
    /// As real numbers. Steps that depend on no input or state keep none.
    tensor: Option<Tensor>,
    sketch: Sketch,
    from: Vec<usize>,
}

#[derive(Default)]
struct Trace {
    steps: Vec<Step>,
    /// How often each result was computed, and its latest step.
    runs: HashMap<Value, (usize, usize)>,
    by_length: HashMap<usize, Vec<usize>>,
    bytes: usize,
    is_cut_short: bool,
}

/// The number of no step, for results that the inputs' values have no say in.
const FIXED: usize = usize::MAX;

impl Observer for Trace {
    fn computed(&mut self, result: Value, tensor: Option<&Tensor>, from: &[Origin]) -> usize {
        let is_fixed = |origin: &Origin| matches!(origin, Origin::Fresh | Origin::Step(FIXED));
        let is_shape = |op: Op| matches!(op.name(), "tf.Shape" | "tf.Size" | "tfl.shape");
        let Some(op) = result.def().filter(|&op| !from.iter().all(is_fixed) && !is_shape(op))
        else {
            return FIXED;
        };
        self.is_cut_short |= self.steps.len() == MAX_STEPS || self.bytes > MAX_BYTES;
        let (runs, latest) = self.runs.entry(result).or_insert((0, FIXED));
        if *runs == MAX_RUNS || self.is_cut_short {
            return *latest;
        }
        (*runs, *latest) = (*runs + 1, self.steps.len());
        let tensor = tensor.and_then(|x| dequantize(x, result.ty()).ok()).filter(|x| !x.is_empty());
        if let Some(tensor) = &tensor {
            self.bytes += tensor.stored_len();
            self.by_length.entry(tensor.len()).or_default().push(*latest);
        }
        let step = |origin: &Origin| match *origin {
            Origin::Step(step) if step != FIXED => Some(step),
            _ => None,
        };
        self.steps.push(Step {
            op,
            name: layer_name(op.loc()).unwrap_or_default(),
            sketch: tensor.as_ref().map(sketch).unwrap_or_default(),
            tensor,
            from: from.iter().filter_map(step).collect(),
        });
        *latest
    }
}

/// Sums of the elements under scrambled signs. Tensors that are close have close sketches.
type Sketch = [f64; 16];

fn sketch(x: &Tensor) -> Sketch {
    let mut sums = Sketch::default();
    for (index, number) in (1u64..).zip(numbers(x)).filter(|(_, number)| number.is_finite()) {
        let bits = index.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let bits = (bits ^ bits >> 32).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 59;
        sums[(bits >> 1) as usize] += if bits & 1 == 0 { number } else { -number };
    }
    sums
}

impl Step {
    fn layer(&self, error: Option<f64>) -> Layer {
        Layer { name: self.name.clone(), op: self.op.name().to_owned(), error }
    }
}

impl Trace {
    /// Those with as many elements, whatever their shape.
    fn candidates(&self, x: &Tensor) -> impl Iterator<Item = &Step> {
        self.by_length.get(&x.len()).into_iter().flatten().map(|&step| &self.steps[step])
    }

    /// Of steps that are equally near, the first.
    fn nearest(&self, x: &Tensor, sketch: &Sketch) -> Option<&Step> {
        let distance = |step: &&Step| -> f64 {
            let is_text = |x: &Tensor| x.dtype() == tfmill_ir::DType::String;
            match step.tensor.as_ref().filter(|other| is_text(x) || is_text(other)) {
                Some(other) => {
                    if other == x {
                        0.0
                    } else {
                        f64::INFINITY
                    }
                }
                None => step.sketch.iter().zip(sketch).map(|(a, b)| (a - b) * (a - b)).sum(),
            }
        };
        self.candidates(x).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// The error of the tensor that is nearest to a step of the source.
    fn error_against(&self, step: &Step, measure: Measure) -> Option<f64> {
        let error = |x: &Tensor, sketch: &Sketch| {
            Some(measure.error(x, self.nearest(x, sketch)?.tensor.as_ref()?))
        };
        let x = step.tensor.as_ref()?;
        let direct = error(x, &step.sketch)?;
        // The runtime wants channels last, so whole stretches of a model may be transposed.
        let order = Vec::from_iter([0].into_iter().chain(2..x.rank()).chain([1]));
        let moved = x.transposed(&order).filter(|_| x.rank() > 3 && direct > UNRELATED);
        let moved = moved.map(|view| view.detached()).and_then(|x| error(&x, &sketch(&x)));
        Some(moved.map_or(direct, |moved| moved.min(direct)))
    }
}

fn first_difference(source: &Trace, converted: &Trace, end: usize, report: &Report) -> Layer {
    let errors = source.steps.iter().map(|step| converted.error_against(step, report.measure));
    let errors: Vec<Option<f64>> = errors.collect();
    let is_reproduced =
        |step: usize| step != end && errors[step].is_some_and(|x| x <= report.limit);
    let (mut leads_to_end, mut is_cleared) = (vec![false; errors.len()], vec![false; errors.len()]);
    leads_to_end[end] = true;
    for (number, step) in source.steps.iter().enumerate().rev() {
        // Zeros or flags agree too easily to vouch for what they came from.
        let vouches = step.tensor.as_ref().is_some_and(|x| is_inexact(x) && !x.is_splat());
        is_cleared[number] |= is_reproduced(number) && vouches;
        leads_to_end[number] &= !is_reproduced(number);
        for &earlier in &step.from {
            is_cleared[earlier] |= is_cleared[number];
            leads_to_end[earlier] |= leads_to_end[number];
        }
    }
    // Padding and transposes melt into their neighbours, and leave no tensor of their own.
    let has_melted = |step: &Step| {
        let melts = ["tf.Pad", "tf.Transpose", "tf.SpaceToBatchND"].contains(&step.op.name());
        melts && !converted.steps.iter().any(|other| other.name == step.name)
    };
    let is_suspect = |&number: &usize| {
        let step = &source.steps[number];
        leads_to_end[number] && !is_cleared[number] && step.tensor.is_some() && !has_melted(step)
    };
    let first = (0..end).find(is_suspect).unwrap_or(end);
    source.steps[first].layer(errors[first])
}

/// Each tensor of the converted model that has a counterpart, under the source's name for it.
fn all_layers(source: &Trace, converted: &Trace, report: &mut Report) {
    let measure = report.measure;
    let pair = |step: &Step| {
        let found = step.tensor.as_ref()?;
        let error =
            |twin: &Step| Some(twin.layer(Some(measure.error(twin.tensor.as_ref()?, found))));
        let nearest = source.nearest(found, &step.sketch).and_then(error);
        let namesakes = source.candidates(found).filter(|twin| twin.name == step.name);
        let closest = |a: &Layer, b: &Layer| a.error.partial_cmp(&b.error).expect("never NaN");
        let nearest = nearest.filter(|layer| layer.error < Some(UNRELATED));
        namesakes.take(MAX_RUNS).filter_map(error).chain(nearest).min_by(closest)
    };
    let mut worst = BTreeMap::new();
    let pairs = converted.steps.iter().filter_map(|step| Some((step.op, pair(step)?)));
    for (order, (op, layer)) in pairs.enumerate() {
        let own = report.op_errors.entry(op).or_default();
        *own = layer.error.unwrap_or(0.0).max(*own);
        let (_, known) =
            worst.entry((layer.name.clone(), layer.op.clone())).or_insert((order, 0.0));
        *known = layer.error.unwrap_or(0.0).max(*known);
    }
    let mut layers = Vec::from_iter(worst);
    layers.sort_by(|(_, a), (_, b)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    report.layers = layers
        .into_iter()
        .map(|((name, op), (_, error))| Layer { name, op, error: Some(error) })
        .collect();
}
