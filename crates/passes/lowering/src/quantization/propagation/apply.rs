//! Turns what the solver found into ops.

use tfmill_dialect_standard::quant::Uniform;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, Op, Point, Traits, Type, Use, Value};

use super::{Settings, Slot};
use crate::quantization::{Casts, Kernels};

pub fn spell_out(ed: &mut Editor, kernels: &dyn Kernels, slots: Vec<Slot>, settings: Settings) {
    let casts = kernels.casts();
    for slot in slots {
        let Some(params) = slot.params else { continue };
        let quantizer = match slot.is_given() {
            true => slot.value.def_of(casts.quantize),
            // TensorFlow leaves alone what a float-only op makes.
            false if slot.value.def().is_some_and(|op| is_float_only(kernels, op)) => continue,
            false => {
                let mark =
                    Some(settings.mark).filter(|_| !is_moved_axis(slot.value, params, settings));
                casts.insert_pair(ed, slot.value, params, mark)
            }
        };
        if let Some((quantizer, made_as)) = quantizer.zip(slot.made_as) {
            let levels = casts.quantize(ed.before(quantizer), quantizer.operand(0), made_as, None);
            ed.set_operand(quantizer, 0, levels);
        }
        rescale_for_users(
            ed,
            casts,
            quantizer.map_or(slot.value, |op| op.result(0)),
            slot.wanted_as,
        );
    }
}

fn is_float_only(kernels: &dyn Kernels, op: Op) -> bool {
    !kernels.has_integer_kernel(op) && !op.has(Traits::CONSTANT) && !kernels.keeps_scale(op, true)
}

/// Scales that merely follow their channels to another axis are as good as given.
fn is_moved_axis(value: Value, params: Type, settings: Settings) -> bool {
    let moves = |op: Op| matches!(op.kind(), tfl::Reshape | tfl::Transpose);
    let is_per_axis = || Uniform::of(params).is_some_and(|uniform| uniform.axis.is_some());
    settings.inference.is_some() && value.def().is_some_and(moves) && is_per_axis()
}

fn rescale_for_users(ed: &mut Editor, casts: Casts, levels: Value, wanted: Vec<(Use, Type)>) {
    let mut made: Vec<(Type, Value)> = Vec::new();
    for (operand, params) in wanted {
        let known = made.iter().find(|(other, _)| *other == params).map(|&(_, real)| real);
        let real = known.unwrap_or_else(|| {
            let rescaled = casts.quantize(ed.at(Point::after_value(levels)), levels, params, None);
            let real = casts.dequantize(ed, rescaled);
            made.push((params, real));
            real
        });
        let old = operand.value();
        ed.set_use(operand, real);
        old.def().filter(|_| old.is_unused()).into_iter().for_each(|unused| ed.erase(unused));
    }
}
