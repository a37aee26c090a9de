//! Stores weights in half precision. The runtime widens them when it loads the model.
//!
//! `%w = constant : tensor<64xf32>` becomes `%w = tfl.dequantize(constant : tensor<64xf16>)`.

use tfmill_dialect_tflite::{self as tfl, quantization};
use tfmill_ir::{Attr, DType, Op, Result, Tensor, Use, sym};
use tfmill_rewrite::{Pass, PassContext};
use tfmill_semantics::{Prim, evaluate};

use super::{constants, marks};

pub const PASS: Pass =
    Pass::on_functions("mill-quantize-float16", "Stores weights in half precision.", run);

/// Fewer save less than the op that widens them takes.
const FEWEST_ELEMENTS: usize = 64;
/// The largest element must lie here, for the others to keep their digits.
const USABLE: std::ops::RangeInclusive<f64> = 1e-3..=65504.0;

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for constant in function.walk_post_order().flat_map(Op::results) {
        let Some(weights) = constants::floats(constant).filter(|x| x.len() >= FEWEST_ELEMENTS)
        else {
            continue;
        };
        let is_free = |used: &Use| {
            let user = used.user();
            !user.has_attr(marks::keep_float()) && !tfl::is_state_operand(user, used.index())
        };
        let uses: Vec<Use> = constant.uses().filter(is_free).collect();
        let Some(halves) = halved(weights) else {
            let reason = "its weights do not fit the range of float16";
            uses.into_iter().for_each(|used| marks::explain(cx, used.user(), reason));
            continue;
        };
        let value = Attr::tensor(halves);
        let new = tfl::Const.at(constant.loc()).attr(sym!("value"), value).results(value.ty());
        let narrow = new.value(cx.at(tfmill_ir::Point::after_value(constant)));
        let widened = constants::dequantized(cx, narrow);
        uses.into_iter().for_each(|used| cx.set_use(used, widened));
    }
    constants::sweep(cx, function);
    Ok(())
}

fn halved(weights: Tensor) -> Option<Tensor> {
    let largest = quantization::ranges(&weights, None)?[0].symmetric().max;
    (largest == 0.0 || USABLE.contains(&largest)).then_some(())?;
    evaluate(&Prim::Cast(DType::F16), &[weights]).ok()?.pop()
}
