//! Restores variables straight from the checkpoint, which IFRT does in the background.
//!
//! ```mlir
//! %x = "tf.RestoreV2"(%prefix, %names, %slices)
//! "tf.AssignVariableOp"(%h, %x)
//! ```
//! becomes `"tf.IfrtRestoreVariableOp"(%prefix, %names, %slices, %h)`. A cast between them is absorbed.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Op, Result, Type, Value, ensure, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_functions(
    "lower-to-ifrt-restore-variable",
    "Fuses restores with the assignments of their results.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let restores: Vec<Op> = function.walk().filter(|op| op.is(tf::RestoreV2)).collect();
    restores.into_iter().try_for_each(|restore| lower(cx, restore))
}

/// The ops from a restored tensor to its assignment, if it has one.
fn path_to_variable(mut value: Value) -> Result<Option<Vec<Op>>> {
    let (block, mut path) = (value.block(), Vec::<Op>::new());
    while let Some(user) = value.users().next() {
        let is_known = match user.kind() {
            tf::Identity | tf::AssignVariableOp => true,
            tf::Cast => !path.iter().any(|op| op.is(tf::Cast)),
            _ => false,
        };
        ensure!(
            user,
            is_known && value.has_one_use() && user.block() == block,
            "is not a supported user of RestoreV2Op"
        );
        path.push(user);
        match user.results().next() {
            Some(result) => value = result,
            None => return Ok(Some(path)),
        }
    }
    Ok(None)
}

fn lower(ed: &mut Editor, restore: Op) -> Result {
    let paths = restore.results().filter_map(|value| path_to_variable(value).transpose());
    let paths: Vec<Vec<Op>> = paths.collect::<Result<_>>()?;
    let (wanted, found) = (restore.result_count(), paths.len());
    ensure!(restore, wanted == found, "expects {wanted} valid users, but got {found}");
    let assignments: Vec<Op> = paths.iter().filter_map(|path| path.last().copied()).collect();
    let later = |a: Op, b: Op| if a.is_before(b) { b } else { a };
    let last = assignments.iter().copied().fold(restore, later);
    for &assignment in &assignments {
        let users =
            assignment.operand(0).users().filter_map(|user| restore.block()?.ancestor_of(user));
        let mut between = users.filter(|&user| assignment.is_before(user) && user.is_before(last));
        if let Some(user) = between.next() {
            return Err(user.error("uses a variable before all of its checkpoint is restored"));
        }
    }

    let truncates = |path: &Vec<Op>| i64::from(path.iter().any(|op| op.flag(sym!("Truncate"))));
    let truncations: Vec<i64> = paths.iter().map(truncates).collect();
    (tf::IfrtRestoreVariableOp.at(restore.loc()).operands(restore.operands()))
        .operands(assignments.iter().map(|assignment| assignment.operand(0)))
        .attr(sym!("restored_dtypes"), Attr::array(restore.results().types().map(Type::element)))
        .attr(sym!("truncate_in_cast"), Attr::dense_array(Type::i1(), &truncations))
        .create(ed.before(last));
    paths.into_iter().flatten().rev().for_each(|op| ed.erase(op));
    ed.erase(restore);
    Ok(())
}
