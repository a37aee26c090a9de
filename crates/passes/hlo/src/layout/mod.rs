//! Passes that move channels to the last axis, and the transposes that this takes out of the way.

pub mod commute_transposes;
pub mod constant_transposes;
pub mod defer_transposes;
pub mod nchw_to_nhwc;

use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_dialect_standard::quant::Uniform;
use tfmill_ir::{Attr, Editor, Op, Type, Value, sym};
use tfmill_rewrite::Pass;

use crate::make::{Make, def_of, inverse, list, permuted, permuted_type};

pub const PIPELINE: Pass = Pass::pipeline(
    "stablehlo-process-nchw-tensor",
    "Moves convolutions, and the ops that follow them, to NHWC.",
    |_| {
        let passes =
            [nchw_to_nhwc::PASS, defer_transposes::PASS, constant_transposes::PASS].map(|p| p.name);
        Ok(format!("func.func({})", passes.join(",")))
    },
);

pub const TO_NHWC: [i64; 4] = [0, 2, 3, 1];
pub const TO_NCHW: [i64; 4] = [0, 3, 1, 2];

/// The attributes of pads and window reductions that have an entry for each axis.
const LISTS: [&str; 7] = [
    "base_dilations",
    "edge_padding_high",
    "edge_padding_low",
    "interior_padding",
    "window_dilations",
    "window_dimensions",
    "window_strides",
];

/// What the first operand of `op` is a transpose of, and the permutation.
fn transposed_input(op: Op) -> Option<(Value, Vec<i64>)> {
    let transpose = def_of(op.operand(0), hlo::Transpose).filter(|_| op.result_count() == 1)?;
    let is_plain =
        |ty: Type| ty.rank().is_some() && Uniform::of(ty).is_none_or(|q| q.axis.is_none());
    (is_plain(transpose.ty()) && is_plain(op.ty()))
        .then(|| (transpose.operand(0), list(transpose, "permutation")))
}

/// `op(transpose(x), y)` becomes `transpose(op(x, y))`. A `y` that is no scalar is transposed back.
fn sink_transpose(ed: &mut Editor, op: Op) -> Option<()> {
    let (x, permutation) = transposed_input(op)?;
    let back = inverse(&permutation);
    let other = op.operand(1);
    let rank = other.ty().rank().filter(|&rank| rank == 0 || rank == back.len())?;
    let mut make = Make::before(ed, op);
    let other = if rank == 0 { other } else { make.transpose(other, &back) };
    let moved = make.like(op, &[x, other], permuted_type(op.ty(), &back));
    for name in LISTS {
        let entries = list(op, name);
        if entries.len() == back.len() && op.has_attr(name.into()) {
            make.set_list(moved, name, &permuted(&entries, &back));
        }
    }
    let padding = list(op, "padding");
    if padding.len() == 2 * back.len() && !back.is_empty() {
        let pairs = permuted(padding.as_chunks::<2>().0, &back).concat();
        let pairs = Attr::dense_ints(Type::i64(), &[back.len() as i64, 2], &pairs);
        make.ed.set_attr(moved, sym!("padding"), pairs);
    }
    let result = make.transpose(moved.result(0), &permutation);
    make.finish(result)
}
