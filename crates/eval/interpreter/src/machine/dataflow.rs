//! Runs a graph with TensorFlow 1 control flow, by sending values along its edges.
//!
//! Each value belongs to one iteration of one loop. A node fires once all its inputs of an
//! iteration have come. A `Switch` sends to one side only, so the nodes on the other never fire.

use std::collections::VecDeque;

use tfmill_dialect_tensorflow::executor::{self, is_control};
use tfmill_ir::{HashMap, Op, Tensor, Value, sym};

use super::Machine;
use super::plan::needed_nodes;
use crate::datum::{Data, Datum};
use crate::math::Math;
use crate::{Fault, Result, tf};

/// The number of a run of a loop, and of an iteration of it. Outside all loops, both are 0.
type Time = (usize, usize);

/// A value that has come. A control edge has no datum.
type Token = (Value, Option<Datum>);

#[derive(Default)]
struct Frame {
    entered_at: Time,
    iterations: usize,
    /// These are sent anew to each iteration.
    constants: Vec<Token>,
}

struct Flow<'a, 'm> {
    machine: &'a mut Machine<'m>,
    /// How many tokens each node waits for.
    needs: HashMap<Op, usize>,
    readers: HashMap<Value, Vec<Op>>,
    frames: Vec<Frame>,
    frame_numbers: HashMap<(Time, &'static str), usize>,
    waiting: HashMap<(Op, Time), Vec<Token>>,
    ready: VecDeque<(Op, Time, Vec<Token>)>,
    /// Merges with control inputs, which may never come. They fire when nothing else can.
    last: VecDeque<(Op, Time, Vec<Token>)>,
    fetched: HashMap<Value, Datum>,
}

pub fn run(machine: &mut Machine<'_>, graph: Op) -> Result<Data> {
    let mut flow = Flow {
        machine,
        needs: HashMap::default(),
        readers: HashMap::default(),
        frames: vec![Frame::default()],
        frame_numbers: HashMap::default(),
        waiting: HashMap::default(),
        ready: VecDeque::new(),
        last: VecDeque::new(),
        fetched: HashMap::default(),
    };
    for node in needed_nodes(graph) {
        flow.connect(graph, node).map_err(|fault| fault.at(node))?;
    }
    while let Some((node, time, tokens)) = flow.ready.pop_front().or_else(|| flow.last.pop_front())
    {
        flow.fire(node, time, tokens).map_err(|fault| fault.at(node))?;
    }
    let fetches = graph.body().last().into_iter().flat_map(executor::data_operands);
    let fetch = |value| flow.fetched.get(&value).cloned().or_else(|| flow.stored(value));
    let results: Option<Data> = fetches.map(fetch).collect();
    results.ok_or("an output lies on a branch that was not taken".into())
}

impl Flow<'_, '_> {
    fn connect(&mut self, graph: Op, node: Op) -> Result<()> {
        match node.kind() {
            executor::NextIterationSource => return Ok(()),
            executor::ControlTrigger => return Err(Fault::unknown_op()),
            _ => {}
        }
        let is_edge = |value: &Value| {
            let is_awaited = match node.kind() {
                executor::Merge => !is_control(*value),
                _ => value.ty() != executor::token_type(),
            };
            is_awaited && value.def().is_some_and(|source| source.parent() == Some(graph))
        };
        let inputs: Vec<Value> = node.walk().flat_map(Op::operands).filter(is_edge).collect();
        inputs.iter().for_each(|&input| self.readers.entry(input).or_default().push(node));
        self.needs.insert(node, if node.is(executor::Merge) { 1 } else { inputs.len() });
        if inputs.is_empty() {
            self.ready.push_back((node, (0, 0), Vec::new()));
        }
        Ok(())
    }

    fn stored(&self, value: Value) -> Option<Datum> {
        let is_outer = value.def().is_none_or(|source| source.dialect_name() != "tf_executor");
        let source = self.machine.plans.resolve(value);
        self.machine.values.get(&source).filter(|_| is_outer || source != value).cloned()
    }

    fn fire(&mut self, node: Op, time: Time, tokens: Vec<Token>) -> Result<()> {
        let operand = |index: usize| {
            let value = node.operand(index);
            let sent = tokens.iter().find(|token| token.0 == value);
            let datum = sent.and_then(|token| token.1.clone()).or_else(|| self.stored(value));
            datum.ok_or(Fault::new("an operand has no value"))
        };
        let (mut source, mut time, mut first_result) = (node, time, 0);
        let results = match node.kind() {
            executor::Island => self.run_island(node, tokens)?,
            executor::Switch => {
                first_result = usize::from(tf::is_true(&operand(1)?)?);
                vec![operand(0)?]
            }
            executor::SwitchN => {
                let index = usize::try_from(operand(1)?.tensor()?.int()?).unwrap_or(usize::MAX);
                first_result = index.min(node.result_count().saturating_sub(2));
                vec![operand(0)?]
            }
            executor::Merge => {
                let has_come = |value| tokens.iter().any(|token| token.0 == value);
                let index = node.operands().position(has_come).unwrap_or(0);
                vec![operand(index)?, Tensor::scalar(index as i32).into()]
            }
            executor::Enter => {
                let datum = operand(0)?;
                self.enter(node, time, datum);
                return Ok(());
            }
            executor::Exit => {
                time = self.frames[time.0].entered_at;
                vec![operand(0)?]
            }
            executor::NextIterationSink => {
                let datum = operand(1)?;
                source = node.operand(0).def().ok_or("a loop has no way back")?;
                time = self.next_iteration(time)?;
                vec![datum]
            }
            executor::LoopCond => vec![operand(0)?],
            _ => return Err(Fault::unknown_op()),
        };
        for (value, datum) in source.results().skip(first_result).zip(results) {
            self.send((value, Some(datum)), time);
        }
        source.results().filter(|&x| is_control(x)).for_each(|done| self.send((done, None), time));
        Ok(())
    }

    fn run_island(&mut self, island: Op, tokens: Vec<Token>) -> Result<Data> {
        let data = tokens.into_iter().filter_map(|(value, datum)| Some((value, datum?)));
        self.machine.values.extend(data);
        self.machine.run_region(island.region(0), Vec::new())
    }

    fn enter(&mut self, node: Op, time: Time, datum: Datum) {
        let (name, next) = (node.str_attr(sym!("frame_name")).unwrap_or(""), self.frames.len());
        let frame = *self.frame_numbers.entry((time, name)).or_insert(next);
        if frame == next {
            self.frames.push(Frame { entered_at: time, iterations: 1, constants: Vec::new() });
        }
        let tokens = [(node.result(0), Some(datum)), (node.result(1), None)];
        let mut iterations = 1;
        if node.flag(sym!("is_constant")) {
            self.frames[frame].constants.extend(tokens.clone());
            iterations = self.frames[frame].iterations;
        }
        for iteration in 0..iterations {
            tokens.iter().for_each(|token| self.send(token.clone(), (frame, iteration)));
        }
    }

    fn next_iteration(&mut self, (frame, iteration): Time) -> Result<Time> {
        let next = (frame, iteration + 1);
        if self.frames[frame].iterations == next.1 {
            self.machine.count_iteration()?;
            self.frames[frame].iterations += 1;
            self.frames[frame].constants.clone().into_iter().for_each(|x| self.send(x, next));
        }
        Ok(next)
    }

    fn send(&mut self, token: Token, time: Time) {
        if let (value, Some(datum)) = &token
            && value.users().any(|user| user.is(executor::Fetch))
        {
            self.fetched.insert(*value, datum.clone());
        }
        for &reader in self.readers.get(&token.0).into_iter().flatten() {
            let tokens = self.waiting.entry((reader, time)).or_default();
            tokens.push(token.clone());
            if tokens.len() != self.needs[&reader] {
                continue;
            }
            // A merge keeps its entry, so that a second input does not fire it again.
            let tokens = match reader.is(executor::Merge) {
                true => std::mem::replace(tokens, vec![(token.0, None)]),
                false => self.waiting.remove(&(reader, time)).unwrap_or_default(),
            };
            let is_late = reader.is(executor::Merge) && reader.operands().any(is_control);
            let queue = if is_late { &mut self.last } else { &mut self.ready };
            queue.push_back((reader, time, tokens));
        }
    }
}
