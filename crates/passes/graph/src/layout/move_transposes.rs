//! Moves transposes toward the start or the end of a function, where opposite ones meet and cancel.
//!
//! With `direction=end`, `Tanh(Transpose(%x))` becomes `Transpose(Tanh(%x))`. Pools, batch norm,
//! padding and means let a transpose through by changing their attributes.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Op, Point, Result, Value, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use super::{formats, inverse, permuted, restore};

pub const PASS: Pass = Pass::on_functions(
    "tf-move-transposes",
    "Moves transposes through the ops that allow it.",
    run,
)
.options(&[
    PassOption::new("direction", "begin", "`begin` or `end`."),
    PassOption::new(
        "fold-transpose-in-ops",
        "true",
        "Also through ops whose attributes must change.",
    ),
]);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let (goes_to_end, folds) =
        (cx.text_option("direction") == "end", cx.option("fold-transpose-in-ops")?);
    let transposes = || function.walk().filter(|op| op.is(tf::Transpose));
    let mut pending: Vec<Op> = if goes_to_end {
        transposes().flat_map(Op::users).collect()
    } else {
        transposes().flat_map(|op| op.operand(0).def()).collect()
    };
    while let Some(op) = pending.pop() {
        let _ = if goes_to_end {
            sink(cx, op, folds, &mut pending)
        } else {
            lift(cx, op, &mut pending)
        };
    }
    for op in transposes() {
        if let Some(source) = undone(op) {
            cx.replace_all_uses(op.result(0), source);
        }
    }
    Ok(())
}

/// The permutation of a transpose, if it is constant and valid.
fn permutation_of(op: Op) -> Option<Vec<i64>> {
    let order = op.is(tf::Transpose).then(|| op.operand(1).constant_ints())??;
    (0..order.len() as i64).all(|axis| order.contains(&axis)).then_some(order)
}

/// The value that this transpose and the one before it leave unchanged.
fn undone(op: Op) -> Option<Value> {
    let inner = op.operand(0).def().filter(|inner| inner.block() == op.block())?;
    (inverse(&permutation_of(inner)?) == permutation_of(op)? && inner.operand(0).ty() == op.ty())
        .then(|| inner.operand(0))
}

/// The permutation that all of `ops` apply.
fn shared_permutation(mut ops: impl Iterator<Item = Option<Op>>) -> Option<(Op, Vec<i64>)> {
    let first = ops.next()??;
    let order = permutation_of(first)?;
    ops.all(|other| other.and_then(permutation_of).as_ref() == Some(&order))
        .then_some((first, order))
}

fn is_element_wise(op: Op) -> bool {
    !op.is_erased() && op.info().has_tag("layout_agnostic")
}

/// Moves a constant that is in or under `op`'s block to the top of it.
fn make_available(ed: &mut Editor, constant: Value, op: Op) {
    if let Some((def, block)) =
        constant.def().zip(op.block()).filter(|(def, block)| block.ancestor_of(*def).is_some())
    {
        ed.move_op(def, Point::start(block));
    }
}

/// Moves the transposes of `op`'s result to its operands.
fn lift(ed: &mut Editor, op: Op, pending: &mut Vec<Op>) -> Option<()> {
    is_element_wise(op).then_some(())?;
    let (model, order) = shared_permutation(
        op.result(0).uses().map(|operand| (operand.index() == 0).then(|| operand.user())),
    )?;
    // Broadcasting lines operands up at their last axis, which a transpose would move.
    op.operands().types().all(|ty| ty.rank() == Some(order.len())).then_some(())?;

    let constant = model.operand(1);
    make_available(ed, constant, op);
    for transpose in op.users().collect::<Vec<_>>() {
        ed.set_type(op.result(0), transpose.ty());
        ed.replace_op(transpose, op.results());
    }
    for operand in op.operand_uses() {
        pending.extend(operand.value().def());
        let moved = super::transpose(ed.before(op), op.loc(), operand.value(), constant, &order);
        ed.set_use(operand, moved);
    }
    Some(())
}

/// Moves the transposes of `op`'s operands to its result.
fn sink(ed: &mut Editor, op: Op, folds: bool, pending: &mut Vec<Op>) -> Option<()> {
    let count = if is_element_wise(op) {
        op.operand_count()
    } else {
        usize::from(folds && !op.is_erased())
    };
    let (model, order) = shared_permutation(op.operands().take(count).map(Value::def))?;
    let keeps_axes = is_element_wise(op) || absorb(ed.before(op), op, &order)?;

    let constant = model.operand(1);
    make_available(ed, constant, op);
    for operand in op.operand_uses().take(count) {
        let transpose = operand.value().def()?;
        ed.set_use(operand, transpose.operand(0));
        if transpose.is_unused() {
            ed.erase(transpose);
        }
    }
    pending.extend(op.users().chain([op]));
    if keeps_axes {
        restore(ed.after(op), op.result(0), constant, &order);
    }
    Some(())
}

/// Changes `op` to work on its first operand as that was before a transpose. Says whether its
/// result then needs the same transpose. `None`, with nothing changed, if it cannot.
fn absorb(ed: &mut Editor, op: Op, order: &[i64]) -> Option<bool> {
    let (values, keeps_axes) = match op.kind() {
        tf::MaxPool | tf::FusedBatchNormV2 | tf::FusedBatchNormV3 => {
            let (sensitivity, from) = (formats::sensitivity(op)?, formats::format_of(op)?);
            let to = ["NHWC", "NCHW"]
                .into_iter()
                .filter_map(|format| formats::like(op, format))
                .find(|to| formats::permutation(to, from) == order)?;
            formats::set_format(ed, op, &sensitivity, from, to);
            return Some(true);
        }
        tf::Pad => (
            permuted(
                &op.operand(1).constant_ints().filter(|pads| pads.len() == 2 * order.len())?,
                &inverse(order),
                2,
            ),
            true,
        ),
        tf::Mean => {
            let rank = order.len() as i64;
            let source = |axis: i64| {
                (-rank..rank).contains(&axis).then(|| order[axis.rem_euclid(rank) as usize])
            };
            let axes: Vec<i64> =
                op.operand(1).constant_ints()?.into_iter().map(source).collect::<Option<_>>()?;
            // Without its reduced axes, the result is unchanged only if the others keep their order.
            let keeps_axes = op.flag(sym!("keep_dims"));
            (keeps_axes || order.iter().filter(|axis| !axes.contains(axis)).is_sorted())
                .then_some((axes, keeps_axes))?
        }
        _ => return None,
    };
    let old = op.operand(1).constant()?.ty()?;
    let new = tf::constant(ed, op.loc(), Attr::dense_ints(old.element(), old.shape()?, &values));
    ed.set_operand(op, 1, new);
    Some(keeps_axes)
}
