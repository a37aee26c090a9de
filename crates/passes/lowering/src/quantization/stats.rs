//! The ranges that calibration has measured.

use tfmill_dialect_tflite::quantization::{self, Range};
use tfmill_ir::{Editor, HashSet, Name, Op, Value, sym};

use super::{Casts, Kernels, is_real, volatile};

/// The integers that measured values get.
#[derive(Clone, Copy)]
pub struct Format {
    pub width: u32,
    pub is_signed: bool,
    pub has_single_precision_scales: bool,
}

fn ranges(stats: Op, name: Name) -> Option<Vec<Range>> {
    let numbers = stats.attr(name)?.as_tensor()?.to_floats()?;
    numbers.iter().all(|number| number.is_finite()).then_some(())?;
    Some(numbers.as_chunks().0.iter().map(|&[min, max]| Range { min, max }).collect())
}

/// That of the whole tensor.
pub fn range(stats: Op) -> Option<Range> {
    ranges(stats, sym!("layerStats"))?.pop()
}

pub fn stats_after(casts: Casts, value: Value) -> Option<Op> {
    Some(value.only_use()?.user()).filter(|user| user.is(casts.stats))
}

pub fn to_pair(ed: &mut Editor, casts: Casts, stats: Op, format: Format) -> Option<()> {
    const WIDEST_ADVISED: f64 = 10.0;
    let (axis, mut ranges) = match ranges(stats, sym!("axisStats")) {
        Some(ranges) => (Some(usize::try_from(stats.int_attr(sym!("axis"))?).ok()?), ranges),
        None => (None, vec![range(stats)?]),
    };
    (is_real(stats.operand(0)) && !ranges.is_empty()).then_some(())?;
    for range in &mut ranges {
        *range = if format.width == 16 { range.symmetric() } else { range.including(0.0) };
        let width = range.max - range.min;
        if width > WIDEST_ADVISED && format.width == 8 {
            let width = format!("{width:.6e}");
            let (digits, exponent) = width.split_once('e').unwrap_or_default();
            ed.emit(stats.warning(format_args!(
                "Tensor range is too wide to be quantized. Use tf.clip_by_value or tf.relu6 to \
                 narrow the tensor range. Range: {digits}e+{exponent:0>2}, bit width: 8"
            )));
        }
    }
    let storage = quantization::storage(format.width, format.is_signed, false);
    let mut uniform = quantization::for_ranges(&ranges, axis, storage);
    if format.has_single_precision_scales {
        uniform.scales.iter_mut().for_each(|scale| *scale = f64::from(*scale as f32));
    }
    let levels = casts.quantize(ed, stats.operand(0), uniform.to_type(), Some(volatile()));
    let real = casts.dequantize(ed, levels);
    levels.def().into_iter().chain(real.def()).for_each(|op| ed.set_loc(op, stats.loc()));
    ed.replace_op(stats, [real]);
    Some(())
}

/// Drops the ranges of values whose parameters something else decides. An op that keeps the scale
/// takes that of its one input, or else imposes that of its result.
pub fn drop_redundant(ed: &mut Editor, kernels: &dyn Kernels, function: Op) {
    let casts = kernels.casts();
    let all: Vec<Op> = function.walk().filter(|op| op.is(casts.stats)).collect();
    let keeps_scale = |op: &Op| kernels.keeps_scale(*op, true);
    let is_decided = |stats: &Op| {
        let follows_input = |op: &Op| {
            let inputs: Vec<Value> = op.operands().filter(|&x| is_real(x)).collect();
            keeps_scale(op) && matches!(inputs[..], [x] if x.def_of(casts.stats).is_some())
        };
        let source = stats.operand(0).def();
        casts.only_quantizer(stats.result(0)).is_some()
            || source
                .is_some_and(|op| kernels.fixed_output(op, 8, true).is_some() || follows_input(&op))
    };
    let mut redundant: HashSet<Op> = all.iter().copied().filter(is_decided).collect();
    let mut leading: Vec<Op> =
        all.iter().copied().filter(|stats| !redundant.contains(stats)).collect();
    while let Some(stats) = leading.pop() {
        let inputs = stats.operand(0).def().filter(keeps_scale).into_iter().flat_map(Op::operands);
        leading.extend(
            inputs.filter_map(|x| x.def_of(casts.stats)).filter(|&input| redundant.insert(input)),
        );
    }
    for stats in all.into_iter().filter(|stats| redundant.contains(stats)) {
        ed.replace_op(stats, [stats.operand(0)]);
    }
}
