//! The `quantfork` dialect: measured ranges, and casts that belong to no runtime.

use tfmill_ir::schema::Inlining;
use tfmill_ir::{Attr, Dialect, Op, Result, ensure, sym};

tfmill_ir::ops! { slot 17;
    DequantizeCast "dcast" "(arg: any) -> (result: any) pure";
    QuantizeCast "qcast" "(arg: any) -> (result: any) pure";
    StorageCast "scast" "(arg: any) -> (result: any) pure";
    Stats "stats" "(arg: any) <axis?: i64, axisStats?: elements, layerStats: elements> -> (result: any)";
}

pub static DIALECT: Dialect = Dialect {
    name: "quantfork",
    slot: SLOT,
    rows: ROWS,
    verifiers: &[&[(Stats, verify_stats)]],
    inlining: Some(Inlining::ALWAYS),
    ..Dialect::DEFAULT
};

pub(crate) fn verify_stats(op: Op) -> Result {
    let floats = |name| op.attr(name).and_then(Attr::as_tensor).filter(|t| t.dtype().is_float());
    ensure!(op, op.operand(0).ty().is_tensor(), "arg needs to be tensor type.");
    let is_pair = floats(sym!("layerStats")).is_some_and(|range| range.shape() == [2]);
    ensure!(op, is_pair, "layerStats must have shape [2]");
    if op.has_attr(sym!("axisStats")) {
        ensure!(op, op.has_attr(sym!("axis")), "axis must be specified for axisStats");
        let are_pairs = floats(sym!("axisStats")).is_some_and(|all| matches!(all.shape(), [_, 2]));
        ensure!(
            op,
            are_pairs,
            "axisStats must have shape [N,2] where N = the slice size defined by the axis dim"
        );
    }
    Ok(())
}
