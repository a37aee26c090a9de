//! Makes the location of every op and block argument unknown: `loc("a")` becomes `loc(unknown)`.

use tfmill_ir::{Loc, Op, Result};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_any_op("strip-debuginfo", "Removes all locations.", run);

fn run(cx: &mut PassContext<'_>, root: Op) -> Result {
    for op in root.walk() {
        cx.set_loc(op, Loc::UNKNOWN);
        for block in op.regions().flat_map(|region| region.blocks()) {
            block.arguments().for_each(|argument| cx.set_argument_loc(argument, Loc::UNKNOWN));
        }
    }
    Ok(())
}
