//! Gives each row of a table a scale of its own, so that small rows keep their digits in bytes.
//!
//! `tfl.gather(table, %i)` becomes `tfl.gather(table / largest, %i) * tfl.gather(largest, %i)`.
//! Quantizing along an axis would do the same, but the runtime's gathers do not take that.

use tfmill_dialect_standard::arith;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Editor, Op, Tensor, sym};

use super::constants::{self, FEWEST_WEIGHTS};
use super::marks;

/// How far the rounding error must fall from what it is with one scale, and the bytes that the
/// scales may then take.
const BARGAINS: [(f32, usize); 2] = [(0.75, 512), (0.5, 2048)];
/// They may always take this share of the table's bytes.
const FREE_SHARE: f64 = 0.03;

/// Does nothing unless `op` takes whole rows from a table of its own, and that is worth it.
pub fn scale_apart(ed: &mut Editor, op: Op) -> Option<()> {
    let [table, indices] = op.operand_array()?;
    let is_zero = |name| op.int_attr(name).unwrap_or(0) == 0;
    let takes_rows = match op.kind() {
        tfl::Gather => is_zero(sym!("axis")) && is_zero(sym!("batch_dims")),
        tfl::GatherNd => indices.ty().shape()?.last() == Some(&1),
        _ => false,
    };
    let weights = constants::floats(table).filter(|_| takes_rows && table.has_one_use())?;
    let &[rows, width] = weights.shape() else { return None };
    (weights.len() >= FEWEST_WEIGHTS).then_some(())?;
    let mut shape = op.ty().shape().filter(|shape| shape.len() <= 4)?.to_vec();
    *shape.last_mut()? = 1;

    let numbers = weights.values::<f32>();
    let rows_of = || numbers.chunks(width as usize);
    let largest_of = |row: &[f32]| row.iter().fold(f32::MIN_POSITIVE, |most, x| most.max(x.abs()));
    let largest = Vec::from_iter(rows_of().map(largest_of));
    let overall = largest_of(&largest);
    let typical = (largest.iter().map(|x| (x / overall).powi(2)).sum::<f32>() / rows as f32).sqrt();
    let free_bytes = (weights.len() as f64 * FREE_SHARE) as usize;
    let is_met = |&(error, bytes): &(f32, usize)| {
        typical < error && 4 * rows as usize <= bytes.max(free_bytes)
    };
    (BARGAINS.iter().any(is_met) && numbers.iter().all(|x| x.is_finite())).then_some(())?;

    let mut even = numbers.to_vec();
    for (row, largest) in even.chunks_mut(width as usize).zip(&largest) {
        row.iter_mut().for_each(|x| *x /= largest);
    }
    let [even, largest] =
        [Tensor::from_vec(&[rows, width], even), Tensor::from_vec(&[rows, 1], largest)]
            .map(|tensor| arith::constant(ed.before(op), table.loc(), Attr::tensor(tensor)));
    let gather = |table| op.kind().at(op.loc()).operands([table, indices]).attrs(op.attrs());
    let even = gather(even).result(op.ty()).value(ed);
    let scales = gather(largest).attr(marks::keep_exact(), Attr::unit());
    let largest = scales.result(op.ty().with_shape(&shape)).value(ed);
    let product = tfl::Mul.at(op.loc()).operands([even, largest]);
    product.attr(sym!("fused_activation_function"), "NONE").replace(ed, op);
    Some(())
}
