//! Turns float convolutions of NCHW images and OIHW filters into those of NHWC and HWIO.
//!
//! ```text
//! convolution(x, w)  =>  transpose(convolution(transpose(x), transpose(w)))
//! ```

use tfmill_dialect_hlo::dimensions::ConvDims;
use tfmill_dialect_hlo::{Family, stablehlo as hlo};
use tfmill_dialect_standard::quant;
use tfmill_ir::{Editor, Op, rule};
use tfmill_rewrite::Pass;

use super::{TO_NCHW, TO_NHWC};
use crate::make::{Make, permuted_type};

pub const PASS: Pass = Pass::on_functions(
    "tf-stablehlo-nchw-convolution-to-nhwc",
    "Moves the channels of convolutions to the last axis.",
    |cx, function| crate::apply(cx, function, Family::Stable, &[rule(hlo::Convolution, convert)]),
);

const TO_HWIO: [i64; 4] = [2, 3, 1, 0];

fn convert(ed: &mut Editor, op: Op) -> Option<()> {
    let channels_first = ConvDims::from_orders([&TO_NHWC, &[1, 2, 3, 0], &TO_NHWC]);
    let mut types = op.operands().chain(op.results()).map(|value| value.ty());
    let is_plain = types.all(|ty| ty.rank() == Some(4) && !quant::is_quantized(ty));
    (is_plain && ConvDims::of(op)? == channels_first).then_some(())?;

    let mut make = Make::before(ed, op);
    let operands =
        [make.transpose(op.operand(0), &TO_NHWC), make.transpose(op.operand(1), &TO_HWIO)];
    let moved = make.like(op, &operands, permuted_type(op.ty(), &TO_NHWC));
    make.ed.set_attr(moved, ConvDims::attr_name(), ConvDims::channels_last(2).to_attr(make.family));
    let result = make.transpose(moved.result(0), &TO_NCHW);
    make.finish(result)
}
