//! The integer kernels of LSTM and SVDF, which want another format for nearly every operand.

use tfmill_dialect_standard::quant::{self, Storage, Uniform};
use tfmill_dialect_tflite::quantfork::Stats;
use tfmill_dialect_tflite::quantization::{self, Range, storage};
use tfmill_dialect_tflite::{self as tfl};
use tfmill_ir::{Attr, Editor, Op, OpKind, Tensor, Value, sym};

use super::{Casts, Format, stats};
use crate::pairs::{self, is_real};

pub const KINDS: [OpKind; 3] = [tfl::LSTM, tfl::SVDF, tfl::UnidirectionalSequenceLSTM];

enum Role {
    Input,
    Weights(Storage),
    /// Of 16 bits, with a scale that is a power of two.
    Cell,
    /// Of 16 bits.
    Memory,
}

fn role(op: Op, index: usize) -> Option<Role> {
    Some(match (op.is(tfl::SVDF), index) {
        (_, 0) => Role::Input,
        (true, 1) | (false, 1..=8 | 16) => Role::Weights(storage(8, true, true)),
        // Ten bits, so that the kernel's sums do not overflow.
        (true, 2) => Role::Weights(Storage { min: -512, max: 512, ..Storage::new(16, true) }),
        (true, 4) => Role::Memory,
        (false, 9..=11 | 20..=23) => Role::Weights(storage(16, true, true)),
        (false, 19) => Role::Cell,
        _ => return None,
    })
}

/// An LSTM's output is its next state, so the two get one range.
pub fn join_output_ranges(ed: &mut Editor, op: Op) -> Option<()> {
    (KINDS.contains(&op.kind()) && !op.is(tfl::SVDF)).then_some(())?;
    let both = [op.operand(18).def_of(Stats)?, stats::stats_after(Casts::LITE, op.result(0))?];
    let other = stats::range(both[1])?;
    let Range { min, max } = stats::range(both[0])?.including(other.min).including(other.max);
    let joined = Attr::tensor(Tensor::vector(&[min as f32, max as f32]));
    both.into_iter().for_each(|stats| ed.set_attr(stats, sym!("layerStats"), joined));
    Some(())
}

fn symmetric(range: Range) -> Uniform {
    quantization::for_range(range.symmetric(), storage(16, true, true))
}

/// The real value that is to be quantized, and how.
fn plan(operand: Value, role: Role, format: Format) -> Option<(Value, Uniform)> {
    let stats = operand.def_of(Stats);
    let (x, range) =
        (stats.map_or(operand, |stats| stats.operand(0)), stats.and_then(stats::range));
    let uniform = match role {
        Role::Weights(storage) => quantization::for_weights(&x.constant_tensor()?, None, storage)?,
        Role::Input if format.width == 8 => {
            quantization::for_range(range?.including(0.0), storage(8, format.is_signed, false))
        }
        Role::Input | Role::Memory => symmetric(range?),
        Role::Cell => {
            let bound =
                range?.symmetric().max.max(f64::from(f32::MIN_POSITIVE)).log2().ceil().exp2();
            Uniform {
                storage: Storage::new(16, true),
                scales: vec![bound / 32768.0],
                ..symmetric(range?)
            }
        }
    };
    is_real(x).then_some((x, uniform))
}

pub(super) fn quantize_operands(ed: &mut Editor, op: Op, format: Format) -> Option<()> {
    let edits = ed.edit_count();
    for index in 0..op.operand_count() {
        let operand = op.operand(index);
        let Some((x, uniform)) = role(op, index).and_then(|role| plan(operand, role, format))
        else {
            continue;
        };
        match operand.def_of(Stats) {
            Some(stats) => {
                let levels = pairs::quantize(ed.before(stats), x, uniform.to_type(), None);
                let real = pairs::dequantize(ed, levels);
                ed.replace_op(stats, [real]);
            }
            None => {
                let real = pairs::pair(ed, x, uniform.to_type(), None);
                ed.set_operand(op, index, real);
            }
        }
    }
    quantize_intermediates(ed, op);
    (ed.edit_count() != edits).then_some(())
}

/// The ranges of values inside the kernel are held in the types of attributes.
fn quantize_intermediates(ed: &mut Editor, op: Op) {
    for (name, value) in op.attrs().iter() {
        let Some((ty, (_, min, max))) =
            value.as_type().and_then(|ty| Some((ty, quant::as_calibrated(ty)?)))
        else {
            continue;
        };
        let uniform = match name == sym!("effective_hidden_scale_intermediate") {
            true => {
                quantization::for_range(Range { min, max }.including(0.0), storage(8, true, false))
            }
            false => symmetric(Range { min, max }),
        };
        ed.set_attr(op, name, ty.with_element(uniform.to_type()));
    }
}
