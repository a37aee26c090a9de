//! Passes that make `tf.If` and its relatives cheaper, or free them from the order of effects.

pub mod constant_arguments;
pub mod duplicate_results;
pub mod late_assertions;
pub mod mark_stateless;
pub mod merge;

use tfmill_analysis::handle_flow::callees;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Name, Op, sym};

/// The attributes that name the branches, and the words for them.
fn sides() -> [(Name, &'static str); 2] {
    [(sym!("then_branch"), "then"), (sym!("else_branch"), "else")]
}

/// The `then` and `else` functions, if `op` is a `tf.If`.
fn branches(op: Op) -> Option<[Function; 2]> {
    op.is(tf::If).then(|| callees(op))??.0.into_inner().ok()
}
