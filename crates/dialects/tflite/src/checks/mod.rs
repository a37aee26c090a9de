//! The conditions that tie an op's operands and results together.
//!
//! `table.txt` states each as the sentence of its error message: those that always hold, and those
//! that the runtime's kernel needs. [`sentences`] knows what each sentence means.

mod sentences;

use std::sync::OnceLock;

use tfmill_ir::{Op, OpKind, Result, ensure};

use crate::ROWS;

type Test = Box<dyn Fn(Op) -> bool + Send + Sync>;

struct Check {
    is_for_runtime: bool,
    sentence: &'static str,
    test: Test,
}

fn checks(kind: OpKind) -> &'static [Check] {
    const MAX_OPS: usize = 256;
    static BY_ROW: [OnceLock<Vec<Check>>; MAX_OPS] = [const { OnceLock::new() }; MAX_OPS];
    let row = kind.id() as usize % MAX_OPS;
    BY_ROW[row].get_or_init(|| {
        let check = |line: &'static str| {
            let (when, sentence) =
                line.strip_prefix(ROWS[row].0)?.strip_prefix(' ')?.split_once(' ')?;
            let test = sentences::meaning(kind, sentence);
            let test = test.unwrap_or_else(|| panic!("{kind:?} has an unknown check: {sentence}"));
            Some(Check { is_for_runtime: when == "needs", sentence, test })
        };
        include_str!("table.txt").lines().filter_map(check).collect()
    })
}

fn run(op: Op, is_for_runtime: bool) -> Result {
    for check in checks(op.kind()).iter().filter(|check| check.is_for_runtime == is_for_runtime) {
        ensure!(op, (check.test)(op), "failed to verify that {}", check.sentence);
    }
    Ok(())
}

pub(crate) fn check_invariants(op: Op) -> Result {
    run(op, false)
}

/// What the kernel of a valid op needs besides. Ops of other dialects pass.
pub fn check_runtime(op: Op) -> Result {
    if op.dialect_name() == "tfl" { run(op, true) } else { Ok(()) }
}

/// Whether a `tfl` op that was just made has types and shapes that its kernel takes.
pub fn check_runnable(op: Op) -> bool {
    let info = op.info();
    let operands_fit = info
        .operands
        .iter()
        .enumerate()
        .all(|(index, port)| op.operand_group(index).types().all(&port.constraint.accepts));
    let results_fit = info
        .results
        .iter()
        .enumerate()
        .all(|(index, port)| op.result_group(index).types().all(&port.constraint.accepts));
    operands_fit && results_fit && checks(op.kind()).iter().all(|check| (check.test)(op))
}

#[cfg(test)]
#[test]
fn every_row_and_sentence_is_understood() {
    crate::register();
    let count: usize = crate::DIALECT.kinds().map(|kind| checks(kind.info().kind).len()).sum();
    assert_eq!(count + 1, include_str!("table.txt").lines().count());
}
