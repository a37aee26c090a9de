//! Spells a constant that repeats one number as a broadcast: `[7, 7, 7]` becomes `broadcast_in_dim(7)`.

use tfmill_dialect_hlo::mhlo;
use tfmill_rewrite::Pass;

pub const PASS: Pass = Pass::on_module(
    "unfold-splat-constant-pass",
    "Spells constants that repeat one number as broadcasts.",
    |cx, module| {
        mhlo::unfold_splats(cx, module);
        Ok(())
    },
);
