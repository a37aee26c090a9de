//! Tidies the arithmetic that inlining the library leaves.
//!
//! ```text
//! Cast(Cast(ClipByValue(x, -128, 127)) : i8)  =>  Cast(ClipByValue(x, -128, 127))
//! (x - 3) + 5  =>  x + 2
//! ```

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, Rule, Type, Value, rule};
use tfmill_passes_lowering::build::Build;
use tfmill_rewrite::Pass;

pub const PASS: Pass =
    Pass::on_functions("quant-optimize", "Merges casts and integer offsets.", |cx, function| {
        crate::apply(cx, function, RULES)
    });

static RULES: &[Rule] =
    &[rule(tf::AddV2, merge_offsets), rule(tf::Cast, skip_narrowing), rule(tf::Sub, merge_offsets)];

fn skip_narrowing(ed: &mut Editor, cast: Op) -> Option<()> {
    let narrow = cast.operand(0).def_of(tf::Cast).filter(|op| op.ty().element() == Type::i8())?;
    let clip = narrow.operand(0).def_of(tf::ClipByValue).filter(|op| op.ty().element().is_int())?;
    let fits = |bound: Value| {
        bound.constant_ints().is_some_and(|all| all.iter().all(|&x| i8::try_from(x).is_ok()))
    };
    clip.operands().skip(1).all(fits).then(|| ed.set_operand(cast, 0, clip.result(0)))
}

fn merge_offsets(ed: &mut Editor, outer: Op) -> Option<()> {
    let inner = outer.operand(0).def().filter(|op| matches!(op.kind(), tf::AddV2 | tf::Sub))?;
    let offsets = [outer.operand(1), inner.operand(1)];
    let are_fixed = offsets.iter().all(|offset| offset.constant().is_some());
    (are_fixed && outer.ty().element() == Type::i32() && inner.result(0).has_one_use())
        .then_some(())?;
    let b = Build::before(ed, outer);
    let offset = b.tf(if inner.kind() == outer.kind() { tf::AddV2 } else { tf::Sub }, &offsets);
    b.replace_with(outer, b.op(outer.kind(), &[inner.operand(0), offset]))
}
