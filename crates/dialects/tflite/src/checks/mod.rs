//! The conditions that tie an op's operands and results together.
//!
//! `table.txt` has those that an op always `holds`, the types that its kernel `takes`, and what else
//! the kernel `needs`. A condition is the sentence of its error message. [`sentences`] knows what each sentence means.

mod sentences;

use std::sync::{LazyLock, OnceLock};

use tfmill_ir::schema::{Arity, TypeConstraint};
use tfmill_ir::{Op, OpKind, Result, ensure};

use crate::{ROWS, constraints};

type Test = Box<dyn Fn(Op) -> bool + Send + Sync>;

#[derive(Default)]
struct Checks {
    holds: Vec<(&'static str, Test)>,
    /// Each with the position of its port, among the operands and then the results.
    takes: Vec<(usize, TypeConstraint)>,
    needs: Vec<(&'static str, Test)>,
}

impl Checks {
    fn of(kind: OpKind) -> &'static Self {
        const MAX_OPS: usize = 256;
        static BY_ROW: [OnceLock<Checks>; MAX_OPS] = [const { OnceLock::new() }; MAX_OPS];
        static LINES: LazyLock<Vec<&str>> =
            LazyLock::new(|| include_str!("table.txt").lines().collect());
        let row = kind.id() as usize % MAX_OPS;
        BY_ROW[row].get_or_init(|| {
            let mut checks = Self::default();
            let lines = LINES.iter().copied();
            for line in lines.filter_map(|line| line.strip_prefix(ROWS[row].0)?.strip_prefix(' ')) {
                checks
                    .add(kind, line)
                    .unwrap_or_else(|| panic!("{kind:?} has a bad check: {line}"));
            }
            checks
        })
    }

    fn add(&mut self, kind: OpKind, line: &'static str) -> Option<()> {
        match line.split_once(' ')? {
            ("holds", sentence) => self.holds.push((sentence, sentences::meaning(kind, sentence)?)),
            ("needs", sentence) => self.needs.push((sentence, sentences::meaning(kind, sentence)?)),
            (_, rest) => {
                let (port, text) = rest.split_once(' ')?;
                self.takes.push((port.parse().ok()?, constraints::type_constraint(text)?));
            }
        }
        Some(())
    }
}

fn run(op: Op, tests: &[(&str, Test)]) -> Result {
    for (sentence, test) in tests {
        ensure!(op, test(op), "failed to verify that {sentence}");
    }
    Ok(())
}

pub(crate) fn check_invariants(op: Op) -> Result {
    run(op, &Checks::of(op.kind()).holds)
}

/// What the kernel of a valid op needs besides. Ops of other dialects pass.
pub fn check_runtime(op: Op) -> Result {
    if op.dialect_name() != "tfl" {
        return Ok(());
    }
    let checks = Checks::of(op.kind());
    let mut takes: Vec<_> = checks.takes.iter().collect();
    takes.sort_by_key(|(port, _)| port);
    for (port, TypeConstraint { description, accepts }) in takes {
        let is_variadic =
            op.info().operands.get(*port).is_some_and(|port| port.arity == Arity::Variadic);
        let prefix = if is_variadic { "variadic of " } else { "" };
        let (what, values) = match port.checked_sub(op.info().operands.len()) {
            None => ("operand", op.operand_group(*port)),
            Some(result) => ("result", op.result_group(result)),
        };
        let first = port.checked_sub(op.info().operands.len()).unwrap_or(*port);
        for (index, ty) in (first..).zip(values.types()) {
            ensure!(
                op,
                accepts(ty),
                "{what} #{index} must be {prefix}{description}, but got '{ty}'"
            );
        }
    }
    run(op, &checks.needs)
}

/// Whether a `tfl` op that was just made has types and shapes that its kernel takes.
pub fn check_runnable(op: Op) -> bool {
    let info = op.info();
    let operands_fit = (info.operands.iter().enumerate())
        .all(|(index, port)| op.operand_group(index).types().all(&port.constraint.accepts));
    let results_fit = (info.results.iter().enumerate())
        .all(|(index, port)| op.result_group(index).types().all(&port.constraint.accepts));
    operands_fit && results_fit && check_invariants(op).is_ok() && check_runtime(op).is_ok()
}

#[cfg(test)]
#[test]
fn every_row_and_check_is_understood() {
    crate::register();
    let checks = crate::DIALECT.kinds().map(|kind| Checks::of(kind.info().kind));
    let count: usize = checks.map(|all| all.holds.len() + all.takes.len() + all.needs.len()).sum();
    assert_eq!(count + 1, include_str!("table.txt").lines().count());
}
