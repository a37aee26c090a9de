//! Each rule of automatic clustering, checked on random graphs by plain searches that share no code
//! with the pass.

mod graph;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use graph::{Access, Graph, Node};
use tfmill_ir::{Op, sym};
use tfmill_rewrite::{Pipeline, Registry, RunOptions};
use tfmill_syntax::{ParseOptions, parse_module};

static PASSES: Registry = Registry(&[tfmill_passes_device::PASSES]);

const SEEDS: u64 = 60;

struct Marked {
    seed: u64,
    nodes: Vec<Node>,
    module: Op,
    clusters: Vec<BTreeSet<usize>>,
}

fn run(module: Op, pass: &str, options: &str) {
    let mut pipeline = Pipeline::new(&PASSES, "builtin.module");
    pipeline.append(pass, options).unwrap();
    let (succeeded, diagnostics) = pipeline.run(module, &RunOptions::default());
    assert!(succeeded, "{diagnostics:?}");
    assert!(tfmill_ir::verify(module).is_empty());
}

fn marked(is_plain: bool, options: &'static str) -> impl Iterator<Item = Marked> {
    tfmill_dialect_tensorflow::register();
    (0..SEEDS).map(move |seed| {
        let graph = Graph::random(seed, is_plain);
        let module =
            parse_module(graph.text().as_bytes(), "random", &ParseOptions::default()).unwrap();
        run(module, "mill-mark-for-compilation", options);
        let mut clusters: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
        for op in module.walk() {
            if let (Some(name), Some(id)) =
                (op.str_attr(sym!("_XlaCluster")), op.int_attr(sym!("id")))
            {
                clusters.entry(name).or_default().insert(id as usize);
            }
        }
        Marked { seed, nodes: graph.nodes, module, clusters: clusters.into_values().collect() }
    })
}

static MIXED: LazyLock<Vec<Marked>> =
    LazyLock::new(|| marked(false, "min-cluster-size=0").collect());
static PLAIN: LazyLock<Vec<Marked>> =
    LazyLock::new(|| marked(true, "min-cluster-size=0").collect());

/// Checks every pair of nodes that share a cluster.
fn for_pairs(holds: impl Fn(&Marked, usize, usize) -> bool) {
    let mut pairs = 0;
    for marked in MIXED.iter() {
        for cluster in &marked.clusters {
            for (&a, &b) in cluster.iter().flat_map(|a| cluster.iter().map(move |b| (a, b))) {
                assert!(holds(marked, a, b), "seed {}: nodes {a} and {b}", marked.seed);
                pairs += usize::from(a != b);
            }
        }
    }
    assert!(pairs > 1000, "only {pairs} pairs were checked");
}

impl Marked {
    fn group_of(&self, node: usize) -> BTreeSet<usize> {
        self.clusters
            .iter()
            .find(|cluster| cluster.contains(&node))
            .cloned()
            .unwrap_or([node].into())
    }

    /// Whether a path leaves `group` and comes back, taking every other cluster as one node. Within
    /// a loop, going round once does not count.
    fn has_cycle_through(&self, group: &BTreeSet<usize>) -> bool {
        let is_in_loop = group.iter().any(|&node| self.nodes[node].when.part != 0);
        let sources = |node: usize| {
            self.nodes[node].sources.iter().copied().filter(move |&s| s < node || !is_in_loop)
        };
        let mut pending: Vec<usize> =
            group.iter().flat_map(|&n| sources(n)).filter(|s| !group.contains(s)).collect();
        let mut seen = BTreeSet::new();
        while let Some(node) = pending.pop() {
            if seen.insert(node) {
                pending.extend(self.group_of(node).into_iter().flat_map(sources));
            }
        }
        !seen.is_disjoint(group)
    }

    fn has_path(&self, from: usize, to: usize) -> bool {
        let mut reaches = vec![false; to + 1];
        for node in from + 1..=to {
            reaches[node] =
                self.nodes[node].sources.iter().any(|&s| s == from || s < node && reaches[s]);
        }
        reaches[to]
    }
}

#[test]
fn contracting_the_clusters_leaves_no_cycle() {
    for marked in MIXED.iter().chain(PLAIN.iter()) {
        assert!(
            !marked.clusters.iter().any(|c| marked.has_cycle_through(c)),
            "seed {}",
            marked.seed
        );
    }
}

#[test]
fn no_cluster_spans_two_devices_or_scopes() {
    let agree = |a: Option<usize>, b: Option<usize>| a.zip(b).is_none_or(|(a, b)| a == b);
    for_pairs(|m, a, b| {
        agree(m.nodes[a].device, m.nodes[b].device) && agree(m.nodes[a].scope, m.nodes[b].scope)
    });
}

#[test]
fn the_nodes_of_a_cluster_are_dead_together() {
    for_pairs(|m, a, b| m.nodes[a].when == m.nodes[b].when);
}

#[test]
fn no_cluster_uses_a_variable_after_a_write() {
    for_pairs(|m, a, b| {
        m.nodes[a].access != Access::Write || m.nodes[b].access == Access::None || !m.has_path(a, b)
    });
}

/// This covers calls, recursion, `_noinline` and `_XlaCompile = false`.
#[test]
fn exactly_the_compilable_nodes_are_clustered() {
    for marked in MIXED.iter() {
        for (id, node) in marked.nodes.iter().enumerate() {
            let is_clustered = marked.clusters.iter().any(|cluster| cluster.contains(&id));
            assert_eq!(is_clustered, node.is_compilable, "seed {}: node {id}", marked.seed);
        }
    }
}

#[test]
fn sizes_are_obeyed_unless_compilation_is_requested() {
    for marked in marked(false, "min-cluster-size=3 max-cluster-size=5") {
        let requested = |id: &usize| marked.nodes[*id].is_requested;
        for cluster in &marked.clusters {
            let work = cluster.iter().filter(|&&id| !marked.nodes[id].is_trivial).count();
            assert!(
                cluster.len() <= 5 && (work >= 3 || cluster.iter().any(requested)),
                "seed {}",
                marked.seed
            );
        }
        for id in
            (0..marked.nodes.len()).filter(|id| requested(id) && marked.nodes[*id].is_compilable)
        {
            assert!(
                marked.clusters.iter().any(|cluster| cluster.contains(&id)),
                "seed {}",
                marked.seed
            );
        }
    }
}

#[test]
fn neighbouring_clusters_stay_apart_only_to_avoid_a_cycle() {
    for marked in PLAIN.iter() {
        for (user, node) in marked.nodes.iter().enumerate().filter(|(_, node)| node.is_compilable) {
            for &source in node.sources.iter().filter(|&&source| marked.nodes[source].is_compilable)
            {
                let (a, b) = (marked.group_of(source), marked.group_of(user));
                assert!(
                    a == b || marked.has_cycle_through(&(&a | &b)),
                    "seed {}: {source}, {user}",
                    marked.seed
                );
            }
        }
    }
}

#[test]
fn outlining_gives_each_cluster_a_valid_function() {
    for marked in marked(false, "min-cluster-size=2") {
        run(marked.module, "mill-outline-xla-clusters", "");
        let ids = |function: Op| {
            function.walk().filter_map(|op| Some(op.int_attr(sym!("id"))? as usize)).collect()
        };
        let compiled = marked.module.walk().filter(|op| op.flag(sym!("tf._XlaMustCompile")));
        let outlined: BTreeSet<BTreeSet<usize>> = compiled.map(ids).collect();
        assert_eq!(outlined, marked.clusters.into_iter().collect(), "seed {}", marked.seed);
    }
}
