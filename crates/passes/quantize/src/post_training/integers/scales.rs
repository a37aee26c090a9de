//! Gives each value its scale and zero point.
//!
//! Tied values form a group, whose scale covers all that they were seen to hold. An operand joins
//! the group of its tie if that costs no other user any precision; otherwise it is rescaled.

use tfmill_dialect_standard::quant::{Storage, Uniform};
use tfmill_dialect_tflite as tfl;
use tfmill_dialect_tflite::quantization::{self, Range};
use tfmill_ir::{HashMap, Value};

use super::choice::Choice;
use super::sets::Sets;
use super::ties::Tie;
use crate::post_training::{constants, marks};

#[derive(Clone)]
struct Group {
    range: Range,
    /// `None` until an integer op gives one of its values.
    bits: Option<u32>,
    /// What a kernel demands, or what training has chosen.
    fixed: Option<Uniform>,
}

#[derive(Default)]
pub struct Scales {
    sets: Sets,
    groups: HashMap<Value, Group>,
}

/// What calibration saw, or what a constant or a quantized tensor can hold.
pub fn known_range(value: Value) -> Option<Range> {
    if let Some(constant) = constants::floats(value) {
        return Some(quantization::ranges(&constant, None)?[0]);
    }
    marks::range_of(value).or_else(|| {
        let Uniform { storage, scales, zero_points, .. } = trained(value)?;
        let real = |stored: i64| (stored - zero_points[0]) as f64 * scales[0];
        Some(Range { min: real(storage.min), max: real(storage.max) })
    })
}

/// The parameters that a float has just had, or is about to get.
fn trained(value: Value) -> Option<Uniform> {
    let before = value.def_of(tfl::Dequantize).map(|op| op.operand(0).ty());
    let after = value.only_use().map(|used| used.user()).filter(|op| op.is(tfl::Quantize));
    let uniform = Uniform::of(before.or(after.map(|op| op.ty()))?)?;
    uniform.axis.is_none().then(|| quantization::to_signed(&uniform))
}

pub fn for_activations(range: Range, bits: u32) -> Uniform {
    // Any scale holds a tensor of zeros, or of rounding noise, and a tiny one upsets the kernels.
    let range = if range.symmetric().max < 1e-6 { Range { min: -1.0, max: 1.0 } } else { range };
    let range = range.including(0.0);
    if bits == 8 {
        return quantization::for_range(range, Storage::new(8, true));
    }
    // The kernels want symmetry. One of 16 bits is well spent on inputs that calibration lacked.
    let roomy = range.including(2.0 * range.symmetric().max).symmetric();
    let uniform = quantization::for_range(roomy, quantization::storage(16, true, true));
    Uniform { storage: Storage::new(16, true), ..uniform }
}

pub fn assign(choice: &Choice) -> Scales {
    let mut scales = Scales::default();
    for &(op, bits) in &choice.rescaling {
        for result in op.results().filter(|&result| constants::is_real(result)) {
            let group = scales.group_mut(result);
            group.bits = Some(bits);
            group.fixed = quantization::fixed_output(op, bits, true).or(group.fixed.take());
        }
    }
    for tie in &choice.ties {
        tie.members.iter().for_each(|&member| scales.group_mut(member).bits = Some(tie.bits));
        tie.members.windows(2).for_each(|pair| scales.join(pair[0], pair[1]));
    }
    // Chains of reshapes come first, so that a join of several sees what each of them is bound to.
    let (chains, joins): (Vec<&Tie>, _) = choice.ties.iter().partition(|tie| tie.feeds.len() == 1);
    chains.into_iter().chain(joins).for_each(|tie| scales.feed(tie));
    scales
}

impl Scales {
    /// The parameters of a value, as an op of this width takes or gives it.
    pub fn of(&self, value: Value, bits: u32) -> Uniform {
        let group = self.group(value);
        let fixed = group.fixed.filter(|fixed| fixed.storage.width == bits);
        fixed.unwrap_or_else(|| for_activations(group.range, bits))
    }

    fn group(&self, value: Value) -> Group {
        self.groups.get(&self.sets.find(value)).cloned().unwrap_or_else(|| Group {
            range: known_range(value).unwrap_or(Range::ZERO),
            bits: None,
            fixed: trained(value),
        })
    }

    fn group_mut(&mut self, value: Value) -> &mut Group {
        let group = self.group(value);
        self.groups.entry(self.sets.find(value)).or_insert(group)
    }

    fn join(&mut self, a: Value, b: Value) {
        let (first, second) = (self.group(a), self.group(b));
        let group = Group {
            range: first.range.including(second.range.min).including(second.range.max),
            bits: first.bits.or(second.bits),
            fixed: first.fixed.or(second.fixed),
        };
        self.groups.insert(self.sets.join(a, b), group);
    }

    fn feed(&mut self, tie: &Tie) {
        let is_chain = tie.feeds.len() == 1;
        for (member, value) in tie.feeds.iter().map(|used| (tie.members[0], used.value())) {
            let (own, fed) = (self.group(member), self.group(value));
            let is_finite = fed.range.min.is_finite() && fed.range.max.is_finite();
            let fits = is_finite && fed.bits.is_none_or(|bits| bits == tie.bits);
            let agrees = fed.fixed.is_none() || is_chain && own.fixed.is_none();
            if value.constant().is_some() {
                // Calibration has seen only some rows of a table.
                let whole = own.range.including(fed.range.min).including(fed.range.max);
                self.group_mut(member).range = if is_chain { whole } else { own.range };
            } else if fits && agrees && (is_chain && own.fixed.is_none() || value.has_one_use()) {
                self.join(member, value);
            }
        }
    }
}
