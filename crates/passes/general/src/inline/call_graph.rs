//! Who calls whom, and how often each function is referred to.

use tfmill_dialect_standard::Function;
use tfmill_ir::{Dict, HashMap, HashSet, Op};

pub(super) struct CallGraph {
    functions: Vec<Function>,
    /// As they were at the start.
    callees: HashMap<Function, Vec<Function>>,
    edges: HashSet<(Function, Function)>,
    contents: HashMap<Function, Contents>,
    use_counts: HashMap<Function, usize>,
    /// Dictionaries seen to hold no symbol.
    plain: HashSet<Dict>,
}

#[derive(Default, Clone)]
struct Contents {
    calls: Vec<Op>,
    /// How often it refers to each function, in any way.
    references: HashMap<Function, usize>,
}

impl CallGraph {
    pub fn new(root: Op) -> Self {
        let mut graph = Self {
            functions: Vec::new(),
            callees: HashMap::default(),
            edges: HashSet::default(),
            contents: HashMap::default(),
            use_counts: HashMap::default(),
            plain: HashSet::default(),
        };
        let mut walk = root.walk();
        while let Some(op) = walk.next() {
            match Function::new(op) {
                Some(function) => {
                    walk.skip_regions();
                    graph.add(function);
                }
                None => for_each_reference(op, |target| {
                    *graph.use_counts.entry(target).or_default() += 1
                }),
            }
        }
        graph
    }

    fn add(&mut self, function: Function) {
        self.functions.push(function);
        self.rescan(function);
        let callees =
            self.calls_in(function).into_iter().filter_map(|call| Function::new(call.callee()?));
        let callees = callees.filter(|&callee| self.edges.insert((function, callee))).collect();
        self.callees.insert(function, callees);
    }

    /// Brings the counts up to date with what `function` now holds.
    pub fn rescan(&mut self, function: Function) {
        let mut contents = Contents::default();
        for op in function.walk() {
            let attrs = op.attrs();
            if attrs == Dict::empty() || self.plain.contains(&attrs) {
                continue;
            }
            let mut has_symbols = false;
            op.for_each_symbol_ref(&mut |_| has_symbols = true);
            if !has_symbols {
                self.plain.insert(attrs);
            }
            for_each_reference(op, |target| *contents.references.entry(target).or_default() += 1);
            contents.calls.extend(op.info().callee_attr.map(|_| op));
        }
        contents
            .references
            .iter()
            .for_each(|(&target, count)| *self.use_counts.entry(target).or_default() += count);
        let old = self.contents.insert(function, contents).unwrap_or_default();
        old.references
            .iter()
            .for_each(|(&target, count)| *self.use_counts.entry(target).or_default() -= count);
    }

    /// One call of `callee` is gone from `caller`, which now holds its body, or a copy of it.
    pub fn note_inlined(&mut self, caller: Function, callee: Function, was_moved: bool) {
        let source = &mut self.contents.entry(callee).or_default().references;
        let inherited = if was_moved { std::mem::take(source) } else { source.clone() };
        let references = &mut self.contents.entry(caller).or_default().references;
        for (target, count) in inherited {
            *references.entry(target).or_default() += count;
            *self.use_counts.entry(target).or_default() += if was_moved { 0 } else { count };
        }
        *references.entry(callee).or_default() -= 1;
        *self.use_counts.entry(callee).or_default() -= 1;
    }

    pub fn functions(&self) -> impl Iterator<Item = Function> {
        self.functions.iter().copied()
    }

    pub fn calls_in(&self, function: Function) -> Vec<Op> {
        self.contents.get(&function).map(|contents| contents.calls.clone()).unwrap_or_default()
    }

    pub fn calls(&self, caller: Function, callee: Function) -> bool {
        self.edges.contains(&(caller, callee))
    }

    /// Whether `function` is private and has exactly `uses` references.
    pub fn is_discardable_with(&self, function: Function, uses: usize) -> bool {
        !function.is_public()
            && function.entry().is_some()
            && self.use_counts.get(&function).copied().unwrap_or(0) == uses
    }

    /// The groups of mutually recursive functions, arranged so that each calls only earlier levels.
    pub fn levels(&self) -> Vec<Vec<Vec<Function>>> {
        let mut levels: Vec<Vec<Vec<Function>>> = Vec::new();
        let mut level_of: HashMap<Function, usize> = HashMap::default();
        for group in self.strongly_connected() {
            let callees = group.iter().flat_map(|function| &self.callees[function]);
            let level = callees
                .filter_map(|callee| level_of.get(callee))
                .max()
                .map_or(0, |deepest| deepest + 1);
            level_of.extend(group.iter().map(|&function| (function, level)));
            levels.resize_with(levels.len().max(level + 1), Vec::new);
            levels[level].push(group);
        }
        levels
    }

    /// Tarjan's algorithm, with its own stack. Callees come first.
    fn strongly_connected(&self) -> Vec<Vec<Function>> {
        const DONE: usize = usize::MAX;
        let (mut groups, mut open) = (Vec::new(), Vec::new());
        let mut number: HashMap<Function, usize> = HashMap::default();
        // Each frame is a function, how many of its callees were seen, and the lowest number reached.
        let mut frames: Vec<(Function, usize, usize)> = Vec::new();
        let mut roots = self.functions();
        loop {
            let next = match frames.last_mut() {
                None => match roots.next() {
                    Some(root) => Some(root),
                    None => return groups,
                },
                Some((function, seen, _)) => {
                    self.callees[function].get(*seen).copied().inspect(|_| *seen += 1)
                }
            };
            let reached = match next.map(|function| (function, number.get(&function).copied())) {
                Some((_, Some(known))) => known,
                Some((function, None)) => {
                    number.insert(function, open.len());
                    frames.push((function, 0, open.len()));
                    open.push(function);
                    continue;
                }
                None => {
                    let Some((function, _, lowest)) = frames.pop() else { continue };
                    if lowest == number[&function] {
                        let group: Vec<Function> = open.drain(lowest..).rev().collect();
                        number.extend(group.iter().map(|&member| (member, DONE)));
                        groups.push(group);
                        continue;
                    }
                    lowest
                }
            };
            if let Some((_, _, lowest)) = frames.last_mut() {
                *lowest = reached.min(*lowest);
            }
        }
    }
}

fn for_each_reference(op: Op, mut visit: impl FnMut(Function)) {
    op.for_each_symbol_ref(&mut |reference| {
        op.resolve(reference).and_then(Function::new).into_iter().for_each(&mut visit)
    });
}
