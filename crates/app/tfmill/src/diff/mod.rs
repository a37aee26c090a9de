//! What changed between two models.

mod show;

use std::collections::{BTreeMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use tfmill_ir::HashMap;

use crate::inspect::show::total;
use crate::inspect::{summarize, tensor_info};
use crate::model::Purpose;
use crate::weights::Stored;
use crate::{Format, Model, Result, Selection, Source, Summary, TensorInfo, job};

/// Its text is what `tfmill diff` prints.
#[derive(Clone, Debug)]
pub struct Difference {
    // Each pair is before, then after.
    formats: [Format; 2],
    file_bytes: [u64; 2],
    weight_bytes: [usize; 2],
    ports: Vec<PortChange>,
    op_totals: [usize; 2],
    /// Only the kinds whose count changed.
    ops: Vec<(String, [usize; 2])>,
    same_weights: usize,
    /// The largest change first, then those that only one model has.
    weights: Vec<WeightChange>,
}

#[derive(Clone, Debug)]
struct PortChange {
    signature: String,
    role: &'static str,
    name: String,
    /// With its place among the others.
    sides: [Option<(usize, TensorInfo)>; 2],
}

#[derive(Clone, Debug)]
struct WeightChange {
    sides: [Option<TensorInfo>; 2],
    /// The largest difference, relative to the largest number before.
    change: Option<f64>,
}

impl Difference {
    /// Whether the models have the same signatures, op counts and weights.
    ///
    /// They may still differ in how their ops are wired: [`verify`](crate::verify) tells.
    pub fn is_empty(&self) -> bool {
        self.ports.is_empty() && self.ops.is_empty() && self.weights.is_empty()
    }
}

/// Compares the signatures, op counts, sizes and weights of two models of any formats.
pub fn diff(
    before: impl Into<Source>,
    after: impl Into<Source>,
    selection: &Selection,
) -> Result<Difference> {
    let sources = [before.into(), after.into()];
    let load = |source| Model::import_for(Purpose::Describing, Model::open(source)?, selection);
    let models = [load(&sources[0])?, load(&sources[1])?];
    let describe = |model: &Model| {
        let stored = || Vec::from_iter(model.module.walk().filter_map(Stored::of));
        job::inside(&model.arena, || Ok((stored(), summarize(model, selection))))
    };
    let ((old_weights, old), (new_weights, new)) = (describe(&models[0])?, describe(&models[1])?);
    let summaries = [&old, &new];
    job::report("comparing", None);
    let (same_weights, weights) = compare_weights(&old_weights, &new_weights);
    Ok(Difference {
        formats: summaries.map(|summary| summary.format),
        file_bytes: sources.each_ref().map(Source::size),
        weight_bytes: summaries.map(|summary| total(summary.weights.iter().map(|x| x.bytes))),
        ports: compare_ports(summaries),
        op_totals: summaries.map(|summary| total(summary.ops.iter().map(|op| op.1))),
        ops: compare_ops(summaries),
        same_weights,
        weights,
    })
}

fn compare_ports(summaries: [&Summary; 2]) -> Vec<PortChange> {
    let mut ports: BTreeMap<_, [Option<(usize, TensorInfo)>; 2]> = BTreeMap::new();
    for (side, summary) in summaries.into_iter().enumerate() {
        for signature in &summary.signatures {
            for (role, tensors) in [("input", &signature.inputs), ("output", &signature.outputs)] {
                for (place, info) in tensors.iter().enumerate() {
                    let key = (signature.name.clone(), role, info.name.clone());
                    ports.entry(key).or_default()[side] = Some((place, info.clone()));
                }
            }
        }
    }
    let changed = ports.into_iter().filter(|(_, sides)| sides[0] != sides[1]);
    changed
        .map(|((signature, role, name), sides)| PortChange { signature, role, name, sides })
        .collect()
}

fn compare_ops(summaries: [&Summary; 2]) -> Vec<(String, [usize; 2])> {
    let mut counts: BTreeMap<String, [usize; 2]> = BTreeMap::new();
    for (side, summary) in summaries.into_iter().enumerate() {
        for (kind, count) in &summary.ops {
            counts.entry(kind.clone()).or_default()[side] = *count;
        }
    }
    let mut changed = Vec::from_iter(counts.into_iter().filter(|(_, [old, new])| old != new));
    changed.sort_by_key(|&(_, [old, new])| std::cmp::Reverse(old.abs_diff(new)));
    changed
}

/// Takes out of both lists the weights that have the same key, in their order, as pairs.
fn pair_off<'a, K: Hash + Eq>(
    lists: &mut [Vec<&'a Stored>; 2],
    key: impl Fn(&'a Stored) -> Option<K>,
) -> Vec<[&'a Stored; 2]> {
    let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::default();
    for (index, key) in lists[1].iter().enumerate().filter_map(|(index, x)| Some((index, key(x)?)))
    {
        waiting.entry(key).or_default().push_back(index);
    }
    let [old, new] = lists;
    let (mut pairs, mut is_taken) = (Vec::new(), vec![false; new.len()]);
    old.retain(|&weight| {
        let twin = key(weight).and_then(|key| waiting.get_mut(&key)?.pop_front());
        twin.inspect(|&index| is_taken[index] = true);
        pairs.extend(twin.map(|index| [weight, new[index]]));
        twin.is_none()
    });
    let mut is_taken = is_taken.into_iter();
    new.retain(|_| is_taken.next() == Some(false));
    pairs
}

/// Weights are paired by content, then by name, then by their order among those of one shape.
fn compare_weights(old: &[Stored], new: &[Stored]) -> (usize, Vec<WeightChange>) {
    let mut left = [old, new].map(Vec::from_iter);
    let content = |weight: &Stored| {
        let mut hasher = DefaultHasher::new();
        match weight.tensor.is_splat() || weight.tensor.dtype() == tfmill_ir::DType::String {
            true => strings_or_splat(weight).for_each(|element| element.hash(&mut hasher)),
            false => weight.tensor.bytes().hash(&mut hasher),
        }
        Some((weight.ty, hasher.finish()))
    };
    let same = pair_off(&mut left, content).len();
    let mut pairs =
        pair_off(&mut left, |x| (!x.name.is_empty()).then(|| (&x.name, x.tensor.shape())));
    pairs.extend(pair_off(&mut left, |x| Some(x.tensor.shape())));

    let info = |weight: &Stored| Some(tensor_info(weight.name.clone(), weight.ty));
    let changed = |[old, new]: [&Stored; 2]| WeightChange {
        sides: [info(old), info(new)],
        change: change(old, new),
    };
    let mut changes = Vec::from_iter(pairs.into_iter().map(changed));
    changes.sort_by(|a, b| b.change.unwrap_or(f64::MAX).total_cmp(&a.change.unwrap_or(f64::MAX)));
    left.iter_mut().for_each(|list| list.sort_by_key(|x| std::cmp::Reverse(x.tensor.len())));
    changes
        .extend(left[0].iter().map(|old| WeightChange { sides: [info(old), None], change: None }));
    changes
        .extend(left[1].iter().map(|new| WeightChange { sides: [None, info(new)], change: None }));
    (same, changes)
}

fn strings_or_splat(weight: &Stored) -> impl Iterator<Item = &[u8]> {
    let count =
        if weight.tensor.is_splat() { weight.tensor.len().min(1) } else { weight.tensor.len() };
    (0..count).map(|index| weight.tensor.element(index))
}

fn change(old: &Stored, new: &Stored) -> Option<f64> {
    let (old, new) = (old.numbers()?, new.numbers()?);
    let pairs = old.iter().cycle().zip(new.iter().cycle()).take(old.len().max(new.len()));
    let distance = |(a, b): (&f64, &f64)| match (a - b).abs() {
        _ if a == b || a.is_nan() && b.is_nan() => 0.0,
        distance => {
            if distance.is_nan() {
                f64::INFINITY
            } else {
                distance
            }
        }
    };
    let scale = old.iter().filter(|x| x.is_finite()).fold(0.0, |most: f64, x| most.max(x.abs()));
    Some(pairs.map(distance).fold(0.0, f64::max) / if scale > 0.0 { scale } else { 1.0 })
}
