//! Folds ops, applies every op's canonical forms, and removes dead code.
//!
//! ```mlir
//! %0 = "tf.Neg"(%x)
//! %1 = "tf.Neg"(%0)
//! return %1
//! ```
//! becomes `return %x`.

use tfmill_ir::{Op, Result};
use tfmill_rewrite::{Greedy, Pass, PassContext, PassOption, RuleSet, apply_greedily};

pub const PASS: Pass =
    Pass::on_any_op("canonicalize", "Folds ops and puts them in canonical form.", run).options(&[
        PassOption::new("top-down", "true", "Visit definitions before their uses."),
        PassOption::new("region-simplify", "normal", "`disabled` keeps dead blocks."),
        PassOption::new("max-iterations", "10", "Rounds over each function; -1 for no limit."),
        PassOption::new("test-convergence", "false", "Fail if the rounds run out."),
    ]);

fn run(cx: &mut PassContext<'_>, root: Op) -> Result {
    let config = Greedy {
        top_down: cx.option("top-down")?,
        max_rounds: cx.option::<i64>("max-iterations")?.try_into().unwrap_or(usize::MAX),
        simplify_regions: cx.text_option("region-simplify") != "disabled",
        ..Greedy::TOP_DOWN
    };
    let must_converge: bool = cx.option("test-convergence")?;
    let rules = RuleSet::canonical();
    cx.for_each_parallel(&crate::independent_parts(root), |ed, op| {
        match apply_greedily(ed, op, &rules, config) {
            false if must_converge => Err(op.bare_error("canonicalization did not converge")),
            _ => Ok(()),
        }
    })
}
