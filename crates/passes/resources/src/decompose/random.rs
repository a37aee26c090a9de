//! Advancing the state of a random-number generator: a counter of 64-bit words, then a key.

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, Editor, Op, Rule, Type, rule, sym};

use crate::emit::Emitter;

pub static RULES: &[Rule] = &[rule(tf::RngReadAndSkip, read_and_skip)];

const PHILOX: i64 = 1;
const THREEFRY: i64 = 2;
const AUTO_SELECT: i64 = 3;

/// The result has room for the largest state.
const RESULT_WORDS: i64 = 3;
/// How far the counter moves for each number skipped.
const STRIDE: i64 = 256;

fn read_and_skip(ed: &mut Editor, op: Op) -> Option<()> {
    let [variable, algorithm, delta] = op.operand_array()?;
    let counter_words = match *algorithm.constant_ints()? {
        [PHILOX | AUTO_SELECT] => 2,
        [THREEFRY] => 1,
        _ => return None,
    };
    let state_words = counter_words as i64 + 1;
    let state_type = Type::tensor(&[state_words], Type::i64());
    let is_expected = types::only_subtype(variable.ty()) == Some(state_type)
        && op.ty() == state_type.with_shape(&[RESULT_WORDS]);
    is_expected.then_some(())?;

    let (signed, unsigned) = (Type::tensor(&[], Type::i64()), Type::tensor(&[], Type::uint(64)));
    let word = |value| Attr::dense_ints(Type::uint(64), &[], &[value]);
    let (loc, mut emit) = (op.loc(), Emitter::before(ed, op));
    let state = emit.read(variable, state_type);
    let unpack = tf::Unpack.at(loc).operand(state).attr(sym!("axis"), 0_i64);
    let mut words =
        unpack.results(vec![signed; counter_words + 1]).create(emit.ed).results().to_vec();

    let stride = emit.constant(word(STRIDE));
    let mut increment = emit.op(tf::Mul, &[delta, stride], unsigned);
    for (index, counter) in words[..counter_words].iter_mut().enumerate() {
        let old = tf::cast(emit.ed, loc, *counter, unsigned);
        let new = emit.op(tf::AddV2, &[old, increment], unsigned);
        *counter = tf::cast(emit.ed, loc, new, signed);
        if index + 1 < counter_words {
            let has_wrapped = emit.op(tf::Less, &[new, old], Type::tensor(&[], Type::i1()));
            let (zero, one) = (emit.constant(word(0)), emit.constant(word(1)));
            increment = emit.op(tf::SelectV2, &[has_wrapped, one, zero], unsigned);
        }
    }
    let pack = tf::Pack.at(loc).operands(words).attr(sym!("axis"), 0_i64);
    let advanced = pack.result(state_type).value(emit.ed);
    emit.assign_any_shape(variable, advanced);

    let padding = Attr::dense_ints(Type::i64(), &[1, 2], &[0, RESULT_WORDS - state_words]);
    let padding = emit.constant(padding);
    tf::Pad.at(loc).operands([state, padding]).replace(ed, op);
    Some(())
}
