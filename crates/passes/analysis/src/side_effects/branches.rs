//! Ops that came from different replicas, or different regions of a `parallel_execute`, are not
//! ordered against each other. `_parallel_execution_ids = "r0:1,p2:0"` says that an op is in
//! branch 1 of the group `r0`, and in branch 0 of the group `p2`.

use tfmill_dialect_tensorflow::executor;
use tfmill_ir::{Op, sym};

use super::history::History;

/// The groups that `op` is in, each with its branch. `None` if the attribute is malformed.
pub fn parallel_ids(op: Op) -> Option<Vec<(&'static str, &'static str)>> {
    let op = executor::wrapped_op(op).unwrap_or(op);
    let Some(text) = op.str_attr(sym!("_parallel_execution_ids")) else { return Some(Vec::new()) };
    let parse = |id: &'static str| {
        let (group, branch) = id.split_once(':')?;
        let is_branch = !branch.is_empty() && !branch.contains(':');
        (group.starts_with(['p', 'r']) && is_branch).then_some((group, branch))
    };
    text.split(',').filter(|id| !id.is_empty()).map(parse).collect()
}

struct Group {
    name: &'static str,
    branch: &'static str,
    fork: usize,
    before: History,
    finished: Vec<History>,
}

#[derive(Default)]
pub struct Branches {
    current: History,
    /// Outermost first.
    open: Vec<Group>,
}

impl Branches {
    /// Moves on to the branch that `op` is in, and gives its history.
    pub fn enter(&mut self, op: Op, position: usize) -> &mut History {
        let ids = parallel_ids(op).unwrap_or_default();
        let branch_in = |name| ids.iter().find(|&&(group, _)| group == name).map(|id| id.1);
        let kept = self.open.iter().take_while(|g| branch_in(g.name) == Some(g.branch)).count();
        while self.open.len() > kept
            && let Some(mut group) = self.open.pop()
        {
            group.finished.push(std::mem::take(&mut self.current));
            match branch_in(group.name).filter(|_| self.open.len() == kept) {
                Some(branch) => {
                    self.current = group.before.clone();
                    self.open.push(Group { branch, ..group });
                    break;
                }
                None => self.current = History::joined(&group.finished, group.fork, position),
            }
        }
        for &(name, branch) in &ids {
            if self.open.iter().all(|group| group.name != name) {
                let before = self.current.clone();
                self.open.push(Group {
                    name,
                    branch,
                    fork: position,
                    before,
                    finished: Vec::new(),
                });
            }
        }
        &mut self.current
    }
}
