//! The recurrent layers that TensorFlow 1 models mark with op hints.

use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Editor, NewOp, Op, OpKind, sym};
use tfmill_rewrite::RuleSet;

use crate::build::Build;

pub fn add_rules(rules: RuleSet<'_>) -> RuleSet<'_> {
    rules.with_closure(OpKind::named("tf.UnidirectionalSequenceLstm"), 1, lstm).with_closure(
        OpKind::named("tf.UnidirectionalSequenceRnn"),
        1,
        rnn,
    )
}

/// The builtin gives only the last result, which is the sequence of outputs.
fn replace(b: &Build<'_>, op: Op, new: NewOp) -> Option<()> {
    let outputs = op.results().next_back()?;
    op.results().all(|result| result == outputs || result.is_unused()).then_some(())?;
    let new = new.attr(attrs::activation(), "TANH").attr(sym!("time_major"), true);
    b.replace_all(op, vec![b.typed(new, outputs.ty()); op.result_count()])
}

fn lstm(ed: &mut Editor, op: Op) -> Option<()> {
    const OPERANDS: usize = 24;
    let given = op.ints_attr(sym!("_tflite_input_indices"))?;
    let b = Build::plain(ed, op);
    let none = b.no_value();
    let operand =
        |index: usize| op.operands().get(index).filter(|_| given.contains(&(index as i64)));
    let operands: Vec<_> = (0..OPERANDS).map(|index| operand(index).unwrap_or(none)).collect();
    let new = b.op(tfl::UnidirectionalSequenceLSTM, &operands);
    replace(&b, op, new.attr(sym!("cell_clip"), 0f32).attr(sym!("proj_clip"), 0f32))
}

fn rnn(ed: &mut Editor, op: Op) -> Option<()> {
    let (operands, b) = (op.operand_array::<5>()?, Build::plain(ed, op));
    replace(&b, op, b.op(tfl::UnidirectionalSequenceRNN, &operands))
}
