//! Turns the composites that LiteRT's language-model runtime has kernels for into custom ops.
//!
//! `composite "odml.detector" %x {composite_attributes = {..}}` becomes
//! `tfl.custom(%x) {custom_code = "odml.detector"}`, with the attributes as a FlexBuffer.

use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Attr, Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext};
use tfmill_wire::flexbuffer::Flex;

use super::{attributes_of, name_of};

pub const PASS: Pass = Pass::on_functions(
    "stablehlo-composite-legalize-tfl-custom",
    "Turns the composites that have custom kernels into custom ops.",
    run,
);

/// Its kernel holds the keys and values itself, and does not take them as the first two operands.
const CACHE: &str = "odml.update_kv_cache";
const WITH_KERNELS: [&str; 4] =
    [CACHE, "odml.detector", "odml.quantize_and_dequantize", "odml.update_external_kv_cache"];

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let has_kernel = |op: &Op| op.is(hlo::Composite) && WITH_KERNELS.contains(&name_of(*op));
    let composites: Vec<Op> = function.walk().filter(has_kernel).collect();
    let layers = composites.iter().filter(|&&op| name_of(op) == CACHE).count() as i32;
    let mut layer = 0i32;
    for op in composites {
        let (mut attributes, mut skipped) = (attributes_of(op), 0);
        if name_of(op) == CACHE {
            attributes =
                attributes.with(sym!("num_layers"), layers).with(sym!("layer_index"), layer);
            (layer, skipped) = (layer + 1, 2);
        }
        let mut options = Vec::new();
        for (name, value) in attributes.iter() {
            match option(value) {
                Some(value) => options.push((name.as_str(), value)),
                None => {
                    cx.emit(op.warning(format_args!("serialization not supported for : {name}")))
                }
            }
        }
        (tfl::Custom.at(op.loc()).operands(op.operands().skip(skipped)))
            .attr(sym!("custom_code"), Attr::string(name_of(op)))
            .attr(sym!("custom_option"), attrs::const_bytes(&Flex::map(options).encode()))
            .replace(cx.before(op), op);
    }
    Ok(())
}

/// As in TensorFlow, true is the one-bit integer -1.
fn option(value: Attr) -> Option<Flex> {
    let integer = value.as_bool().map(|flag| -i64::from(flag)).or(value.as_int()).map(Flex::Int);
    let float = || value.as_float().map(|number| Flex::Float(number as f32));
    integer.or_else(float).or_else(|| Some(Flex::String(value.as_bytes()?.to_vec())))
}
