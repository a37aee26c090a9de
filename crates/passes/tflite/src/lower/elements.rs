//! Booleans and narrow integers, which most kernels refuse, computed exactly in `i32`.
//!
//! Sums and products wrap around in the end just as they would have at each step.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, OpKind, Type, Value, rule};
use tfmill_rewrite::RuleSet;

use crate::build::Build;

/// Each op, and the element types that its kernel takes as they are.
#[rustfmt::skip]
static WIDENED: &[(&[OpKind], &[&str])] = &[
    (&[tf::Abs, tf::AddN, tf::AddV2, tf::ClipByValue, tf::Cumsum, tf::Div, tf::FloorDiv, tf::FloorMod,
       tf::Greater, tf::GreaterEqual, tf::Less, tf::LessEqual, tf::Max, tf::Maximum, tf::Min,
       tf::Minimum, tf::Mul, tf::Neg, tf::Prod, tf::Relu, tf::ReverseSequence, tf::Sign, tf::Square,
       tf::SquaredDifference, tf::Sub, tf::Sum, tf::BatchToSpaceND, tf::SpaceToBatchND,
       tf::SpaceToDepth, tf::DepthToSpace, tf::BitwiseAnd, tf::BitwiseOr, tf::Mean, tf::Pow,
       tf::UnsortedSegmentProd, tf::UnsortedSegmentSum], &[]),
    (&[tf::Equal, tf::NotEqual, tf::Fill, tf::Pad, tf::PadV2, tf::SelectV2, tf::Select], &["i1"]),
    (&[tf::ArgMax, tf::ArgMin, tf::MirrorPad, tf::Split, tf::SplitV, tf::TopKV2, tf::Unique], &["i8", "ui8"]),
    (&[tf::Pack], &["i8", "ui8", "i16"]),
    (&[tf::ReverseV2, tf::Tile], &["i1", "ui8"]),
    (&[tf::Slice, tf::Transpose, tf::Unpack], &["i1", "i8", "ui8"]),
];

pub fn add_rules(mut rules: RuleSet<'_>) -> RuleSet<'_> {
    for &(kinds, taken) in WIDENED {
        for &kind in kinds {
            rules = rules.with_closure(kind, 1, move |ed, op| widen(ed, op, taken));
        }
    }
    rules.with(&[rule(tf::MaxPool, pool_in_floats)])
}

fn pool_in_floats(ed: &mut Editor, op: Op) -> Option<()> {
    let narrow = op.ty().element();
    (narrow.is_int() && narrow.bit_width()? <= 16).then_some(())?;
    let b = Build::before(ed, op);
    let pool = b.op(op.kind(), &[b.float(op.operand(0))]).attrs(op.attrs());
    b.replace(op, b.cast(b.typed(pool, op.ty().with_element(Type::f32())), narrow))
}

fn widen(ed: &mut Editor, op: Op, taken: &[&str]) -> Option<()> {
    let first_data =
        usize::from(matches!(op.kind(), tf::Fill | tf::Select | tf::SelectV2 | tf::Split));
    let narrow = op.operand(first_data).ty().element();
    (narrow.is_int() && narrow.bit_width()? <= 16 && !taken.contains(&&*narrow.to_string()))
        .then_some(())?;

    let b = Build::before(ed, op);
    let is_narrow = |value: Value| value.ty().element() == narrow;
    let operand = |x: Value| if is_narrow(x) { b.cast(x, Type::i32()) } else { x };
    let operands: Vec<Value> = op.operands().map(operand).collect();
    let types =
        op.results().map(|y| if is_narrow(y) { y.ty().with_element(Type::i32()) } else { y.ty() });
    let wide = b.create(b.op(op.kind(), &operands).attrs(op.attrs()).results(types));
    let results =
        wide.results().zip(op.results()).map(|(new, old)| b.cast(new, old.ty().element()));
    b.replace_all(op, results.collect::<Vec<_>>())
}
