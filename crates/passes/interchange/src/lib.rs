//! Passes that hand a TensorFlow program to other compilers, or take one from them.

mod by_dialect;
mod datasets;
mod from_tfg;
mod globals;
mod schedule;
mod to_scf;

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Loc, Type, Value};
use tfmill_rewrite::Pass;

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    by_dialect::group::PASS,
    by_dialect::order::PASS,
    datasets::fuse_map_and_batch::PASS,
    datasets::name_iterators::PASS,
    datasets::reduce::PASS,
    from_tfg::PASS,
    globals::from_bound_inputs::PASS,
    globals::from_variables::PASS,
    globals::pipeline::PASS,
    to_scf::PASS,
];

/// The values, each with a `tf.Cast` if it has another type than is wanted.
fn cast_all(
    ed: &mut Editor,
    loc: Loc,
    values: impl IntoIterator<Item = Value>,
    types: impl IntoIterator<Item = Type>,
) -> Vec<Value> {
    let cast = |(x, ty): (Value, Type)| if x.ty() == ty { x } else { tf::cast(ed, loc, x, ty) };
    values.into_iter().zip(types).map(cast).collect()
}
