//! Chooses the ops that XLA compiles together, and gives each an `_XlaCluster` attribute.
//!
//! ```mlir
//! %a = "tf.MatMul"(%x, %w)
//! %b = "tf.Relu"(%a)
//! %s = "tf.AsString"(%b)
//! ```
//! gives the first two `_XlaCluster = "cluster_0"`, if a cluster may be that small.
//!
//! Each op that can be compiled starts as a group, and groups are merged along edges while their
//! [`Profile`]s agree and no cycle results. A call that is left out has its callee marked instead.

use std::collections::VecDeque;
use std::rc::Rc;

use tfmill_analysis::handle_flow::callees;
use tfmill_analysis::{ResourceAliases, SideEffects};
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::device::attrs::is_tf;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Block, Editor, HashMap, HashSet, Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use super::cluster_attr;
use super::compilable::{Judge, is_compiled_anyway};
use super::contraction::Groups;
use super::nodes::{Nodes, blocks, side_effects};
use super::profile::{self, Profile};

pub const PASS: Pass = Pass::on_module(
    "mill-mark-for-compilation",
    "Chooses clusters of ops for XLA to compile.",
    run,
)
.options(&[
    PassOption::new(
        "min-cluster-size",
        "4",
        "The fewest ops, other than constants and identities.",
    ),
    PassOption::new("max-cluster-size", "0", "The most ops of any kind; 0 for no limit."),
    PassOption::new("explain", "false", "Remark on each op that is left out."),
]);

/// A merge can clear the way for one that was refused, but seldom more than once.
const MAX_ROUNDS: usize = 8;

struct Marker {
    judge: Judge,
    effects: Rc<SideEffects>,
    aliases: Rc<ResourceAliases>,
    min_work: usize,
    max_size: usize,
    explain: bool,
    clusters: usize,
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    for op in module.walk().filter(|op| op.has_attr(cluster_attr())) {
        cx.remove_attr(op, cluster_attr());
    }
    let mut marker = Marker {
        judge: Judge::new(module),
        effects: side_effects(cx, module),
        aliases: cx.analysis(module),
        min_work: cx.option("min-cluster-size")?,
        max_size: Some(cx.option("max-cluster-size")?)
            .filter(|&size| size > 0)
            .unwrap_or(usize::MAX),
        explain: cx.option("explain")?,
        clusters: 0,
    };
    // Initializers run once, which does not repay compiling them.
    let is_root =
        |f: &Function| f.is_public() && !f.has_attr(sym!("tf_saved_model.initializer_type"));
    let mut pending: VecDeque<Function> = Function::all_in(module).filter(is_root).collect();
    let mut seen: HashSet<Function> = pending.iter().copied().collect();
    while let Some(function) = pending.pop_front() {
        if function.flag(sym!("tf._XlaMustCompile"))
            || function.bool_attr(sym!("tf._XlaCompile")) == Some(false)
        {
            continue;
        }
        for block in blocks(*function) {
            let nodes = Nodes::new(block, &marker.effects);
            marker.mark(cx, block, &nodes)?;
            let called = nodes.payloads.into_iter().filter_map(callees_left_out).flatten();
            pending.extend(called.filter(|&callee| seen.insert(callee)));
        }
    }
    Ok(())
}

fn callees_left_out(op: Op) -> Option<impl IntoIterator<Item = Function>> {
    let (functions, _) = callees(op)?;
    let is_refused = op.bool_attr(sym!("_XlaCompile")) == Some(false);
    (!op.has_attr(cluster_attr()) && !is_compiled_anyway(op) && !is_refused).then_some(functions)
}

impl Marker {
    fn mark(&mut self, ed: &mut Editor, block: Block, nodes: &Nodes) -> Result {
        let mut verdicts = self.judge.block(block);
        let mut profiles = profile::of_nodes(nodes, &mut verdicts, &self.aliases)?;
        let mut groups = Groups::new(nodes);
        // A shared constant would tie its first user's group to the others too early.
        let is_constant: Vec<bool> = nodes.payloads.iter().map(|op| op.is(tf::Const)).collect();
        self.merge_along(
            nodes.edges().filter(|edge| !is_constant[edge.0]),
            &mut groups,
            &mut profiles,
        );
        for _ in 0..MAX_ROUNDS {
            if !self.merge_along(nodes.edges(), &mut groups, &mut profiles) {
                break;
            }
        }

        let mut names: HashMap<usize, Attr> = HashMap::default();
        for (node, verdict) in verdicts.into_iter().enumerate() {
            let (op, group) = (nodes.payloads[node], groups.find(node));
            if profiles[group].is_some_and(|all| all.work >= self.min_work || all.is_requested) {
                let name = *names.entry(group).or_insert_with(|| self.next_name());
                ed.set_attr(op, cluster_attr(), name);
            } else if self.explain && is_tf(op) {
                let reason = verdict.err().unwrap_or("its cluster would be too small".into());
                ed.emit(op.remark(format!("'{}' is not clustered: {reason}", op.name())));
            }
        }
        Ok(())
    }

    /// Gives whether anything was merged.
    fn merge_along(
        &self,
        edges: impl Iterator<Item = (usize, usize)>,
        groups: &mut Groups,
        profiles: &mut [Option<Profile>],
    ) -> bool {
        let (mut refused, mut has_merged) = (HashSet::default(), false);
        for (source, user) in edges {
            let (source, user) = (groups.find(source), groups.find(user));
            if source == user || refused.contains(&(source, user)) {
                continue;
            }
            let both = profiles[source].zip(profiles[user]).and_then(|(a, b)| a.merged(b));
            let Some(both) = both.filter(|both| both.size <= self.max_size) else { continue };
            match groups.merge(source, user) {
                Some(group) => (profiles[group], has_merged) = (Some(both), true),
                None => _ = refused.insert((source, user)),
            }
        }
        has_merged
    }

    fn next_name(&mut self) -> Attr {
        self.clusters += 1;
        Attr::string(format!("cluster_{}", self.clusters - 1))
    }
}
