//! Loops and conditionals.

pub mod legalize_while;
pub mod optimize_functional_ops;
pub mod outline;
pub mod reduce_while;

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, Loc, Region, Type, Value};

/// Fills an empty region with a call of `callee` on the region's arguments, and then on `captures`.
fn fill_with_call(ed: &mut Editor, region: Region, loc: Loc, callee: Function, captures: &[Value]) {
    let own: &[Type] = &callee.inputs()[..callee.inputs().len() - captures.len()];
    let block = ed.add_block(region, own.iter().copied());
    let call = func::call(
        ed.at_end(block),
        loc,
        callee,
        block.arguments().chain(captures.iter().copied()),
    );
    tfl::Yield.at(loc).operands(call.results()).create(ed);
}
