//! Makes a calibrated model compute in integers.
//!
//! ```mlir
//! %y = tfl.add %x, %x {mill.range = [[0.0, 2.55]]} : tensor<4xf32>
//! ```
//! becomes
//! ```mlir
//! %q = tfl.quantize %x
//! %sum = tfl.add %q, %q : tensor<4x!quant.uniform<i8:f32, 0.01:-128>>
//! %y = tfl.dequantize %sum
//! ```
//!
//! [`choice`] picks the ops that have an integer kernel and a usable range, [`ties`] the values
//! that must share a scale, [`scales`] those scales, and [`rewrite`] changes the types.

mod choice;
mod rewrite;
mod scales;
mod sets;
mod ties;

use tfmill_dialect_standard::quant::Storage;
use tfmill_ir::{Op, Result};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use super::weights::PER_CHANNEL_DENSE;
use super::{constants, marks};

pub const PASS: Pass =
    Pass::on_module("mill-quantize-integers", "Makes a calibrated model compute in integers.", run)
        .options(&[
            PassOption::new("bits", "8", "The width of activations: 8 or 16."),
            PassOption::new("inputs", "float32", "The type of inputs: also int8, uint8 or int16."),
            PassOption::new("outputs", "float32", "The type of outputs."),
            PassOption::new(
                "integer-only",
                "false",
                "Prefer integers even where floats are safer.",
            ),
            PER_CHANNEL_DENSE,
        ]);

struct Settings {
    bits: u32,
    /// `None` for floats.
    inputs: Option<Storage>,
    outputs: Option<Storage>,
    integer_only: bool,
    per_channel_dense: bool,
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let storage = |option: &str| match cx.text_option(option) {
        "float32" => Ok(None),
        "int8" => Ok(Some(Storage::new(8, true))),
        "uint8" => Ok(Some(Storage::new(8, false))),
        "int16" => Ok(Some(Storage::new(16, true))),
        other => Err(module.bare_error(format_args!("{option} cannot have the type {other}"))),
    };
    let settings = Settings {
        bits: cx.option("bits")?,
        inputs: storage("inputs")?,
        outputs: storage("outputs")?,
        integer_only: cx.option("integer-only")?,
        per_channel_dense: cx.option(PER_CHANNEL_DENSE.name)?,
    };
    if ![8, 16].contains(&settings.bits) {
        return Err(module.bare_error("activations have 8 or 16 bits"));
    }
    let choice = choice::choose(cx, module, &settings);
    let scales = scales::assign(&choice);
    rewrite::apply(cx, module, &choice, &scales, &settings)?;
    marks::drop_ranges(cx, module);
    constants::sweep(cx, module);
    Ok(())
}
