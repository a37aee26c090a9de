//! Rewrites a small core of `tf` ops with `stablehlo` ops. `mill-expand-for-stablehlo` reduces the
//! others to that core.
//!
//! ```text
//! tf.AddV2(%x : ?x4, %bias : 4)  =>  add(%x, dynamic_broadcast_in_dim(%bias, [size(%x, 0), 4]))
//! ```
//!
//! Sizes stay dynamic. They are computed only with the ops that a consumer folds once it knows the
//! shapes of the inputs. An op that has no such form stays.

mod builder;
mod control;
mod elementwise;
mod indexing;
mod layers;
mod movement;
mod reductions;
mod sizes;

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, OpKind, Result, Value};
use tfmill_rewrite::{Pass, PassContext};

use self::builder::Hlo;
use self::sizes::KnownSizes;

pub const PASS: Pass =
    Pass::on_functions("mill-tf-to-stablehlo", "Turns tf ops into portable StableHLO ops.", run);

/// Gives the new results.
type Lowering = fn(&Hlo<'_>, Op) -> Option<Vec<Value>>;
type Table = &'static [(&'static [OpKind], Lowering)];

const TABLES: [Table; 5] =
    [elementwise::TABLE, indexing::TABLE, layers::TABLE, movement::TABLE, reductions::TABLE];

/// The ops that this pass takes.
pub fn core_ops() -> impl Iterator<Item = OpKind> {
    let listed = TABLES.into_iter().flatten().flat_map(|row| row.0.iter().copied());
    listed.chain(elementwise::RENAMED.iter().map(|row| row.0)).chain(control::OPS)
}

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let sizes = KnownSizes::default();
    let mut pending: Vec<Op> = function.region(0).ops().collect();
    pending.reverse();
    while let Some(op) = pending.pop() {
        let mut owner = Some(op);
        if control::OPS.contains(&op.kind()) {
            owner = control::lower(cx, &sizes, op).or(owner);
        } else if cx.attempt(|ed| lower(ed, &sizes, op)).is_some() {
            owner = None;
        }
        sizes.settle(owner == Some(op));
        let regions = owner.into_iter().flat_map(Op::regions);
        let inner: Vec<Op> = regions.flat_map(|region| region.ops()).collect();
        pending.extend(inner.into_iter().rev());
    }
    Ok(())
}

fn is_plain(value: Value) -> bool {
    let element = value.ty().element();
    element.is_int() || element.is_float() || element.is_complex()
}

fn lower(ed: &mut Editor, sizes: &KnownSizes, op: Op) -> Option<()> {
    let is_dropped = matches!(op.kind(), tf::Assert | tf::NoOp);
    if is_dropped {
        ed.erase(op);
        return Some(());
    }
    let takes = op.operands().chain(op.results()).all(is_plain)
        && op.operands().all(|x| x.ty().rank().is_some());
    (op.dialect_name() == "tf" && takes).then_some(())?;
    let h = Hlo::before(ed, sizes, op);
    let values = match TABLES.into_iter().flatten().find(|row| row.0.contains(&op.kind())) {
        Some((_, lowering)) => lowering(&h, op)?,
        None => vec![elementwise::renamed(&h, op)?],
    };
    h.replace(op, &values)
}
