//! Puts pairs of `qcast` and `dcast` on measured values, on constants, and on what is tied to them.

use tfmill_dialect_hlo::dimensions::DotDims;
use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_dialect_standard::{Function, arith};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Result, Use, ensure, rule};
use tfmill_passes_lowering::quantization::{Casts, Kernels, Product};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use crate::steps::composite::{self, Method};
use crate::steps::prepare::{self, Preparation};

pub const PER_CHANNEL: PassOption = PassOption::new(
    "enable-per-channel-quantized-weight",
    "true",
    "Let weights have a scale for each channel.",
);

pub const PASS: Pass = Pass::on_module(
    "tf-stablehlo-prepare-quantize",
    "Turns ranges into pairs, and spreads them.",
    run,
)
.options(&[PER_CHANNEL, PassOption::new("bit-width", "8", "Of measured values.")]);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let width = cx.option("bit-width")?;
    ensure!(module, (2..=32).contains(&width), "cannot be quantized to {width} bits");
    let preparation = Preparation {
        kernels: &Composites,
        width,
        is_per_channel: cx.option(PER_CHANNEL.name)?,
        first_rules: &[prepare::TO_PLAIN_CONSTANT, rule(hlo::Constant, prepare::to_plain_constant)],
    };
    let back = rule(arith::Constant, |ed, op| prepare::respell_constant(ed, op, hlo::Constant));
    for function in Function::all_in(module) {
        preparation.run(cx, function.op())?;
        crate::apply(cx, function.op(), &[prepare::MERGE_QUANTIZATIONS, back])?;
    }
    Ok(())
}

struct Composites;

impl Kernels for Composites {
    fn casts(&self) -> Casts {
        Casts::QUANTIZER
    }

    fn has_integer_kernel(&self, op: Op) -> bool {
        composite::is_marked(op)
    }

    fn keeps_scale(&self, op: Op, _: bool) -> bool {
        super::keeps_scale(op)
    }

    fn product(&self, op: Op) -> Option<Product> {
        composite::product(op).filter(|_| op.is(tf::XlaCallModule))
    }

    fn as_weights(&self, operand: Use) -> Option<Option<usize>> {
        let (call, name) = (operand.user(), composite::spot_name(operand.user())?);
        let method = Method::of(call);
        if let Some(channels) =
            method.channels(operand.index()).filter(|_| method.is_static_range())
        {
            return Some(channels.dimension.first().and_then(|&axis| usize::try_from(axis).ok()));
        }
        (name.contains("dot_general") && operand.index() == 1).then(|| matrix_columns(call))
    }
}

/// Only the weights of a plain matrix product get a scale for each channel.
fn matrix_columns(call: Op) -> Option<usize> {
    let product = super::product_in(composite::callee(call)?)?;
    let is_plain =
        DotDims::of(product)?.rhs_batching.is_empty() && product.operand(1).ty().rank()? == 2;
    super::channel_axis(product).filter(|_| is_plain)
}
