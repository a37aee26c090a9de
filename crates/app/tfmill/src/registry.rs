//! Everything that is linked in: the dialects, the evaluator and the passes.

use tfmill_rewrite::Registry;

pub static PASSES: Registry = Registry(&[
    tfmill_passes_bridge::PASSES,
    tfmill_passes_device::PASSES,
    tfmill_passes_general::PASSES,
    tfmill_passes_graph::PASSES,
    tfmill_passes_hlo_to_lite::PASSES,
    tfmill_passes_hlo::PASSES,
    tfmill_passes_interchange::PASSES,
    tfmill_passes_lowering::PASSES,
    tfmill_passes_quantize::post_training::PASSES,
    tfmill_passes_quantize::PASSES,
    tfmill_passes_partition::PASSES,
    tfmill_passes_quantizer::PASSES,
    tfmill_passes_quantizer_graph::PASSES,
    tfmill_passes_portable::PASSES,
    tfmill_passes_resources::PASSES,
    tfmill_passes_runtime::PASSES,
    tfmill_passes_tflite::PASSES,
    tfmill_passes_xla::PASSES,
    crate::flex::PASSES,
]);

/// Must run before any IR is made. Running it again is harmless.
pub fn register_dialects() {
    tfmill_dialect_standard::register();
    tfmill_dialect_hlo::register();
    tfmill_dialect_interchange::register();
    tfmill_dialect_runtime::register();
    tfmill_dialect_tensorflow::register();
    tfmill_dialect_tflite::register();
    tfmill_dialect_vhlo::register();
    tfmill_kernels::install();
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_two_passes_share_a_name() {
        let mut seen = std::collections::HashSet::new();
        for pass in super::PASSES.passes() {
            assert!(seen.insert(pass.name), "{} is registered twice", pass.name);
        }
    }
}
