//! Turns `tf` ops into `mhlo`. An op that has no lowering stays.
//!
//! ```text
//! tf.Relu(%x)  =>  chlo.broadcast_maximum(0, %x)  =>  mhlo.maximum(broadcast_in_dim(0), %x)
//! ```
//!
//! Where upstream falls back on XLA's kernels, this takes `kernels`, and then `borrowed`.

mod borrowed;

use tfmill_dialect_hlo::Family;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, OpKind, Result, sym};
use tfmill_passes_lowering::lower_tf::{
    arithmetic, arrays, batch_space, neural, quantization, resize,
};
use tfmill_rewrite::{Legality, Pass, PassContext, PassOption, RuleSet, convert_partially};

use crate::builder::{Hlo, Style, is_number, rows};
use crate::{chlo, kernels, patterns, twins};

pub const PASS: Pass = Pass::on_module("xla-legalize-tf", "Turns tf ops into mhlo ops.", run)
    .options(&[
        PassOption::new("legalize-chlo", "true", "Take chlo ops apart too."),
        PassOption::new(
            "use-tf2xla-fallback",
            "false",
            "Also use the lowerings that need static shapes.",
        ),
        PassOption::new("prefer-tf2xla", "false", "Use those first."),
        PassOption::new(
            "device-type",
            "INVALID_DEVICE_TYPE",
            "XLA_CPU_JIT, XLA_GPU_JIT or XLA_TPU_JIT, for the fallback.",
        ),
    ]);

pub const LITE_OPTIONS: &[PassOption] = &[
    PassOption::new("skip-quantization-ops", "false", "Leave the fake quantization ops."),
    PassOption::new(
        "skip-resize",
        "false",
        "Leave tf.ResizeBilinear and tf.ResizeNearestNeighbor.",
    ),
    PassOption::new("skip-partitioned-calls", "false", "Leave the partitioned calls."),
];

pub const LITE_PASS: Pass =
    Pass::on_module("tf-mhlo", "Turns tf ops into mhlo ops, for TensorFlow Lite.", run_lite)
        .options(LITE_OPTIONS);

/// The ops that each of `LITE_OPTIONS` leaves.
#[rustfmt::skip]
const SKIPPABLE: [&[OpKind]; 3] = [
    &[
        tf::FakeQuantWithMinMaxArgs, tf::FakeQuantWithMinMaxVars, tf::FakeQuantWithMinMaxVarsPerChannel,
        tf::QuantizeAndDequantizeV2, tf::QuantizeAndDequantizeV3, tf::QuantizeAndDequantizeV4,
    ],
    &[tf::ResizeBilinear, tf::ResizeNearestNeighbor],
    &[tf::PartitionedCall, tf::StatefulPartitionedCall],
];

#[derive(Clone, Copy, PartialEq)]
enum Kernels {
    Unused,
    Last,
    First,
}

struct Settings {
    style: Style,
    keeps_chlo: bool,
    kernels: Kernels,
    skipped: Vec<OpKind>,
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let is_device =
        matches!(cx.text_option("device-type"), "XLA_CPU_JIT" | "XLA_GPU_JIT" | "XLA_TPU_JIT");
    let kernels = match is_device && cx.option("use-tf2xla-fallback")? {
        true if cx.option("prefer-tf2xla")? => Kernels::First,
        true => Kernels::Last,
        false => Kernels::Unused,
    };
    let keeps_chlo = !cx.option::<bool>("legalize-chlo")?;
    twins::convert(cx, module, Family::Mhlo)?;
    legalize(
        cx,
        module,
        &Settings { style: Style::Pattern, keeps_chlo, kernels, skipped: Vec::new() },
    )
}

fn run_lite(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mut skipped = Vec::new();
    for (option, kinds) in LITE_OPTIONS.iter().zip(SKIPPABLE) {
        if cx.option(option.name)? {
            skipped.extend(kinds);
        }
    }
    // Upstream's kernels run only in a module that says which TensorFlow made it.
    let kernels =
        if module.has_attr(sym!("tf.versions")) { Kernels::Last } else { Kernels::Unused };
    legalize(cx, module, &Settings { style: Style::Lite, keeps_chlo: false, kernels, skipped })
}

fn legalize(cx: &mut PassContext<'_>, module: Op, settings: &Settings) -> Result {
    let rules = rules(settings);
    let target = |op: Op| match op.dialect_name() {
        "chlo" if !settings.keeps_chlo => Legality::Illegal,
        "tf" if !settings.skipped.contains(&op.kind()) => Legality::Unknown,
        _ => Legality::Legal,
    };
    let functions: Vec<Op> = module.walk().filter(|&op| Function::new(op).is_some()).collect();
    cx.for_each_parallel(&functions, |ed, function| {
        convert_partially(ed, function, &rules, &target)
    })?;
    match settings.kernels {
        Kernels::Unused => Ok(()),
        _ => borrowed::lower(cx, module, |op| target(op) == Legality::Unknown),
    }
}

fn rules(settings: &Settings) -> RuleSet<'static> {
    const KERNEL_FIRST: u16 = 3;
    const PATTERN: u16 = 2;
    const KERNEL_LAST: u16 = 0;

    let shared = [
        arithmetic::RULES,
        arrays::RULES,
        batch_space::RULES,
        neural::RULES,
        quantization::RULES,
        resize::RULES,
    ];
    let mut rules =
        shared.into_iter().fold(RuleSet::new().with(patterns::CONTROL_RULES), RuleSet::with);
    let (style, is_quiet) = (settings.style, settings.style == Style::Lite);
    for (kind, lowering) in rows(patterns::GENERIC_TABLES) {
        rules =
            rules.with_closure(kind, PATTERN, move |ed, op| Hlo::rewrite(ed, op, style, lowering));
    }
    let own_kernels: Vec<_> =
        rows(kernels::TABLES).filter(|_| settings.kernels != Kernels::Unused).collect();
    for &(kind, lowering) in &own_kernels {
        // This one saves a broadcast.
        let is_first =
            settings.kernels == Kernels::First || kind == tf::BatchMatMulV2 && style != Style::Lite;
        let benefit = if is_first { KERNEL_FIRST } else { KERNEL_LAST };
        rules = rules
            .with_closure(kind, benefit, move |ed, op| kernels::apply(ed, op, lowering, is_quiet));
    }
    for (kind, lowering) in rows(patterns::TABLES).chain(patterns::elementwise::renamed_ops()) {
        if settings.kernels != Kernels::First || kernels::NEVER_PREFERRED.contains(&kind) {
            rules = rules.with_closure(kind, PATTERN, move |ed, op| {
                op.operands().chain(op.results()).all(|x| is_number(x.ty())).then_some(())?;
                Hlo::rewrite(ed, op, style, lowering)
            });
        } else if own_kernels.iter().all(|own| own.0 != kind) {
            rules = rules.with_closure(kind, KERNEL_FIRST, move |ed, op| {
                kernels::apply(ed, op, lowering, is_quiet)
            });
        }
    }
    if settings.kernels == Kernels::First {
        for kind in [tf::Case, tf::If, tf::While] {
            rules = rules.with_closure(kind, KERNEL_LAST, |ed, op| {
                kernels::apply(ed, op, |_, _| None, false)
            });
        }
    }
    if settings.keeps_chlo { rules } else { chlo::with_rules(rules, Family::Mhlo) }
}
