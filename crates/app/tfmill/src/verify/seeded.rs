//! Makes up inputs that a model accepts.
//!
//! A model does not state which sizes and values are valid, so there is a list of attempts, and
//! the source is the judge. Integers that pick rows of a table range over that table.

use bytes::Bytes;
use tfmill_dialect_standard::quant::Uniform;
use tfmill_dialect_tflite as tfl;
use tfmill_interpreter::{Dice, Interpreter, Observer, Origin, quantize};
use tfmill_ir::{DType, Op, Tensor, Type, Value};
use tfmill_tensor::element_count;

use super::player::{counterpart, position};
use crate::error::bail;
use crate::run::{Entry, Port};
use crate::{Error, Model, Result};

/// The sizes to try for a dynamic batch, and for the first and the later of other dynamic axes.
const SIZES: [[i64; 3]; 15] = [
    [2, 7, 10],
    [3, 12, 5],
    [2, 8, 8],
    [3, 16, 32],
    [2, 32, 16],
    [1, 16, 16],
    [2, 64, 96],
    [3, 96, 64],
    [1, 256, 256],
    [2, 1600, 8],
    [3, 4096, 8],
    [1, 16000, 8],
    [2, 32000, 8],
    [2, 2, 2],
    [1, 1, 1],
];
const MAX_ELEMENTS: usize = 1 << 26;
/// Integers of unknown use lie below this.
const SMALL: i64 = 8;

#[derive(Clone, Copy, PartialEq)]
pub struct Attempt {
    sizes: [i64; 3],
    values: Values,
}

#[derive(Clone, Copy, PartialEq)]
enum Values {
    Wide,
    /// Floats are positive, and integers 0 or 1.
    Mild,
    /// Floats are positive, and integers 1.
    Ones,
    Zeros,
}

pub struct Seeder {
    pub entry: Entry,
    /// For each input, its sizes as far as either model fixes them.
    shapes: Vec<Vec<i64>>,
    /// For each input, the range that a quantized model can take.
    ranges: Vec<Option<(f64, f64)>>,
    /// For each input, the rows of the smallest table that it picks from.
    rows: Vec<Option<i64>>,
    words: Vec<Bytes>,
    used: Vec<Attempt>,
}

impl Seeder {
    pub fn new(entry: &Entry, converted: &Model, interpreter: &Interpreter<'_>) -> Result<Self> {
        let other = counterpart(converted, &entry.name)?;
        let (mut shapes, mut ranges) = (Vec::new(), Vec::new());
        for (index, port) in entry.inputs.iter().enumerate() {
            let names = other.inputs.iter().map(|port| &*port.name);
            let twin = position(names, &port.name, index, entry.inputs.len());
            let twin = twin.map(|index| other.function.body().argument(index));
            let own = port.ty.shape();
            let merged = tfmill_semantics::dims::merge(own, twin.and_then(|x| x.ty().shape()));
            let Some(shape) = merged.ok().flatten().map(|x| x.to_vec()).or(own.map(Vec::from))
            else {
                let name = &port.name;
                bail!("`{name}` has no known rank; give its shape with --input, or use --inputs");
            };
            shapes.push(shape);
            ranges.push(range_of(port.ty).or(twin.and_then(accepted_range)));
        }
        let (rows, words) = (vec![None; shapes.len()], interpreter.vocabulary(200));
        let mut seeder =
            Self { entry: entry.clone(), shapes, ranges, rows, words, used: Vec::new() };
        if entry.inputs.iter().any(|port| port.dtype().is_some_and(DType::is_integer)) {
            seeder.find_tables(interpreter)?;
        }
        Ok(seeder)
    }

    fn find_tables(&mut self, interpreter: &Interpreter<'_>) -> Result {
        let mut tables = Tables { sources: Vec::new(), rows: self.rows.clone() };
        for attempt in self.attempts(0).into_iter().filter(|x| x.values == Values::Mild) {
            let inputs = self.draw(attempt, 0)?;
            if interpreter.clone().call(self.entry.function, &inputs, &mut tables).is_ok() {
                break;
            }
        }
        self.rows = tables.rows;
        Ok(())
    }

    fn shapes_at(&self, [batch, first, later]: [i64; 3]) -> Vec<Vec<i64>> {
        let size = |(axis, &size): (usize, &i64)| match (size, axis) {
            (0.., _) => size,
            (_, 0) => batch,
            (_, 1) => first,
            _ => later,
        };
        self.shapes.iter().map(|shape| shape.iter().enumerate().map(size).collect()).collect()
    }

    /// The first two rounds prefer new shapes, and later ones repeat them.
    pub fn attempts(&self, round: usize) -> Vec<Attempt> {
        let mut seen = Vec::from_iter(self.used.iter().map(|used| self.shapes_at(used.sizes)));
        let is_new = |sizes: &[i64; 3]| {
            let shapes = self.shapes_at(*sizes);
            let fits = |shape: &Vec<i64>| element_count(shape).is_some_and(|n| n <= MAX_ELEMENTS);
            let is_new = shapes.iter().all(fits) && !seen.contains(&shapes);
            seen.push(shapes);
            is_new
        };
        // A lone axis may be time rather than a batch.
        let lone = SIZES.map(|sizes| [sizes[1]; 3]);
        let new = Vec::from_iter(SIZES.into_iter().chain(lone).filter(is_new));
        let old = Vec::from_iter(
            self.used.iter().rev().skip(self.used.len().min(2) / 2).map(|x| x.sizes),
        );
        let sizes = if round < 2 { [new, old] } else { [old, new] }.concat();
        let kinds = [Values::Wide, Values::Mild, Values::Ones, Values::Zeros];
        let with_each_size = |values| sizes.iter().map(move |&sizes| Attempt { sizes, values });
        kinds.into_iter().flat_map(with_each_size).collect()
    }

    pub fn remember(&mut self, attempt: Attempt) {
        self.used.push(attempt);
    }

    /// What the calls did not cover.
    pub fn shortfall(&self) -> Option<String> {
        let (name, first) = (&self.entry.name, self.shapes_at(self.used.first()?.sizes));
        let is_dynamic = self.shapes.iter().flatten().any(|&size| size < 0);
        if is_dynamic && self.used.iter().all(|used| self.shapes_at(used.sizes) == first) {
            return Some(format!("`{name}` ran at only one size"));
        }
        let is_constant = |used: &Attempt| matches!(used.values, Values::Ones | Values::Zeros);
        let note =
            || format!("`{name}` ran only with constant integers; --inputs would check more");
        self.used.iter().all(is_constant).then(note)
    }

    pub fn draw(&self, attempt: Attempt, round: usize) -> Result<Vec<Tensor>> {
        let input = |(index, shape): (usize, Vec<i64>)| {
            let dice = &mut Dice((round << 32 | index) as u64);
            self.draw_input(index, &shape, attempt.values, dice)
        };
        self.shapes_at(attempt.sizes).into_iter().enumerate().map(input).collect()
    }

    fn draw_input(
        &self,
        index: usize,
        shape: &[i64],
        kind: Values,
        dice: &mut Dice,
    ) -> Result<Tensor> {
        let Port { name, ty } = &self.entry.inputs[index];
        let Some(dtype) = self.entry.inputs[index].dtype() else {
            bail!("the input `{name}` is a {ty}, not an array");
        };
        let each = 0..element_count(shape).unwrap_or(0);
        if dtype == DType::String {
            let texts = each.map(|_| self.text(dice)).collect();
            return Tensor::from_strings(shape, texts).map_err(Error::new);
        }
        if dtype.is_complex() {
            let parts = (0..2 * each.len()).map(|_| dice.normal());
            let part = if dtype == DType::C64 { DType::F32 } else { DType::F64 };
            let parts = Tensor::from_floats(part, &[2 * each.len() as i64], parts);
            return Tensor::from_bytes(dtype, shape, parts.bytes()).map_err(Error::new);
        }
        let is_quantized = Uniform::of(*ty).is_some();
        if dtype.is_float() || is_quantized {
            let real = each.map(|_| match (self.ranges[index], kind) {
                (Some((low, high)), _) => {
                    low + (high - low) * (0.5 + dice.normal() / 6.0).clamp(0.0, 1.0)
                }
                (None, Values::Wide) => dice.normal(),
                (None, _) => 0.1 + 0.8 * dice.uniform(),
            });
            let real =
                Tensor::from_floats(if is_quantized { DType::F32 } else { dtype }, shape, real);
            return quantize(&real, *ty).map_err(|fault| Error::new(fault.message));
        }
        let (low, high) = match (kind, self.rows[index]) {
            (Values::Zeros, _) => (0, 1),
            (Values::Ones, _) => (1, 2),
            _ if kind == Values::Mild || dtype == DType::Bool || name.contains("mask") => (0, 2),
            (_, Some(rows)) => (0, rows.min(1 << (dtype.size().min(4) * 8 - 1))),
            // Bytes are mostly pixels, and a lone number is mostly a count.
            _ if dtype == DType::U8 => (0, 256),
            _ if each.len() == 1 => (1, 4),
            _ => (0, SMALL),
        };
        Ok(Tensor::from_ints(dtype, shape, each.map(|_| low + dice.below(high - low))))
    }

    /// A word that a table knows, or a few that none does.
    fn text(&self, dice: &mut Dice) -> Bytes {
        if !self.words.is_empty() && dice.below(4) > 0 {
            return self.words[dice.below(self.words.len() as i64) as usize].clone();
        }
        Vec::from_iter((0..=dice.below(12)).map(|_| format!("w{}", dice.below(50))))
            .join(" ")
            .into()
    }
}

fn range_of(ty: Type) -> Option<(f64, f64)> {
    let Uniform { storage, scales, zero_points, .. } = Uniform::of(ty)?;
    let real = |stored: i64| (stored - zero_points[0]) as f64 * scales[0];
    Some((real(storage.min), real(storage.max)))
}

/// The range of an input that is quantized, or soon will be.
fn accepted_range(input: Value) -> Option<(f64, f64)> {
    let quantized = input.users().filter(|user| user.is(tfl::Quantize)).map(Op::ty);
    std::iter::once(input.ty()).chain(quantized).find_map(range_of)
}

/// Follows integer inputs to the tables that they pick from.
struct Tables {
    /// For each step, the input whose integers it still holds.
    sources: Vec<usize>,
    rows: Vec<Option<i64>>,
}

impl Tables {
    fn input_of(&self, origin: Origin) -> Option<usize> {
        match origin {
            Origin::Input(index) => Some(index),
            Origin::Step(step) => self.sources.get(step).copied(),
            _ => None,
        }
    }
}

impl Observer for Tables {
    fn computed(&mut self, result: Value, tensor: Option<&Tensor>, from: &[Origin]) -> usize {
        let name = result.def().map_or("", Op::name).to_lowercase();
        let is_new = ["shape", "size", "gather"]
            .iter()
            .any(|x| name.contains(x) && !name.contains("reshape"));
        let holds_integers = !is_new && tensor.is_none_or(|x| x.dtype().is_integer());
        let input =
            from.iter().find_map(|&origin| self.input_of(origin)).filter(|_| holds_integers);
        self.sources.extend(input);
        if input.is_some() { self.sources.len() - 1 } else { usize::MAX }
    }

    fn looks_up(&mut self, indices: Origin, rows: i64) {
        if let Some(index) = self.input_of(indices).filter(|_| rows > 0) {
            self.rows[index] = Some(self.rows[index].map_or(rows, |known| known.min(rows)));
        }
    }
}
