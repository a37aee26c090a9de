//! Loops, branches, and the ends of regions and functions.

use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, OpKind, Type, Value};

use super::sizes::KnownSizes;
use super::{Hlo, is_plain};

pub const OPS: [OpKind; 5] =
    [tf::CaseRegion, tf::IfRegion, tf::WhileRegion, tf::Yield, func::Return];

/// Gives the op that now has the regions, whose own ops are still to be lowered.
pub fn lower(ed: &mut Editor, sizes: &KnownSizes, op: Op) -> Option<Op> {
    let is_ranked = |value: Value| is_plain(value) && value.ty().rank().is_some();
    op.operands().all(is_ranked).then_some(())?;
    let h = Hlo::before(ed, sizes, op);
    match op.kind() {
        func::Return => {
            let function = Function::around(op)?;
            let sharpened =
                |(value, &ty): (Value, &Type)| h.retyped(value, tf::shapes::meet(value.ty(), ty));
            let values: Vec<Value> = op.operands().zip(function.outputs()).map(sharpened).collect();
            h.edit(|ed| ed.set_operands(op, values));
            h.edit(|ed| function.sync_signature(ed));
            Some(op)
        }
        tf::Yield => end(&h, op),
        _ => op.results().all(is_ranked).then(|| with_regions(&h, op))?,
    }
}

fn with_regions(h: &Hlo<'_>, op: Op) -> Option<Op> {
    let types = op.results().type_vec();
    let (kind, operands) = match op.kind() {
        tf::WhileRegion => {
            (hlo::While, op.operands().zip(&types).map(|(x, &ty)| h.retyped(x, ty)).collect())
        }
        tf::IfRegion if op.operand(0).ty().rank() == Some(0) => {
            (hlo::If, vec![h.convert(op.operand(0), Type::i1())])
        }
        tf::CaseRegion => (hlo::Case, op.operands().to_vec()),
        _ => return None,
    };
    let new =
        h.create(h.new_op(kind, &operands).results(types.clone()).empty_regions(op.region_count()));
    h.edit(|ed| {
        for (from, to) in op.regions().zip(new.regions()) {
            ed.move_blocks(from, to);
            to.arguments().zip(&types).for_each(|(argument, &ty)| ed.set_type(argument, ty));
        }
        ed.replace_op(op, new.results());
    });
    Some(new)
}

fn end(h: &Hlo<'_>, op: Op) -> Option<Op> {
    let owner = op.parent().filter(|owner| owner.dialect_name() == "stablehlo")?;
    let values: Vec<Value> = if owner.is(hlo::While) && op.parent_region()?.index() == Some(0) {
        vec![h.reshape(h.convert(op.operands().next()?, Type::i1()), &[])]
    } else {
        op.operands()
            .zip(owner.results())
            .map(|(value, result)| h.retyped(value, result.ty()))
            .collect()
    };
    Some(h.edit(|ed| h.new_op(hlo::Return, &values).replace(ed, op)))
}
