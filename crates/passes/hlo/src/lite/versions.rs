//! Goes between `stablehlo` ops and their frozen versions, and leaves other dialects as they are.
//!
//! `stablehlo.abs %x` becomes `"vhlo.abs_v1"(%x)`, and back.

use tfmill_dialect_vhlo::{to_stable, to_versioned};
use tfmill_rewrite::Pass;

pub const FREEZING_PASS: Pass = Pass::on_module(
    "stablehlo-legalize-vhlo",
    "Turns stablehlo ops into vhlo ops.",
    |cx, module| to_versioned(cx, module),
);

pub const THAWING_PASS: Pass = Pass::on_module(
    "vhlo-legalize-stablehlo",
    "Turns vhlo ops into stablehlo ops.",
    |cx, module| to_stable(cx, module),
);

/// The name that the same pass has in StableHLO's own tools.
pub const STABLEHLO_THAWING_PASS: Pass =
    Pass::pipeline("vhlo-legalize-to-stablehlo", "Turns vhlo ops into stablehlo ops.", |_| {
        Ok(THAWING_PASS.name.to_owned())
    });
