//! Merges the ends of edges in a graph without cycles, unless that would make one.
//!
//! Groups have ranks that rise along every edge, so a second path between two groups lies within
//! their ranks. It is searched for from both ends in turn, and the search that finishes first also
//! tells which groups need new ranks. A merge thus costs as much as its smaller side.

use super::nodes::Nodes;

const FORWARD: usize = 0;
const BACKWARD: usize = 1;

/// The room between ranks when they are handed out.
const GAP: i64 = 1 << 32;

/// The steps that a search may always take. Longer ones draw on a shared allowance, which keeps
/// the total linear; when that is spent, they give up and the merge is refused.
const FREE_STEPS: usize = 64;
const ALLOWANCE_PER_NODE: usize = 30;

pub struct Groups {
    parents: Vec<usize>,
    ranks: Vec<i64>,
    /// For each direction and group, nodes of its neighbours. Stale entries go when they are met.
    neighbours: [Vec<Vec<usize>>; 2],
    /// For each direction and group, the last search that reached it.
    visits: [Vec<usize>; 2],
    searches: usize,
    allowance: usize,
}

struct Search {
    direction: usize,
    start: usize,
    goal: usize,
    /// Groups, each with the number of its neighbours that were looked at.
    stack: Vec<(usize, usize)>,
    /// The groups between the ends that were reached, and the nearest height beyond them.
    reached: Vec<usize>,
    limit: i64,
}

enum Step {
    Going,
    FoundPath,
    Finished,
}

impl Groups {
    pub fn new(nodes: &Nodes) -> Self {
        let count = nodes.ops.len();
        let mut neighbours = [vec![Vec::new(); count], vec![Vec::new(); count]];
        for (source, user) in nodes.edges() {
            neighbours[FORWARD][source].push(user);
            neighbours[BACKWARD][user].push(source);
        }
        Self {
            parents: (0..count).collect(),
            ranks: (0..count as i64).map(|node| node * GAP).collect(),
            neighbours,
            visits: [vec![0; count], vec![0; count]],
            searches: 0,
            allowance: (count + 100_000) * ALLOWANCE_PER_NODE,
        }
    }

    /// The node that stands for the group of `node`.
    pub fn find(&mut self, mut node: usize) -> usize {
        while self.parents[node] != node {
            self.parents[node] = self.parents[self.parents[node]];
            node = self.parents[node];
        }
        node
    }

    /// Merges two groups, of which the first has an edge to the second, and gives the new one.
    pub fn merge(&mut self, source: usize, user: usize) -> Option<usize> {
        let mut search = self.search(source, user)?;
        if !self.make_way(&mut search) {
            self.spread_ranks();
            return self.merge(source, user);
        }
        let size = |group: usize| self.neighbours.iter().map(|all| all[group].len()).sum::<usize>();
        let (kept, absorbed) =
            if size(source) < size(user) { (user, source) } else { (source, user) };
        self.ranks[kept] = self.ranks[search.goal];
        self.parents[absorbed] = kept;
        for all in &mut self.neighbours {
            let moved = std::mem::take(&mut all[absorbed]);
            all[kept].extend(moved);
        }
        Some(kept)
    }

    /// The search that finished without finding a second path.
    fn search(&mut self, source: usize, user: usize) -> Option<Search> {
        self.searches += 1;
        let begin = |direction, start, goal| Search {
            direction,
            start,
            goal,
            stack: vec![(start, 0)],
            reached: Vec::new(),
            limit: i64::MAX,
        };
        let (mut current, mut other) =
            (begin(BACKWARD, user, source), begin(FORWARD, source, user));
        for steps in 0.. {
            if steps >= FREE_STEPS {
                self.allowance = self.allowance.checked_sub(1)?;
            }
            match self.step(&mut current) {
                Step::Going => std::mem::swap(&mut current, &mut other),
                Step::FoundPath => return None,
                Step::Finished => break,
            }
        }
        Some(current)
    }

    fn step(&mut self, search: &mut Search) -> Step {
        let direction = search.direction;
        let Some((group, position)) = search.stack.pop() else { return Step::Finished };
        let Some(&node) = self.neighbours[direction][group].get(position) else {
            return Step::Going;
        };
        let next = self.find(node);
        if next == group {
            self.neighbours[direction][group].swap_remove(position);
            search.stack.push((group, position));
            // Each stale entry is met once, so it need not count against the search.
            self.allowance += 2;
            return Step::Going;
        }
        search.stack.push((group, position + 1));
        let height = self.height(direction, next);
        if next == search.goal {
            return if group == search.start { Step::Going } else { Step::FoundPath };
        } else if self.visits[1 - direction][next] == self.searches {
            return Step::FoundPath;
        } else if height > self.height(direction, search.goal) {
            search.limit = search.limit.min(height);
        } else if self.visits[direction][next] != self.searches {
            self.visits[direction][next] = self.searches;
            search.reached.push(next);
            search.stack.push((next, 0));
        }
        Step::Going
    }

    /// A rank, signed so that it rises in the direction of the search.
    fn height(&self, direction: usize, group: usize) -> i64 {
        if direction == FORWARD { self.ranks[group] } else { -self.ranks[group] }
    }

    /// Moves the groups that were reached to just beyond the goal. Fails if there is no room.
    fn make_way(&mut self, search: &mut Search) -> bool {
        let (direction, count) = (search.direction, search.reached.len() as i64);
        let base = self.height(direction, search.goal);
        let spacing = (search.limit.saturating_sub(base) / (count + 1)).min(GAP / (count + 1));
        if spacing == 0 {
            return false;
        }
        search.reached.sort_by_key(|&group| self.height(direction, group));
        for (&group, place) in search.reached.iter().zip(1..) {
            let height = base + place * spacing;
            self.ranks[group] = if direction == FORWARD { height } else { -height };
        }
        true
    }

    fn spread_ranks(&mut self) {
        let mut groups: Vec<usize> =
            (0..self.parents.len()).filter(|&n| self.parents[n] == n).collect();
        groups.sort_by_key(|&group| self.ranks[group]);
        groups.into_iter().zip(0..).for_each(|(group, place)| self.ranks[group] = place * GAP);
    }
}
