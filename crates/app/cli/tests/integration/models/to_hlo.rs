//! `xla-legalize-tf` keeps what a function computes, by its patterns and by its kernels.

use std::fs;

use fastrand::Rng;

use super::{Scratch, output, trials};

trials!(lowered_ops_compute_the_same, seeded_strided_slices);

/// No `tf` op may be left.
fn check(scratch: &Scratch, source: &str) {
    let converted = scratch.path("converted.mlir");
    for prefers_kernels in [false, true] {
        let pass = format!(
            "-xla-legalize-tf=device-type=XLA_CPU_JIT use-tf2xla-fallback=true prefer-tf2xla={prefers_kernels}"
        );
        let text = output(&["opt", source, &pass, "-canonicalize", "-hlo-legalize-to-stablehlo"]);
        assert_eq!(text.lines().find(|line| line.contains("\"tf.")), None, "{pass}");
        fs::write(&converted, text).unwrap();
        output(&["verify", source, &converted]);
    }
}

fn lowered_ops_compute_the_same() {
    check(&Scratch::new("lowered_ops"), "tests/models/xla_ops.mlir");
}

/// Bounds reach past both ends and steps go both ways. The input is returned too, since `verify`
/// refuses a function whose only output is empty.
fn seeded_strided_slices() {
    let mut rng = Rng::with_seed(11);
    let function = |index: usize| {
        let mut list = |name: &str, draw: fn(&mut Rng) -> i64| {
            let values = [draw(&mut rng), draw(&mut rng)];
            format!(
                "%{name} = \"tf.Const\"() {{value = dense<{values:?}> : tensor<2xi32>}} : () -> tensor<2xi32>\n"
            )
        };
        let operands = list("begin", |rng| rng.i64(-8..8))
            + &list("end", |rng| rng.i64(-8..8))
            + &list("steps", |rng| rng.i64(1..4) * if rng.bool() { 1 } else { -1 });
        let masks = format!("begin_mask = {}, end_mask = {}", rng.u8(0..4), rng.u8(0..4));
        format!(
            "func.func @f{index}(%x: tensor<5x6xf32>) -> (tensor<?x?xf32>, tensor<5x6xf32>) {{\n{operands}\
             %y = \"tf.StridedSlice\"(%x, %begin, %end, %steps) {{{masks}}} \
             : (tensor<5x6xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x?xf32>\n\
             return %y, %x : tensor<?x?xf32>, tensor<5x6xf32>\n}}\n"
        )
    };
    let scratch = Scratch::new("strided_slices");
    let source = scratch.path("source.mlir");
    fs::write(&source, (0..60).map(function).collect::<String>()).unwrap();
    check(&scratch, &source);
}
