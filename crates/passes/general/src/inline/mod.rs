//! Replaces calls with the bodies of their callees, and removes private functions left unused.
//!
//! ```mlir
//! %0 = call @double(%x)
//! ```
//! becomes `%0 = "tf.AddV2"(%x, %x)`. Callees are finished first, and each function is simplified
//! before and after anything is inlined into it.

mod call_graph;
mod splice;

use tfmill_dialect_standard::Function;
use tfmill_ir::{HashMap, HashSet, Op, Result, Traits, ensure};
use tfmill_rewrite::{Pass, PassContext, PassOption, Pipeline};

use call_graph::CallGraph;
use splice::{can_inline, inline_call};

pub const PASS: Pass = Pass::on_any_op("inline", "Inlines calls.", run).options(&[
    PassOption::new("default-pipeline", "canonicalize", "The passes that simplify each function."),
    PassOption::new("max-iterations", "4", "Rounds of simplifying and inlining in each function."),
]);

fn run(cx: &mut PassContext<'_>, root: Op) -> Result {
    ensure!(
        root,
        root.has(Traits::SYMBOL_TABLE),
        " was scheduled to run under the inliner, but does not define a symbol table"
    );
    let simplify = cx.parse_pipeline("func.func", cx.text_option("default-pipeline"))?;
    let mut inliner = Inliner {
        graph: CallGraph::new(root),
        simplify,
        max_rounds: cx.option("max-iterations")?,
        dead: HashSet::default(),
    };
    for level in inliner.graph.levels() {
        inliner.finish_level(cx, level)?;
    }
    // Those that were never simplified may still refer to each other; that no longer matters.
    inliner
        .graph
        .functions()
        .filter(|function| inliner.dead.contains(function))
        .for_each(|function| cx.erase(function.op()));
    Ok(())
}

struct Inliner {
    graph: CallGraph,
    simplify: Pipeline,
    max_rounds: usize,
    dead: HashSet<Function>,
}

impl Inliner {
    /// `groups` do not call each other, so they are simplified in parallel.
    fn finish_level(&mut self, cx: &mut PassContext<'_>, mut groups: Vec<Vec<Function>>) -> Result {
        for _ in 0..self.max_rounds.max(1) {
            let alive = groups.iter().flatten().filter(|function| !self.dead.contains(function));
            let functions: Vec<Function> =
                alive.copied().filter(|function| function.entry().is_some()).collect();
            if !self.simplify.is_empty() {
                cx.run_pipeline(
                    &self.simplify,
                    &functions.iter().map(|function| function.op()).collect::<Vec<_>>(),
                )?;
                functions.iter().for_each(|&function| self.graph.rescan(function));
            }
            groups.retain(|group| {
                group.iter().filter(|&&function| self.inline_into(cx, function)).count() > 0
            });
        }
        Ok(())
    }

    /// Says whether any call was inlined.
    fn inline_into(&mut self, cx: &mut PassContext<'_>, caller: Function) -> bool {
        if self.dead.contains(&caller) || self.graph.is_discardable_with(caller, 0) {
            self.dead.insert(caller);
            return false;
        }
        let mut calls = self.graph.calls_in(caller);
        // For a call that came in with a body: the function that it came from, and the call to that.
        let mut origins: HashMap<Op, (Function, Op)> = HashMap::default();
        let (mut next, mut changed) = (0, false);
        while let Some(&call) = calls.get(next) {
            next += 1;
            let Some(callee) = call.callee().and_then(Function::new) else { continue };
            let mut history =
                std::iter::successors(origins.get(&call), |(_, outer)| origins.get(outer));
            let is_recursive = self.graph.calls(callee, callee) || self.graph.calls(callee, caller);
            if callee == caller || is_recursive || history.any(|&(source, _)| source == callee) {
                continue;
            }
            let is_last_use = self.graph.is_discardable_with(callee, 1);
            if !can_inline(call, callee, !is_last_use) {
                continue;
            }
            let Some(new_calls) = inline_call(cx, call, callee, !is_last_use) else { continue };
            self.graph.note_inlined(caller, callee, is_last_use);
            self.dead.extend(is_last_use.then_some(callee));
            origins.extend(new_calls.iter().map(|&new| (new, (callee, call))));
            calls.extend(new_calls);
            changed = true;
        }
        if changed && self.simplify.is_empty() {
            self.graph.rescan(caller);
        }
        changed
    }
}
