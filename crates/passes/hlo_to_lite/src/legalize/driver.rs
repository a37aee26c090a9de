//! Converts ops one at a time, and swaps in the results only at the end.
//!
//! So each op is recognized in the graph as it was: the broadcast of an operand is still an `mhlo`
//! op, though its own replacement has been made.

use tfmill_dialect_hlo::mhlo;
use tfmill_ir::{Editor, FoldResult, Folded, Op, Traits, Value, verify};
use tfmill_rewrite::fold;

use super::{Emit, Target};

type Lower = fn(&Emit<'_>, Op) -> Option<Vec<Value>>;

pub fn convert(ed: &mut Editor, function: Op, target: Target, lower: Lower) {
    let mut replacements = Vec::new();
    // Outer blocks go first, since an op is recognized by its untouched body.
    let mut blocks: Vec<_> = function.region(0).blocks().collect();
    while let Some(block) = blocks.pop() {
        for op in block.ops().collect::<Vec<_>>() {
            // On the way to `tf`, a scatter stays whole.
            let regions = op.regions().filter(|_| target == Target::Lite || !op.is(mhlo::Scatter));
            let inner: Vec<_> = regions.flat_map(|region| region.blocks()).collect();
            let values = ed.attempt(|ed| replacement(ed, op, target, lower));
            // Control flow has taken its blocks along, and a reduction needs its body no longer.
            let is_kept = |block: &_| {
                values.is_none() || !op.regions().any(|region| region.entry() == Some(*block))
            };
            blocks.extend(inner.into_iter().filter(is_kept));
            replacements.extend(values.map(|values| (op, values)));
        }
    }
    // Users go first, since a replacement may be the result of another op that is replaced.
    for (op, values) in replacements.into_iter().rev() {
        ed.replace_op(op, values);
    }
}

fn replacement(ed: &mut Editor, op: Op, target: Target, lower: Lower) -> Option<Vec<Value>> {
    (op.dialect_name() == "mhlo" || op.dialect_name() == "chlo" && target == Target::Tf)
        .then_some(())?;
    let previous = op.prev();
    let folded = if op.has(Traits::CONSTANT) { None } else { fold(ed, op) };
    let e = Emit::before(ed, op, target);
    let values = match folded {
        Some(Folded::Results(results)) => {
            let value = |result| match result {
                FoldResult::Value(value) => value,
                FoldResult::Constant(attr) => e.constant(attr),
            };
            results.into_iter().map(value).collect()
        }
        _ => lower(&e, op)?,
    };
    // The target's rows know best which element types each op takes.
    let made =
        std::iter::successors(op.prev(), |op| op.prev()).take_while(|&op| Some(op) != previous);
    let is_valid = made.filter(|op| op.region_count() == 0).all(|op| verify(op).is_empty());
    (is_valid && values.iter().map(|value| value.ty()).eq(op.results().types())).then_some(values)
}
