//! Random TF1 graphs, with what the generator knows to be true of each node.

use std::fmt::Write;

use fastrand::Rng;

const F: &str = "tensor<f32>";
const R: &str = "tensor<!tf_type.resource<tensor<f32>>>";
const PREDICATES: usize = 3;
const ALWAYS: u8 = 0xff;

/// Each callee, and whether all that it reaches can be compiled.
const CALLEES: [(&str, bool); 5] = [
    ("plain", true),
    ("noinline", true),
    ("opaque", false),
    ("indirect", false),
    ("recursive", false),
];

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Access {
    #[default]
    None,
    Read,
    Write,
}

#[derive(Clone, Default)]
pub struct Node {
    /// Including control edges, and the back edges of loops.
    pub sources: Vec<usize>,
    pub is_compilable: bool,
    pub is_requested: bool,
    pub is_trivial: bool,
    pub device: Option<usize>,
    pub scope: Option<usize>,
    pub access: Access,
    pub when: When,
}

/// When something is alive.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct When {
    /// A bit for each assignment of the predicates.
    pub worlds: u8,
    /// 0 outside loops; otherwise a number for the head or the body of one.
    pub part: usize,
}

impl Default for When {
    fn default() -> Self {
        Self { worlds: ALWAYS, part: 0 }
    }
}

#[derive(Clone)]
struct Value {
    name: String,
    node: Option<usize>,
    when: When,
}

pub struct Graph {
    pub nodes: Vec<Node>,
    body: String,
    rng: Rng,
    /// Without conditions, loops, variables, devices or scopes, only cycles keep ops apart.
    is_plain: bool,
}

impl Graph {
    pub fn random(seed: u64, is_plain: bool) -> Self {
        let mut graph =
            Self { nodes: Vec::new(), body: String::new(), rng: Rng::with_seed(seed), is_plain };
        let mut values = vec![Value { name: "%x".into(), node: None, when: When::default() }];
        for _ in 0..graph.rng.usize(5..60) {
            match graph.rng.usize(..if is_plain { 1 } else { 16 }) {
                1 | 2 => graph.switch(&mut values),
                3 | 4 => graph.merge(&mut values),
                5 => graph.while_loop(&mut values),
                6..=8 => graph.variable_access(&mut values),
                _ => graph.compute(&mut values),
            }
        }
        graph
    }

    pub fn text(&self) -> String {
        let predicates: String = (0..PREDICATES).map(|p| format!(", %p{p}: tensor<i1>")).collect();
        let mut text = format!(
            "func.func @main(%x: {F}, %r0: {R}, %r1: {R}{predicates}) {{\ntf_executor.graph {{\n{}tf_executor.fetch\n}}\nreturn\n}}\n",
            self.body
        );
        let call = |callee| format!("\"tf.PartitionedCall\"(%x) {{f = @{callee}}}");
        for (name, attrs, op) in [
            ("plain", "", "\"tf.Neg\"(%x)".to_owned()),
            ("noinline", "attributes {tf._noinline = true}", "\"tf.Neg\"(%x)".to_owned()),
            ("opaque", "", "\"tf.Opaque\"(%x)".to_owned()),
            ("indirect", "", call("opaque")),
            ("recursive", "", call("recursive")),
        ] {
            let body = format!("%y = {op} : ({F}) -> {F}\nreturn %y : {F}");
            writeln!(text, "func.func private @{name}(%x: {F}) -> {F} {attrs} {{\n{body}\n}}")
                .unwrap();
        }
        text
    }

    /// Recent values are likelier, which makes long paths.
    fn pick(&mut self, values: &[Value]) -> Value {
        let reach = if self.rng.bool() { values.len().min(4) } else { values.len() };
        values[values.len() - 1 - self.rng.usize(..reach)].clone()
    }

    /// Adds a node, whose text has `#` for its number.
    fn add(&mut self, mut node: Node, inputs: &[&Value], text: &str) -> Value {
        let id = self.nodes.len();
        node.sources.extend(inputs.iter().filter_map(|input| input.node));
        node.when.worlds &= inputs.iter().fold(ALWAYS, |worlds, input| worlds & input.when.worlds);
        node.when.part = inputs.iter().map(|input| input.when.part).max().unwrap_or(node.when.part);
        let value = Value { name: format!("%v{id}"), node: Some(id), when: node.when };
        writeln!(self.body, "{}", text.replace('#', &id.to_string())).unwrap();
        self.nodes.push(node);
        value
    }

    fn attributes(&mut self, node: &mut Node) -> String {
        let mut text = "id = #".to_owned();
        if self.is_plain {
            return text;
        }
        node.device = (self.rng.u8(..4) == 0).then(|| self.rng.usize(..2));
        node.scope = (self.rng.u8(..6) == 0).then(|| self.rng.usize(..2));
        node.device.inspect(|device| write!(text, ", device = \"/device:GPU:{device}\"").unwrap());
        node.scope.inspect(|scope| write!(text, ", _XlaScope = \"s{scope}\"").unwrap());
        if self.rng.u8(..12) == 0 {
            node.is_requested = self.rng.bool();
            node.is_compilable &= node.is_requested;
            write!(text, ", _XlaCompile = {}", node.is_requested).unwrap();
        }
        text
    }

    fn compute(&mut self, values: &mut Vec<Value>) {
        let (a, b) = (self.pick(values), self.pick(values));
        let (callee, is_callee_compilable) = CALLEES[self.rng.usize(..CALLEES.len())];
        let (op, extra, inputs, is_compilable) = match self.rng.usize(..10) {
            0 | 1 => ("Opaque", String::new(), vec![&a, &b], false),
            2 => ("PartitionedCall", format!(", f = @{callee}"), vec![&a], is_callee_compilable),
            3 => ("Identity", String::new(), vec![&a], true),
            4 if a.when.part == 0 => ("Const", format!(", value = dense<1.0> : {F}"), vec![], true),
            _ => ("AddV2", String::new(), vec![&a, &b], true),
        };
        let mut node = Node {
            is_compilable,
            is_trivial: matches!(op, "Identity" | "Const"),
            ..Node::default()
        };
        let attrs = self.attributes(&mut node);
        let names: Vec<&str> = inputs.iter().map(|input| input.name.as_str()).collect();
        let (names, types) = (names.join(", "), vec![F; inputs.len()].join(", "));
        let text = format!(
            "%v#, %c# = tf_executor.island wraps \"tf.{op}\"({names}) {{{attrs}{extra}}} : ({types}) -> {F}"
        );
        values.push(self.add(node, &inputs, &text));
    }

    /// It waits for a random earlier island, and so is dead if that one is.
    fn variable_access(&mut self, values: &mut Vec<Value>) {
        let (stored, variable) = (self.pick(values), self.rng.usize(..2));
        let is_earlier =
            |&id: &usize| self.nodes[id].is_compilable && self.nodes[id].when.part == 0;
        let earlier =
            (0..self.nodes.len()).rev().filter(is_earlier).nth(self.rng.clone().usize(..3));
        let control = earlier.map_or(String::new(), |id| format!("(%c{id})"));
        let mut node =
            Node { is_compilable: true, sources: Vec::from_iter(earlier), ..Node::default() };
        node.when = earlier.map_or(node.when, |id| self.nodes[id].when);
        let island = format!("tf_executor.island{control} wraps");
        let attrs = self.attributes(&mut node);
        if self.rng.bool() {
            let text = format!(
                "%v#, %c# = {island} \"tf.ReadVariableOp\"(%r{variable}) {{{attrs}}} : ({R}) -> {F}"
            );
            values.push(self.add(Node { access: Access::Read, ..node }, &[], &text));
        } else {
            let operands = format!("%r{variable}, {}", stored.name);
            let text = format!(
                "%c# = {island} \"tf.AssignVariableOp\"({operands}) {{{attrs}}} : ({R}, {F}) -> ()"
            );
            self.add(Node { access: Access::Write, ..node }, &[&stored], &text);
        }
    }

    fn switch(&mut self, values: &mut Vec<Value>) {
        let (data, predicate) = (self.pick(values), self.rng.usize(..PREDICATES));
        let text = format!("%f#, %v#, %c# = tf_executor.Switch {}, %p{predicate} : {F}", data.name);
        let both = self.add(Node::default(), &[&data], &text);
        let if_true = [0b1010_1010, 0b1100_1100, 0b1111_0000][predicate];
        for (letter, worlds) in [("f", !if_true), ("v", if_true)] {
            let when = When { worlds: both.when.worlds & worlds, part: 0 };
            values.push(Value { name: both.name.replace('v', letter), node: both.node, when });
        }
    }

    fn merge(&mut self, values: &mut Vec<Value>) {
        let (a, b) = (self.pick(values), self.pick(values));
        let text = format!("%v#, %i#, %c# = tf_executor.Merge {}, {} : {F}", a.name, b.name);
        let mut merged = self.add(Node::default(), &[&a, &b], &text);
        merged.when.worlds = a.when.worlds | b.when.worlds;
        values.push(merged);
    }

    /// One variable, with some ops in the head, which runs once more than the body.
    fn while_loop(&mut self, values: &mut Vec<Value>) {
        let (initial, id) = (self.pick(values), self.nodes.len());
        let text = format!("%v#, %t#, %c# = tf_executor.NextIteration.Source : {F}");
        let back = self.add(Node::default(), &[], &text);
        let text =
            format!("%v#, %c# = tf_executor.Enter {} frame \"loop{id}\" : {F}", initial.name);
        let entered = self.add(Node::default(), &[&initial], &text);
        let text =
            format!("%v#, %i#, %c# = tf_executor.Merge {}, {} : {F}", entered.name, back.name);
        let mut head = vec![self.add(Node::default(), &[&entered, &back], &text)];
        head[0].when.part = 2 * id + 1;
        (0..self.rng.usize(..4)).for_each(|_| self.compute(&mut head));

        let tested = self.pick(&head);
        let text = format!(
            "%v#, %c# = tf_executor.island wraps \"tf.Test\"({}) : ({F}) -> tensor<i1>",
            tested.name
        );
        let goes_on = self.add(Node::default(), &[&tested], &text);
        let text =
            format!("%f#, %v#, %c# = tf_executor.Switch {}, {} : {F}", head[0].name, goes_on.name);
        let switch = self.add(Node::default(), &[&head[0], &goes_on], &text);
        let mut body =
            vec![Value { when: When { part: 2 * id + 2, ..switch.when }, ..switch.clone() }];
        (0..self.rng.usize(..6)).for_each(|_| self.compute(&mut body));

        let next = self.pick(&body);
        let sink = self.add(
            Node::default(),
            &[&next],
            &format!("tf_executor.NextIteration.Sink [%t{id}] {} : {F}", next.name),
        );
        self.nodes[id].sources.extend(sink.node);
        let text = format!("%v#, %c# = tf_executor.Exit {} : {F}", switch.name.replace('v', "f"));
        values.push(Value { when: initial.when, ..self.add(Node::default(), &[&switch], &text) });
    }
}
