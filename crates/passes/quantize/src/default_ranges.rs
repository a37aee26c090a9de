//! Gives one range to every real value that has none. The result shows a model's speed, not its values.
//!
//! `add(x, y)` becomes `dequantize(quantize(add(dequantize(quantize(x)), ...)))`.

use tfmill_dialect_tflite::quantization::{self, Range};
use tfmill_ir::{Op, Result, Traits, Value, ensure};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use crate::bias_quantizer::quantize_bias;
use crate::pairs::{self, is_real, only_quantizer};

pub const PASS: Pass =
    Pass::on_functions("tfl-default-quant", "Quantizes with a default range.", run).options(&[
        PassOption::new("default-max", "1.0", "The upper end of the range."),
        PassOption::new("default-min", "-1.0", "The lower end of the range."),
        PassOption::new("is-signed", "false", "Uses signed integers."),
    ]);

fn is_bias(value: Value) -> bool {
    let mut uses = value.uses();
    uses.any(|x| quantization::affine(x.user()).is_some_and(|affine| affine.bias == x.index()))
}

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let range = Range { min: cx.option("default-min")?, max: cx.option("default-max")? };
    ensure!(function, range.min <= range.max, "needs default-min to be at most default-max");
    let storage = quantization::storage(8, cx.option("is-signed")?, false);
    let params = quantization::for_range(range, storage).to_type();

    let ops = pairs::own_ops(function);
    let sources =
        ops.iter().filter(|&&op| pairs::has_integer_kernel(op) || op.has(Traits::CONSTANT));
    for value in function.region(0).arguments().chain(sources.flat_map(|op| op.results())) {
        if is_real(value) && only_quantizer(value).is_none() && !is_bias(value) {
            pairs::insert_pair(cx, value, params, None);
        }
    }
    ops.into_iter().for_each(|op| _ = quantize_bias(cx, op, None));
    Ok(())
}
