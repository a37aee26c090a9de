//! Merges islands wherever no other kind of node has to run between them.
//!
//! ```mlir
//! %a, %c0 = tf_executor.island wraps "tf.Tanh"(%x)
//! %b, %c1 = tf_executor.island wraps "tf.Relu"(%a)
//! ```
//! becomes one island that holds both ops.
//!
//! A group of islands can move up to the last node that it depends on, or down to the first that
//! depends on it. If that node is an island, the two join. Both sweeps repeat until neither helps.

use tfmill_dialect_tensorflow::executor::{
    self, Island, Yield, control_result, data_results, terminator,
};
use tfmill_ir::{Editor, HashMap, HashSet, Op, Point, Result, Value};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass =
    Pass::on_functions("tf-executor-island-coarsening", "Merges the islands of a graph.", run);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for graph in super::graphs_in(function) {
        gather_fetches(cx, terminator(graph));
        let mut groups = Groups::new(graph);
        while groups.sweep(Direction::Down) | groups.sweep(Direction::Up) {}
        for (place, members) in groups.merged() {
            merge(cx, place, &members);
        }
    }
    Ok(())
}

/// Routes all that is fetched through one island, so that islands that only meet there can join.
fn gather_fetches(ed: &mut Editor, fetch: Op) {
    let (data, controls) =
        (executor::data_operands(fetch).to_vec(), executor::control_operands(fetch).to_vec());
    let count = data.len() + usize::from(!controls.is_empty());
    let island = executor::new_island(
        ed.before(fetch),
        fetch.loc(),
        controls,
        data.iter().map(|value| value.ty()),
    );
    Yield.at(fetch.loc()).operands(data).create(ed.at_end(island.body()));
    ed.set_operands(fetch, island.results().take(count));
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Up,
    Down,
}

/// Nodes are known by their position in the graph, and a group by the node where it will be.
struct Groups {
    nodes: Vec<Op>,
    /// From producer to user.
    edges: Vec<(u32, u32)>,
    /// The node that each has joined, or itself.
    joined: Vec<u32>,
    /// The first and last member of each group, and the member after each node.
    ends: Vec<(u32, u32)>,
    next_member: Vec<Option<u32>>,
}

impl Groups {
    fn new(graph: Op) -> Self {
        let nodes: Vec<Op> = graph.body().ops().collect();
        let positions: HashMap<Op, u32> = nodes.iter().copied().zip(0..).collect();
        let mut edges = Vec::new();
        for (node, user) in nodes.iter().zip(0..) {
            let producers = node.walk().flat_map(Op::operands).filter_map(|value| value.def());
            let outside = producers.filter(|producer| producer.block() == node.block());
            edges.extend(outside.map(|producer| (positions[&producer], user)));
        }
        let all = 0..nodes.len() as u32;
        Self {
            joined: all.clone().collect(),
            ends: all.map(|n| (n, n)).collect(),
            next_member: vec![None; nodes.len()],
            nodes,
            edges,
        }
    }

    fn group_of(&mut self, mut node: u32) -> u32 {
        while self.joined[node as usize] != node {
            let grandparent = self.joined[self.joined[node as usize] as usize];
            (self.joined[node as usize], node) = (grandparent, grandparent);
        }
        node
    }

    /// Moves each group once, starting at the end that they move toward. Says whether any joined.
    fn sweep(&mut self, direction: Direction) -> bool {
        let mut edges = std::mem::take(&mut self.edges);
        edges.retain_mut(|edge| {
            *edge = (self.group_of(edge.0), self.group_of(edge.1));
            edge.0 != edge.1
        });
        // Moving down is moving up in a mirror.
        let last = self.nodes.len() as u32 - 1;
        let mirror =
            |position: u32| if direction == Direction::Up { position } else { last - position };
        let moving_end = |&(producer, user): &(u32, u32)| mirror(producer).max(mirror(user));
        edges.sort_by_key(moving_end);

        let mut changed = false;
        for own in edges.chunk_by(|a, b| moving_end(a) == moving_end(b)) {
            let moving = mirror(moving_end(&own[0]));
            let other_ends =
                own.iter().map(|&(producer, user)| if moving == user { producer } else { user });
            let nearest = other_ends.map(|node| mirror(self.group_of(node))).max().map(mirror);
            if let Some(target) = nearest.filter(|&target| {
                [moving, target].iter().all(|&n| self.nodes[n as usize].is(Island))
            }) {
                self.join(moving, target);
                changed = true;
            }
        }
        self.edges = edges;
        changed
    }

    fn join(&mut self, moving: u32, target: u32) {
        let (earlier, later) =
            (self.ends[moving.min(target) as usize], self.ends[moving.max(target) as usize]);
        self.next_member[earlier.1 as usize] = Some(later.0);
        self.ends[target as usize] = (earlier.0, later.1);
        self.joined[moving as usize] = target;
    }

    /// Each group of several islands: where it goes, and its members in order.
    fn merged(&self) -> impl Iterator<Item = (Op, Vec<Op>)> {
        let places = (0..self.nodes.len())
            .filter(|&n| self.joined[n] as usize == n && self.ends[n].0 != self.ends[n].1);
        places.map(|place| {
            let members = std::iter::successors(Some(self.ends[place].0), |&member| {
                self.next_member[member as usize]
            });
            (self.nodes[place], members.map(|member| self.nodes[member as usize]).collect())
        })
    }
}

fn merge(ed: &mut Editor, place: Op, members: &[Op]) {
    let is_member: HashSet<Op> = members.iter().copied().collect();
    let mut seen = HashSet::default();
    let controls = members.iter().flat_map(|island| island.operands());
    let is_external = |control: &Value| control.def().is_none_or(|def| !is_member.contains(&def));
    let controls: Vec<Value> =
        controls.filter(|control| is_external(control) && seen.insert(*control)).collect();

    // Inside the group, an island's result is the value that it yields.
    let mut outputs = Vec::new();
    for &island in members {
        for (result, inner) in data_results(island).zip(terminator(island).operands()) {
            let is_inside = |user: Op| user.ancestors().skip(1).any(|op| is_member.contains(&op));
            ed.replace_uses_if(result, inner, |operand| is_inside(operand.user()));
            outputs.extend((!result.is_unused()).then_some((result, inner)));
        }
    }

    let merged = executor::new_island(
        ed.before(place),
        place.loc(),
        controls,
        outputs.iter().map(|(result, _)| result.ty()),
    );
    for island in members {
        island.body().body_ops().for_each(|op| ed.move_op(op, Point::End(merged.body())));
    }
    Yield
        .at(place.loc())
        .operands(outputs.iter().map(|&(_, inner)| inner))
        .create(ed.at_end(merged.body()));
    outputs.iter().zip(merged.results()).for_each(|(&(old, _), new)| ed.replace_all_uses(old, new));
    for &island in members.iter().rev() {
        ed.replace_all_uses(control_result(island), control_result(merged));
        ed.erase(island);
    }
}
