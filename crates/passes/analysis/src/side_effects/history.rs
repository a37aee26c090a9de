//! The latest accesses to each resource. Ops are known here by their positions in the region.

use tfmill_ir::{HashMap, SmallVec};

use super::accesses::{Accesses, Resource};

pub type Positions = SmallVec<[usize; 2]>;

/// There are several last writes only after parallel branches.
#[derive(Clone, Default)]
struct Latest {
    writes: Positions,
    /// Those of `writes` that no read has followed.
    unread_writes: Positions,
    reads: Positions,
    /// One more than the position of the last write, and of the last access; zero for never.
    written_at: usize,
    accessed_at: usize,
}

impl Latest {
    fn conflicts(&self, is_write: bool) -> impl Iterator<Item = usize> {
        let (first, second): (&[usize], &[usize]) =
            if is_write { (&self.unread_writes, &self.reads) } else { (&self.writes, &[]) };
        first.iter().chain(second).copied()
    }

    fn record(&mut self, position: usize, is_write: bool, clock: usize) {
        self.accessed_at = clock;
        self.unread_writes.clear();
        if is_write {
            self.written_at = clock;
            self.reads.clear();
            self.unread_writes.push(position);
            self.writes = self.unread_writes.clone();
        } else {
            self.reads.push(position);
        }
    }
}

#[derive(Clone, Default)]
pub struct History {
    known: HashMap<Resource, Latest>,
    channels: HashMap<Resource, Latest>,
    unknown: Latest,
}

impl History {
    /// Notes the accesses of an op, and gives the ops that it must follow.
    pub fn record(&mut self, position: usize, accesses: &Accesses) -> Positions {
        let mut earlier = Positions::new();
        for (resource, is_write) in accesses.iter() {
            self.add_conflicts(&mut earlier, resource, is_write);
        }
        let clock = position + 1;
        for (resource, is_write) in accesses.iter() {
            let latest = match resource {
                Resource::Unknown if is_write => {
                    // A fresh table, since clearing takes as long as the table was ever large.
                    self.known = HashMap::default();
                    &mut self.unknown
                }
                Resource::Unknown => &mut self.unknown,
                Resource::Channel(_) => self.channels.entry(resource).or_default(),
                _ if self.unknown.written_at == clock => continue,
                _ => self.known.entry(resource).or_default(),
            };
            latest.record(position, is_write, clock);
        }
        sorted(earlier)
    }

    /// The ops that nothing follows yet.
    pub fn unfinished(&self, with_channels: bool) -> Positions {
        let mut earlier = Positions::new();
        self.add_conflicts(&mut earlier, Resource::Unknown, true);
        if with_channels {
            earlier.extend(self.channels.values().flat_map(|latest| latest.conflicts(true)));
        }
        sorted(earlier)
    }

    fn add_conflicts(&self, earlier: &mut Positions, resource: Resource, is_write: bool) {
        let mut is_after_unknown = false;
        let mut follow = |latest: &Latest| {
            earlier.extend(latest.conflicts(is_write));
            is_after_unknown |= self.follows_unknown(latest, is_write);
        };
        match resource {
            Resource::Channel(_) => {
                return self.channels.get(&resource).into_iter().for_each(follow);
            }
            Resource::Unknown => self.known.values().for_each(follow),
            _ => self.known.get(&resource).into_iter().for_each(&mut follow),
        }
        if !is_after_unknown {
            earlier.extend(self.unknown.conflicts(is_write));
        }
    }

    /// Whether following `latest` already puts an access after those to unknown resources.
    fn follows_unknown(&self, latest: &Latest, is_write: bool) -> bool {
        match (is_write, self.unknown.reads.is_empty()) {
            (true, true) => latest.accessed_at > self.unknown.written_at,
            (true, false) => latest.written_at > self.unknown.accessed_at,
            (false, _) => latest.written_at > self.unknown.written_at,
        }
    }

    /// The history after parallel `branches`, which started at `fork` and ended before `end`.
    pub fn joined(branches: &[Self], fork: usize, end: usize) -> Self {
        let join_table = |table: fn(&Self) -> &HashMap<Resource, Latest>| {
            let mut all: HashMap<Resource, Vec<&Latest>> = HashMap::default();
            for (&resource, latest) in branches.iter().flat_map(table) {
                all.entry(resource).or_default().push(latest);
            }
            let joined =
                |(resource, each): (_, Vec<_>)| (resource, join(&each, branches.len(), fork));
            all.into_iter().map(joined).collect()
        };
        let each: Vec<&Latest> = branches.iter().map(|branch| &branch.unknown).collect();
        let mut unknown = join(&each, branches.len(), fork);
        // No access in one branch follows an unknown access in another.
        for clock in [&mut unknown.written_at, &mut unknown.accessed_at] {
            if *clock > fork && branches.len() > 1 {
                *clock = end;
            }
        }
        let (known, channels) = (join_table(|h| &h.known), join_table(|h| &h.channels));
        Self { known, channels, unknown }
    }
}

/// Keeps what any of `count` branches added, and what none of them superseded.
fn join(each: &[&Latest], count: usize, fork: usize) -> Latest {
    let list = |field: fn(&Latest) -> &Positions| {
        let mut all: Vec<usize> = each.iter().flat_map(|&latest| field(latest)).copied().collect();
        all.sort_unstable();
        let runs = all.chunk_by(|a, b| a == b);
        runs.filter(|run| run[0] >= fork || run.len() == count).map(|run| run[0]).collect()
    };
    Latest {
        writes: list(|latest| &latest.writes),
        unread_writes: list(|latest| &latest.unread_writes),
        reads: list(|latest| &latest.reads),
        written_at: each.iter().map(|latest| latest.written_at).max().unwrap_or_default(),
        accessed_at: each.iter().map(|latest| latest.accessed_at).max().unwrap_or_default(),
    }
}

fn sorted(mut positions: Positions) -> Positions {
    positions.sort_unstable();
    positions.dedup();
    positions
}
