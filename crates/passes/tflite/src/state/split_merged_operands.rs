//! Gives each state of a recurrent op a tensor of its own, since the runtime writes to it.
//!
//! `lstm(.., %zeros, %zeros)` becomes `lstm(.., %zeros, %copy)`.

use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, HashSet, Mapping, Op, Result, Value};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_functions(
    "tfl-split-merged-operands",
    "Gives each recurrent state its own tensor.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let mut taken = HashSet::default();
    let ops: Vec<Op> = function.walk().collect();
    for op in ops {
        for index in (0..op.operand_count()).filter(|&index| tfl::is_state_operand(op, index)) {
            if !taken.insert(op.operand(index)) {
                let own = copy(cx.before(op), op.operand(index));
                cx.set_operand(
                    op,
                    index,
                    own.ok_or_else(|| op.error("shares a state that is not a constant"))?,
                );
            }
        }
    }
    Ok(())
}

fn copy(ed: &mut Editor, value: Value) -> Option<Value> {
    let def = value.def()?;
    let mut mapping = Mapping::new();
    if def.is(tfl::Dequantize) {
        mapping.insert(def.operand(0), copy(ed, def.operand(0))?);
    }
    Some(ed.clone_op(def, &mut mapping).result(value.index()))
}
