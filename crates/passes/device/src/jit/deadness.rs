//! When each node of a TF1 graph runs. A `Switch` makes one of its outputs dead, and a node with a
//! dead input is skipped. A cluster is skipped as a whole, so its nodes must be dead together.
//!
//! A condition is a set of atoms that must all hold. Nodes with equal conditions run in the same
//! frame and are dead together. What is not understood gets an atom of its own, which is safe.

use tfmill_dialect_tensorflow::device::regions::used_values;
use tfmill_dialect_tensorflow::{executor, tf};
use tfmill_ir::{Attr, HashMap, HashSet, Op, SmallVec, Value, sym};

use super::nodes::payload;

/// The number of a set of atoms. The default is the empty set: always alive.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Condition(usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Atom {
    /// The selector picks this one of so many branches.
    Branch {
        selector: Value,
        index: usize,
        count: usize,
    },
    /// Any iteration of a frame.
    Frame(Option<Attr>),
    FirstIteration(Option<Attr>),
    /// The iterations that the loop, entered under the condition, reaches.
    Reached(Option<Attr>, Condition),
    /// The end of a loop whose last iteration met the condition.
    Exited(Condition),
    /// Stands for a set that grew too large.
    All(Condition),
    Alive(Op),
}

/// Keeps the work for each node constant.
const MAX_ATOMS: usize = 32;

type Atoms = SmallVec<[usize; 4]>;

#[derive(Default)]
struct Conditions {
    atoms: Vec<Atom>,
    atom_numbers: HashMap<Atom, usize>,
    sets: Vec<Atoms>,
    set_numbers: HashMap<Atoms, Condition>,
    of_values: HashMap<Value, Condition>,
}

/// The condition under which each of `nodes` runs.
pub fn conditions(nodes: &[Op]) -> Vec<Condition> {
    if nodes.iter().all(|node| node.is(executor::Island) || node.dialect_name() != "tf_executor") {
        return vec![Condition::default(); nodes.len()];
    }
    // First assume that all the variables of a loop are alive in the same iterations. That holds
    // if their back edges then are; otherwise each variable is taken by itself.
    let mut uneven = HashSet::default();
    loop {
        let mut all = Conditions::default();
        all.intern(Atoms::new());
        let found: Vec<Condition> = nodes.iter().map(|&node| all.visit(node, &uneven)).collect();
        let known = uneven.len();
        uneven.extend(all.uneven_frames(nodes));
        if uneven.len() == known {
            return found;
        }
    }
}

impl Conditions {
    fn visit(&mut self, node: Op, uneven: &HashSet<Option<Attr>>) -> Condition {
        let runs = match node.kind() {
            executor::Merge => self.merge(node, uneven),
            executor::ControlTrigger => self.only(Atom::Alive(node)),
            _ => self.all_of(used_values(node)),
        };
        let frame = node.attr(sym!("frame_name"));
        let gives = match node.kind() {
            executor::Enter if node.flag(sym!("is_constant")) => self.and(runs, Atom::Frame(frame)),
            executor::Enter => self.and(runs, Atom::FirstIteration(frame)),
            executor::Exit => self.only(Atom::Exited(runs)),
            // A receive is dead if what was sent is.
            _ if matches!(payload(node).name(), "tf.Recv" | "tf._Recv" | "tf._HostRecv") => {
                self.and(runs, Atom::Alive(node))
            }
            _ => runs,
        };
        self.of_values.extend(node.results().map(|result| (result, gives)));
        if matches!(node.kind(), executor::Switch | executor::SwitchN) {
            let (selector, branches) = (origin(node.operand(1)), executor::data_results(node));
            let count = branches.len();
            for (index, branch) in branches.enumerate() {
                let condition = self.and(runs, Atom::Branch { selector, index, count });
                self.of_values.insert(branch, condition);
            }
        }
        runs
    }

    fn merge(&mut self, merge: Op, uneven: &HashSet<Option<Attr>>) -> Condition {
        let alive = match loop_ends(merge) {
            Some((enter, _)) if !uneven.contains(&enter.attr(sym!("frame_name"))) => {
                let frame = enter.attr(sym!("frame_name"));
                let entered = self.all_of(enter.operands());
                let inside = self.and(entered, Atom::Frame(frame));
                Some(self.and(inside, Atom::Reached(frame, entered)))
            }
            _ if merge
                .operands()
                .any(|input| input.def_of(executor::NextIterationSource).is_some()) =>
            {
                None
            }
            _ => {
                self.any_of(&executor::data_operands(merge).map(|v| self.of(v)).collect::<Vec<_>>())
            }
        };
        let controls = self.all_of(executor::control_operands(merge));
        match alive {
            Some(alive) if self.union(alive, controls) == alive => alive,
            _ => self.only(Atom::Alive(merge)),
        }
    }

    /// Known if the conditions are equal, or differ only in covering the branches of one selector.
    fn any_of(&mut self, conditions: &[Condition]) -> Option<Condition> {
        let first = *conditions.first()?;
        if conditions.iter().all(|&condition| condition == first) {
            return Some(first);
        }
        let sets: Vec<&Atoms> =
            conditions.iter().map(|condition| &self.sets[condition.0]).collect();
        let is_common = |atom: &usize| sets.iter().all(|set| set.contains(atom));
        let common: Atoms = sets[0].iter().copied().filter(is_common).collect();
        let (mut choice, mut covered) = (None, HashSet::default());
        for set in sets {
            let own = set.iter().find(|atom| !common.contains(atom))?;
            let Atom::Branch { selector, index, count } = self.atoms[*own] else { return None };
            if set.len() != common.len() + 1
                || *choice.get_or_insert((selector, count)) != (selector, count)
            {
                return None;
            }
            covered.insert(index);
        }
        (covered.len() == choice?.1).then(|| self.intern(common))
    }

    fn uneven_frames(&self, nodes: &[Op]) -> Vec<Option<Attr>> {
        let (mut back_edges, mut uneven) = (HashMap::default(), Vec::new());
        for &merge in nodes.iter().filter(|node| node.is(executor::Merge)) {
            let Some((enter, sink)) = loop_ends(merge) else { continue };
            let mut inputs: Vec<usize> = (sink.operands().skip(1))
                .flat_map(|input| self.sets[self.of(input).0].iter().copied())
                .collect();
            inputs.sort_unstable();
            inputs.dedup();
            if *back_edges.entry(self.of(merge.result(0))).or_insert_with(|| inputs.clone())
                != inputs
            {
                uneven.push(enter.attr(sym!("frame_name")));
            }
        }
        uneven
    }

    fn of(&self, value: Value) -> Condition {
        self.of_values.get(&value).copied().unwrap_or_default()
    }

    fn all_of(&mut self, values: impl Iterator<Item = Value>) -> Condition {
        values.fold(Condition::default(), |all, value| self.union(all, self.of(value)))
    }

    fn and(&mut self, condition: Condition, atom: Atom) -> Condition {
        let other = self.only(atom);
        self.union(condition, other)
    }

    fn only(&mut self, atom: Atom) -> Condition {
        let number = *self.atom_numbers.entry(atom).or_insert_with(|| {
            self.atoms.push(atom);
            self.atoms.len() - 1
        });
        self.intern([number].into_iter().collect())
    }

    fn union(&mut self, a: Condition, b: Condition) -> Condition {
        if a == b || b == Condition::default() {
            return a;
        }
        let mut atoms: Atoms = self.sets[a.0].iter().chain(&self.sets[b.0]).copied().collect();
        atoms.sort_unstable();
        atoms.dedup();
        let is_large = atoms.len() > MAX_ATOMS;
        let condition = self.intern(atoms);
        if is_large { self.only(Atom::All(condition)) } else { condition }
    }

    fn intern(&mut self, atoms: Atoms) -> Condition {
        *self.set_numbers.entry(atoms).or_insert_with_key(|atoms| {
            self.sets.push(atoms.clone());
            Condition(self.sets.len() - 1)
        })
    }
}

/// For the merge at the head of a loop variable: its `Enter`, and the sink of its back edge.
fn loop_ends(merge: Op) -> Option<(Op, Op)> {
    let inputs = executor::data_operands(merge);
    let enter = inputs.clone().find_map(|input| input.def_of(executor::Enter))?;
    let source = inputs.clone().find_map(|input| input.def_of(executor::NextIterationSource))?;
    (inputs.len() == 2 && !enter.flag(sym!("is_constant")))
        .then_some((enter, executor::sink_of(source)?))
}

/// The value that `value` is a copy of. Long chains are not worth following.
fn origin(value: Value) -> Value {
    let copied = |value: &Value| {
        Some(payload(value.def()?)).filter(|op| op.is(tf::Identity)).map(|op| op.operand(0))
    };
    let is_stable = |value: &Value| !tfmill_dialect_tensorflow::types::is_ref(value.ty());
    std::iter::successors(Some(value), |value| copied(value).filter(is_stable))
        .take(8)
        .last()
        .unwrap_or(value)
}
