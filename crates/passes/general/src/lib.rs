//! Passes that work on any dialect.

mod canonicalize;
mod cse;
mod inline;
mod op_statistics;
mod privatize;
mod reconcile_casts;
mod sccp;
mod strip_locations;
mod symbol_dce;

use tfmill_ir::{Op, Traits};
use tfmill_rewrite::Pass;

pub static PASSES: &[Pass] = &[
    canonicalize::PASS,
    cse::PASS,
    inline::PASS,
    op_statistics::PASS,
    privatize::PASS,
    reconcile_casts::PASS,
    sccp::PASS,
    strip_locations::PASS,
    symbol_dce::PASS,
];

/// The ops that a pass on `root` can work on independently: its functions, if it holds nothing
/// but those and other ops without values; otherwise just `root`.
fn independent_parts(root: Op) -> Vec<Op> {
    let children = || root.regions().flat_map(|region| region.ops());
    let is_separate = |op: Op| {
        op.has(Traits::SYMBOL | Traits::NAMED)
            && op.result_count() == 0
            && (op.region_count() == 0 || op.has(Traits::ISOLATED))
    };
    if root.has(Traits::SYMBOL_TABLE) && children().all(is_separate) {
        children().filter(|op| op.region_count() > 0).collect()
    } else {
        vec![root]
    }
}
