//! The loop and branch that each node of a graph runs in.

use tfmill_dialect_tensorflow::executor::{
    self, ControlTrigger, Enter, Exit, LoopCond, Merge, NextIterationSink, NextIterationSource,
    Switch, SwitchN,
};
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Diagnostic, HashMap, HashSet, Op, Result, Value, sym};

/// Emitting recurses over scopes.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scope(usize);

/// How a scope lies in its parent.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Step {
    Root,
    /// A loop. Its own nodes are the header and the condition.
    Frame(&'static str),
    /// What runs while a loop's condition holds.
    Body,
    /// What follows output `index` of the switches on `choice`, which have `count` outputs.
    Branch {
        choice: Value,
        index: usize,
        count: usize,
    },
}

#[derive(Clone, Copy)]
pub struct Place {
    /// The scope that the node is written in, or whose op it is a part of.
    pub member: Scope,
    /// The scope that its results are visible in.
    pub home: Scope,
    /// The scope in which its results are not dead. That is deeper than `home` for a node that
    /// computes nothing, and can therefore stay outside a branch.
    live: Scope,
}

pub struct Placement {
    /// Each with its parent and depth.
    scopes: Vec<(Step, Scope, usize)>,
    children: HashMap<(Scope, Step), Scope>,
    places: HashMap<Op, Place>,
    /// Where the outputs of switches are not dead.
    switched: HashMap<Value, Scope>,
    /// The nodes that the condition of each frame needs.
    conditions: HashSet<(&'static str, Op)>,
}

pub fn unsupported(node: Op, problem: &str) -> Diagnostic {
    node.bare_error(format_args!(
        "this TensorFlow 1 control flow has no functional form: {problem}"
    ))
}

/// The `Enter` and the `NextIteration.Source` of a `Merge` that carries a loop's variable.
pub fn loop_inputs(merge: Op) -> Option<(Op, Op)> {
    let inputs = executor::data_operands(merge);
    (merge.is(Merge) && inputs.len() == 2).then_some(())?;
    let find = |kind| inputs.clone().find_map(|value| value.def_of(kind));
    find(Enter).zip(find(NextIterationSource))
}

pub fn is_loop_switch(node: Op) -> bool {
    node.is(Switch) && node.operand(1).def_of(LoopCond).is_some()
}

/// The nodes whose results `node` uses.
pub fn producers(node: Op) -> impl Iterator<Item = Op> {
    inputs(node).filter_map(Value::def)
}

fn inputs(node: Op) -> impl Iterator<Item = Value> {
    let is_of_graph =
        move |value: &Value| value.def().is_some_and(|def| def.block() == node.block());
    node.walk().flat_map(Op::operands).filter(is_of_graph)
}

/// `roots` and all that they need, through inner loops but not past the nodes that `is_edge`.
pub fn needed_by(roots: impl IntoIterator<Item = Op>, is_edge: impl Fn(Op) -> bool) -> HashSet<Op> {
    let (mut pending, mut needed) = (Vec::from_iter(roots), HashSet::default());
    while let Some(node) = pending.pop() {
        if needed.insert(node) && !is_edge(node) {
            pending.extend(producers(node));
            pending.extend(node.is(NextIterationSource).then(|| executor::sink_of(node)).flatten());
        }
    }
    needed
}

/// The frame that an `Enter`, or the `Merge` after it, starts.
pub fn started_frame(node: Op) -> Option<&'static str> {
    let enter = loop_inputs(node).map_or(node, |(enter, _)| enter);
    enter.is(Enter).then(|| enter.str_attr(sym!("frame_name"))).flatten()
}

impl Placement {
    pub const ROOT: Scope = Scope(0);

    pub fn of(graph: Op) -> Result<Self> {
        let scopes = vec![(Step::Root, Self::ROOT, 0)];
        let (children, places, switched, conditions) = Default::default();
        let mut placement = Self { scopes, children, places, switched, conditions };
        for condition in graph.body().body_ops().filter(|node| node.is(LoopCond)) {
            let mut switches = condition.result(0).users().filter(|&user| is_loop_switch(user));
            let frame = switches.find_map(|switch| started_frame(switch.operand(0).def()?));
            let frame = frame.ok_or_else(|| unsupported(condition, "a loop has no variable"))?;
            let needed = needed_by([condition], |node| started_frame(node) == Some(frame));
            placement.conditions.extend(needed.into_iter().map(|node| (frame, node)));
        }
        for node in graph.body().body_ops().filter(|node| !node.is(NextIterationSource)) {
            let place = placement.find_place(node)?;
            placement.places.insert(node, place);
        }
        let fetch = executor::terminator(graph);
        for value in inputs(fetch) {
            if placement.live(value) != Some(Self::ROOT) {
                return Err(unsupported(
                    value.def().unwrap_or(fetch),
                    "a result comes from inside a branch or loop",
                ));
            }
        }
        match graph.body().body_ops().find(|node| !placement.places.contains_key(node)) {
            Some(source) => Err(unsupported(source, "a NextIteration feeds no loop variable")),
            None => Ok(placement),
        }
    }

    pub fn place(&self, node: Op) -> Place {
        self.places[&node]
    }

    pub fn step(&self, scope: Scope) -> Step {
        self.scopes[scope.0].0
    }

    fn parent(&self, scope: Scope) -> Scope {
        self.scopes[scope.0].1
    }

    /// The child of `outer` that `inner` is or lies in.
    pub fn child_toward(&self, outer: Scope, inner: Scope) -> Option<Scope> {
        self.path(inner).find(|&scope| self.parent(scope) == outer)
    }

    /// A scope and those around it, without the root.
    fn path(&self, scope: Scope) -> impl Iterator<Item = Scope> {
        let outward = std::iter::successors(Some(scope), |&scope| Some(self.parent(scope)));
        outward.take_while(|&scope| scope != Self::ROOT)
    }

    pub fn live(&self, value: Value) -> Option<Scope> {
        let Some(place) = value.def().and_then(|node| self.places.get(&node)) else {
            return value.def_of(NextIterationSource).is_none().then_some(Self::ROOT);
        };
        Some(self.switched.get(&value).copied().unwrap_or(place.live))
    }

    fn child(&mut self, node: Op, parent: Scope, step: Step) -> Result<Scope> {
        let depth = self.scopes[parent.0].2 + 1;
        if depth > MAX_DEPTH {
            return Err(unsupported(node, "branches and loops nest too deeply"));
        }
        Ok(*self.children.entry((parent, step)).or_insert_with(|| {
            self.scopes.push((step, parent, depth));
            Scope(self.scopes.len() - 1)
        }))
    }

    fn find_place(&mut self, node: Op) -> Result<Place> {
        let at = |scope| Place { member: scope, home: scope, live: scope };
        if let Some((enter, source)) = loop_inputs(node) {
            let place = self.place(enter);
            self.places.insert(source, place);
            return Ok(place);
        }
        if node.is(Merge) && executor::data_operands(node).len() > 1 {
            return self.place_merge(node);
        }
        if node.is(Exit) {
            let switch = node
                .operand(0)
                .def()
                .filter(|&def| is_loop_switch(def) && node.operand(0).index() == 0);
            let switch = switch
                .ok_or_else(|| unsupported(node, "an Exit does not follow its loop's Switch"))?;
            let frame = self.parent(self.place(switch).member);
            return Ok(Place { member: frame, ..at(self.parent(frame)) });
        }

        let (mut live, mut home) = (Self::ROOT, Self::ROOT);
        for value in inputs(node).filter(|value| value.ty() != executor::token_type()) {
            let misplaced =
                || unsupported(node, "a node uses a value that only a Merge or an Exit may use");
            let producer = value.def().expect("inputs come from nodes");
            if producer.is(NextIterationSource) || is_loop_switch(producer) && value.index() == 0 {
                return Err(misplaced());
            }
            live = self.deeper(node, live, self.live(value).ok_or_else(misplaced)?)?;
            home = self.deeper(node, home, self.place(producer).home)?;
        }
        // What the condition does not need belongs to the body, even if it is the same every time.
        for scope in [&mut live, &mut home] {
            if matches!(self.step(*scope), Step::Frame(frame) if !self.conditions.contains(&(frame, node)))
            {
                *scope = self.child(node, *scope, Step::Body)?;
            }
        }
        match node.kind() {
            Enter => Ok(at(self.child(
                node,
                live,
                Step::Frame(started_frame(node).unwrap_or_default()),
            )?)),
            Switch if is_loop_switch(node) && self.step(live) != Step::Body => {
                Err(unsupported(node, "a loop's Switch is not in its header"))
            }
            NextIterationSink if self.step(live) != Step::Body => {
                Err(unsupported(node, "a NextIteration is not in its loop's body"))
            }
            ControlTrigger if live != Self::ROOT => {
                Err(unsupported(node, "a ControlTrigger waits for a branch or loop"))
            }
            Switch | SwitchN if !is_loop_switch(node) => {
                let (choice, outputs) =
                    (before_identities(node.operand(1)), executor::data_results(node));
                for (index, output) in outputs.clone().enumerate() {
                    let branch = self.child(
                        node,
                        live,
                        Step::Branch { choice, index, count: outputs.len() },
                    )?;
                    self.switched.insert(output, branch);
                }
                Ok(Place { live, ..at(home) })
            }
            _ if computes_nothing(node) => Ok(Place { live, ..at(home) }),
            _ => Ok(at(live)),
        }
    }

    /// A `Merge` that ends a conditional needs one input from each branch.
    fn place_merge(&self, merge: Op) -> Result<Place> {
        let inputs = executor::data_operands(merge);
        let member = self.live(merge.operand(0)).unwrap_or(Self::ROOT);
        let outside = self.parent(member);
        let mut covered = HashSet::default();
        if let Step::Branch { choice, count, .. } = self.step(member) {
            let branch = |index| {
                self.children.get(&(outside, Step::Branch { choice, index, count })).copied()
            };
            covered.extend(inputs.clone().map(|value| self.live(value)));
            if inputs.len() == count && (0..count).all(|index| covered.contains(&branch(index))) {
                return Ok(Place { member, home: outside, live: outside });
            }
        }
        Err(unsupported(merge, "a Merge does not have one input from each branch of one Switch"))
    }

    /// Of two scopes, the one that lies in the other.
    fn deeper(&self, node: Op, a: Scope, b: Scope) -> Result<Scope> {
        let contains =
            |outer, inner| outer == Self::ROOT || self.path(inner).any(|scope| scope == outer);
        match (contains(a, b), contains(b, a)) {
            (true, _) => Ok(b),
            (_, true) => Ok(a),
            _ => {
                let mut both = [self.describe(a), self.describe(b)];
                both.sort();
                Err(node.bare_error(format_args!(
                    "Graph contains node with inputs predicated on incompatible predicates: {{{}}} and {{{}}}\n\tfor node {{{{node {}}}}}",
                    both[1], both[0], node_name(node)
                )))
            }
        }
    }

    fn describe(&self, scope: Scope) -> String {
        let describe = |scope| match self.step(scope) {
            Step::Branch { choice, index, count } => {
                let branch =
                    if count == 2 { ["else", "then"][index].into() } else { index.to_string() };
                Some(format!(
                    "s({}:{},{branch})",
                    choice.def().map_or("argument", node_name),
                    choice.index()
                ))
            }
            Step::Frame(name) => Some(format!("frame({name})")),
            Step::Root | Step::Body => None,
        };
        self.path(scope).filter_map(describe).collect::<Vec<_>>().join(", ")
    }
}

fn node_name(node: Op) -> &'static str {
    let op = executor::wrapped_op(node).unwrap_or(node);
    op.loc().layer_name().map_or(op.name(), |name| name.as_str())
}

/// Optimizers share such nodes between conditionals, which must not tie those together.
fn computes_nothing(node: Op) -> bool {
    executor::wrapped_op(node)
        .is_some_and(|op| matches!(op.kind(), tf::Identity | tf::Const | tf::NoOp))
}

fn before_identities(mut value: Value) -> Value {
    while let Some(identity) =
        value.def().and_then(executor::wrapped_op).filter(|op| op.is(tf::Identity))
    {
        // Reading a reference twice may give two answers.
        if types::is_ref(identity.operand(0).ty()) {
            break;
        }
        value = identity.operand(0);
    }
    value
}
