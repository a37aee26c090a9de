//! Constants, identities, calls, branches and loops.

use tfmill_dialect_hlo::mhlo;
use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, OpKind, Rule, Type, Value, rule, sym};

use crate::builder::{Hlo, Table, is_number, one};

pub const TABLE: Table = &[
    (&[tf::Assert], |_, _| Some(Vec::new())),
    (
        &[
            tf::CheckNumerics,
            tf::Identity,
            tf::IdentityN,
            tf::PlaceholderWithDefault,
            tf::PreventGradient,
            tf::StopGradient,
        ],
        |_, op| Some(op.operands().to_vec()),
    ),
    (&[tf::Const], |h, op| {
        one(h.constant(op.attr(sym!("value")).filter(|value| value.as_tensor().is_some())?))
    }),
    (&[tf::LegacyCall, tf::PartitionedCall, tf::StatefulPartitionedCall], call),
    (&[tf::Shape], |h, op| {
        let extents = h.shape_of(op.operand(0));
        one(h.index_cast(extents, op.ty().element()))
    }),
];

pub const RULES: &[Rule] = &[
    rule(tf::CaseRegion, |ed, op| with_regions(ed, op, mhlo::Case)),
    rule(tf::IfRegion, |ed, op| {
        (op.operand(0).ty() == Type::tensor(&[], Type::i1()))
            .then(|| with_regions(ed, op, mhlo::If))?
    }),
    rule(tf::WhileRegion, |ed, op| with_regions(ed, op, mhlo::While)),
];

fn call(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let callee = Function::named_by(op, sym!("f"))?;
    op.operands().types().eq(callee.inputs().iter().copied()).then_some(())?;
    let new = h.new_op(func::Call, &op.operands().to_vec()).attr(sym!("callee"), callee.symbol());
    Some(h.create(new.results(callee.outputs().iter().copied())).results().to_vec())
}

fn with_regions(ed: &mut Editor, op: Op, kind: OpKind) -> Option<()> {
    let is_plain = |value: Value| is_number(value.ty()) && value.ty().rank().is_some();
    op.operands().chain(op.results()).all(is_plain).then_some(())?;
    let ends: Vec<Op> =
        op.regions().map(|region| region.only_block()?.last()).collect::<Option<_>>()?;
    let new = kind.at(op.loc()).operands(op.operands()).results(op.results().types());
    let new = new.empty_regions(op.region_count()).create(ed);
    for (index, end) in ends.into_iter().enumerate() {
        // A loop's test may also pass its arguments on.
        let count = if kind == mhlo::While && index == 0 { 1 } else { end.operand_count() };
        mhlo::Return.at(end.loc()).operands(end.operands().take(count)).replace(ed, end);
        ed.move_blocks(op.region(index), new.region(index));
    }
    ed.replace_op(op, new.results());
    Some(())
}
