//! Reshapes and transposes: fewer of them, and cheaper ones.

use tfmill_dialect_standard::quant;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Editor, Op, OpKind, Rule, Type, Value, rule, sym};

use crate::build::{Build, is_spellable};
use crate::matching::*;

pub static RULES: &[Rule] = &[
    rule(tfl::Add, operands),
    rule(tfl::Div, operands),
    rule(tfl::ExpandDims, as_reshape),
    rule(tfl::Mul, operands),
    rule(tfl::Reshape, keep_reduced_axes).benefit(2),
    rule(tfl::Reshape, broadcast_fewer_axes),
    rule(tfl::Squeeze, as_reshape),
    rule(tfl::Squeeze, squeeze_before_transpose).benefit(2),
    rule(tfl::Sub, operands),
    rule(tfl::Transpose, transpose_of_transpose).benefit(3),
    rule(tfl::Transpose, transposes_around_reshape).benefit(3),
    rule(tfl::Transpose, trivial_transpose),
];

/// Kernels broadcast quickly up to this rank.
pub const MAX_BROADCAST_RANK: usize = 4;

const REDUCTIONS: [OpKind; 5] =
    [tfl::Mean, tfl::ReduceMax, tfl::ReduceMin, tfl::ReduceProd, tfl::Sum];

fn as_reshape(ed: &mut Editor, op: Op) -> Option<()> {
    let is_per_axis = quant::Uniform::of(op.ty()).is_some_and(|uniform| uniform.axis.is_some());
    (!is_per_axis && (op.is(tfl::Squeeze) || op.ty().static_shape().is_some())).then_some(())?;
    Build::plain(ed, op).replace_with_reshape(op, op.operand(0))
}

fn long_sizes(shape: &[i64]) -> Vec<i64> {
    shape.iter().copied().filter(|&size| size != 1).collect()
}

/// The order in which a transpose leaves the axes that are longer than 1, numbered among those.
fn long_order(transpose: Op) -> Option<Vec<usize>> {
    let shape = transpose.operand(0).ty().shape()?;
    let long = permutation(transpose)?.into_iter().filter(|&axis| shape[axis] != 1);
    Some(long.map(|axis| long_sizes(&shape[..axis]).len()).collect())
}

fn trivial_transpose(ed: &mut Editor, op: Op) -> Option<()> {
    if permutation(op)?.is_sorted() {
        return forward(ed, op, op.operand(0));
    }
    long_order(op)?.is_sorted().then_some(())?;
    Build::plain(ed, op).replace_with_reshape(op, op.operand(0))
}

/// It suits the transposes of either dialect.
pub fn transpose_of_transpose(ed: &mut Editor, op: Op) -> Option<()> {
    let inner = op.operand(0).def_of(op.kind())?;
    let (first, second) = (permutation(inner)?, permutation(op)?);
    let both: Option<Vec<i64>> =
        second.iter().map(|&axis| Some(*first.get(axis)? as i64)).collect();
    let (both, b) = (both?, Build::plain(ed, op));
    b.replace_with(op, b.op(op.kind(), &[inner.operand(0), b.ints(&both)]))
}

/// Two transposes cancel across a reshape that only adds or drops axes of size 1.
fn transposes_around_reshape(ed: &mut Editor, op: Op) -> Option<()> {
    let reshape = op.operand(0).def_of(tfl::Reshape)?;
    let inner = reshape.operand(0).def_of(tfl::Transpose)?;
    (long_sizes(inner.ty().static_shape()?) == long_sizes(reshape.ty().static_shape()?))
        .then_some(())?;
    let first = long_order(inner)?;
    long_order(op)?.into_iter().map(|axis| first.get(axis)).is_sorted().then_some(())?;
    Build::plain(ed, op).replace_with_reshape(op, inner.operand(0))
}

fn squeeze_before_transpose(ed: &mut Editor, op: Op) -> Option<()> {
    let transpose = op.operand(0).def_of(tfl::Transpose).filter(|_| op.operand(0).has_one_use())?;
    let x = transpose.operand(0);
    let shape = long_sizes(x.ty().static_shape()?);
    (op.ty().rank()? == shape.len()).then_some(())?;
    let order: Vec<i64> = long_order(transpose)?.into_iter().map(|axis| axis as i64).collect();
    let b = Build::plain(ed, op);
    let squeezed = b.typed(b.op(tfl::Reshape, &[x, b.ints(&shape)]), x.ty().with_shape(&shape));
    b.replace_with(op, b.op(tfl::Transpose, &[squeezed, b.ints(&order)]))
}

fn keep_reduced_axes(ed: &mut Editor, op: Op) -> Option<()> {
    let reduction = op.operand(0).def().filter(|source| REDUCTIONS.contains(&source.kind()))?;
    let mut kept = reduction.operand(0).ty().shape()?.to_vec();
    axes(reduction)?.into_iter().for_each(|axis| kept[axis] = 1);
    let is_match = op.ty().shape()? == kept && is_spellable(&kept);
    (is_match && op.operand(0).has_one_use()).then_some(())?;
    let new = reduction.kind().at(reduction.loc()).operands(reduction.operands());
    new.attr(sym!("keep_dims"), true).replace(ed, op);
    Some(())
}

/// Between two reshapes, a broadcast needs no axes that stay of size 1.
fn broadcast_fewer_axes(ed: &mut Editor, op: Op) -> Option<()> {
    let broadcast =
        op.operand(0).def_of(tfl::BroadcastTo).filter(|_| op.operand(0).has_one_use())?;
    let x = inside(broadcast.operand(0), tfl::Reshape)?;
    let (from, to) = (broadcast.operand(0).ty().static_shape()?, broadcast.ty().static_shape()?);
    let (from, wide): (Vec<i64>, Vec<i64>) =
        from.iter().zip(to).filter(|&(_, &size)| size != 1).unzip();
    (broadcast.operand(0).ty().rank()? == to.len() && (1..to.len()).contains(&wide.len()))
        .then_some(())?;
    let b = Build::plain(ed, op);
    let x = b.reshaped(x, &from);
    let sizes = b.constant(Attr::dense_ints(Type::i64(), &[wide.len() as i64], &wide));
    let x = b.typed(b.op(tfl::BroadcastTo, &[x, sizes]), x.ty().with_shape(&wide));
    b.replace_with(op, b.op(tfl::Reshape, &[x, op.operand(1)]))
}

fn operands(ed: &mut Editor, op: Op) -> Option<()> {
    (op.ty().rank()? <= MAX_BROADCAST_RANK).then_some(())?;
    reshape_result_instead(ed, op).or_else(|| {
        let [x, y] = op.operand_array()?;
        (x != y).then_some(())?;
        let simpler =
            unbroadcast(x, y).map(|x| [x, y]).or_else(|| Some([x, unbroadcast(y, x)?]))?;
        with_operands(ed, op, &simpler)
    })
}

/// What `x` was before it was tiled, or given leading axes, if a broadcast against `other` does that.
fn unbroadcast(x: Value, other: Value) -> Option<Value> {
    let source = x.def().filter(|op| matches!(op.kind(), tfl::Reshape | tfl::Tile))?;
    let (before, after) = (source.operand(0).ty().static_shape()?, x.ty().static_shape()?);
    let is_implied = match source.kind() {
        tfl::Tile => fits_into(source.operand(0), x) && fits_into(x, other),
        _ => {
            before.len() < after.len()
                && after.ends_with(before)
                && other.ty().rank()? >= after.len()
        }
    };
    let broadcasts = |user: Op| matches!(user.kind(), tfl::Add | tfl::Div | tfl::Mul | tfl::Sub);
    (is_implied && x.users().all(broadcasts)).then(|| source.operand(0))
}

/// `reshape(x) + reshape(y)  =>  reshape(x + y)`
fn reshape_result_instead(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, y] = [0, 1].map(|index| op.operand(index).def_of(tfl::Reshape));
    let (reshape, x, y) = (x?, x?.operand(0), y?.operand(0));
    let is_alike =
        x.ty() == y.ty() && op.operands().all(|value| value.ty() == op.ty() && value.has_one_use());
    (is_alike && x.ty().static_shape()?.len() <= MAX_BROADCAST_RANK).then_some(())?;
    op.ty().static_shape()?;
    let b = Build::plain(ed, op);
    let result = b.typed(b.op(op.kind(), &[x, y]).attrs(op.attrs()), x.ty());
    b.replace_with(op, b.op(tfl::Reshape, &[result, reshape.operand(1)]))
}
