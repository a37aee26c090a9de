//! Removes the casts of a dialect conversion that undo each other: `cast(cast(x : A to B) to A)`
//! becomes `x`.

use tfmill_ir::builtin::UnrealizedConversionCast as Cast;
use tfmill_ir::{Op, Result};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass =
    Pass::on_any_op("reconcile-unrealized-casts", "Removes casts that undo each other.", run);

fn run(cx: &mut PassContext<'_>, root: Op) -> Result {
    let casts: Vec<Op> = root.walk().filter(|op| op.is(Cast)).collect();
    for &cast in &casts {
        let feeder = |op: &Op| {
            let earlier = op.operands().next()?.def_of(Cast)?;
            earlier.results().eq(op.operands()).then_some(earlier)
        };
        // Casts may form a cycle in a graph region.
        let mut chain = std::iter::successors(Some(cast), feeder).take(casts.len());
        if let Some(first) = chain.find(|first| first.operands().types().eq(cast.results().types()))
        {
            let sources = first.operands().to_vec();
            cast.results().zip(sources).for_each(|(old, new)| cx.replace_all_uses(old, new));
        }
    }
    casts.into_iter().rev().filter(|cast| cast.is_unused()).for_each(|cast| cx.erase(cast));
    Ok(())
}
