//! The order of work: each region is revisited until it is stable.
//!
//! An op's bodies are inferred before its results are. That is a depth-first walk of the call
//! graph, kept on a stack of frames so that a chain of calls may be of any length.

use std::collections::VecDeque;

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{
    Diagnostic, Editor, HashMap, HashSet, Name, Op, Region, Result, Severity, SmallVec, sym,
};

use super::bodies::{self, Body};
use super::knowledge::Knowledge;
use super::{call_module, host, results, retype};

/// How often one function may be entered before the pass gives up. Real programs need a handful.
const MAX_VISITS: usize = 200;

#[derive(Clone, Copy)]
pub struct Limits {
    pub rounds: usize,
    /// How many more levels of modules held in attributes may be entered.
    pub embedded_modules: usize,
    /// Whether the module of a `tf.XlaCallModule` may be rewritten.
    pub stores_call_modules: bool,
}

impl Limits {
    pub fn new(rounds: usize) -> Self {
        Self { rounds, embedded_modules: 8, stores_call_modules: false }
    }
}

pub struct Inference<'a> {
    ed: &'a mut Editor,
    module: Op,
    limits: Limits,
    knowledge: Knowledge,
    users: HashMap<Name, Vec<Op>>,
    states: HashMap<Function, State>,
    queue: VecDeque<Function>,
    reported: HashSet<Op>,
}

#[derive(Default)]
struct State {
    /// Nothing that it depends on has changed since its last round began.
    is_fresh: bool,
    is_on_stack: bool,
    visits: usize,
}

/// A region that is being inferred.
struct Frame {
    region: Region,
    /// The ops that this round has yet to visit, last first.
    pending: Vec<Op>,
    /// An op that waits for its bodies.
    waiting: Option<Op>,
    rounds: usize,
    has_changed: bool,
}

impl Frame {
    fn function(&self) -> Option<Function> {
        Function::new(self.region.parent()?)
    }
}

impl<'a> Inference<'a> {
    pub fn new(ed: &'a mut Editor, module: Op, limits: Limits) -> Self {
        let main = module.lookup_symbol(sym!("main")).and_then(Function::new);
        Self {
            ed,
            module,
            limits,
            knowledge: Knowledge::default(),
            users: module.symbol_users(),
            states: HashMap::default(),
            queue: main.into_iter().chain(Function::all_in(module)).collect(),
            reported: HashSet::default(),
        }
    }

    pub fn run(mut self) -> Result {
        while let Some(function) = self.queue.pop_front() {
            let mut stack = Vec::from_iter(self.enter(function.region(0))?);
            while let Some(frame) = stack.last_mut() {
                let bodies = self.advance(frame);
                if frame.waiting.is_none() && !self.start_round(frame) {
                    let done = stack.pop().expect("it was just seen");
                    self.leave(&done, stack.is_empty())?;
                }
                for region in bodies.into_iter().rev() {
                    stack.extend(self.enter(region)?);
                }
            }
        }
        Ok(())
    }

    fn state(&mut self, function: Function) -> &mut State {
        self.states.entry(function).or_default()
    }

    fn invalidate(&mut self, function: Function) {
        if std::mem::take(&mut self.state(function).is_fresh) {
            self.queue.push_back(function);
        }
    }

    /// A frame for `region`, unless it is a function that needs no visit now.
    fn enter(&mut self, region: Region) -> Result<Option<Frame>> {
        let frame = Frame { region, pending: vec![], waiting: None, rounds: 0, has_changed: true };
        if let Some(function) = frame.function() {
            let state = self.state(function);
            if state.is_fresh || state.is_on_stack || region.is_empty() {
                return Ok(None);
            }
            (state.is_on_stack, state.visits) = (true, state.visits + 1);
            if state.visits > MAX_VISITS {
                return Err(function.bare_error("shape inference did not reach stable state"));
            }
        }
        Ok(Some(frame))
    }

    /// Says whether the frame needs, and may have, another round.
    fn start_round(&mut self, frame: &mut Frame) -> bool {
        let function = frame.function();
        let is_stale = function.is_some_and(|function| !self.state(function).is_fresh);
        if !(frame.has_changed || is_stale) || frame.rounds >= self.limits.rounds {
            return false;
        }
        if let Some(function) = function {
            self.state(function).is_fresh = true;
        }
        frame.pending.extend(frame.region.walk_post_order().rev());
        (frame.rounds, frame.has_changed) = (frame.rounds + 1, false);
        true
    }

    fn leave(&mut self, frame: &Frame, is_outermost: bool) -> Result {
        let Some(function) = frame.function() else { return Ok(()) };
        self.state(function).is_on_stack = false;
        if frame.has_changed && is_outermost {
            let rounds = self.limits.rounds;
            let problem =
                format!("shape inference did not reach stable state after {rounds} iterations");
            self.ed.emit(warning(function, problem));
            let problem = format!("shape inference pass did not reach convergence after {rounds}");
            return Err(self.module.bare_error(problem));
        }
        if frame.has_changed {
            self.invalidate(function);
        }
        if retype::refine_signature(self.ed, function) {
            let users = self.users.get(&function.name()).into_iter().flatten();
            let callers: Vec<_> = users.filter_map(|&user| Function::around(user)).collect();
            callers.into_iter().for_each(|caller| self.invalidate(caller));
        }
        Ok(())
    }

    /// Visits ops until the round ends, or one has bodies to infer first.
    fn advance(&mut self, frame: &mut Frame) -> SmallVec<[Region; 2]> {
        if let Some(op) = frame.waiting.take() {
            frame.has_changed |= self.refine(op);
        }
        while let Some(op) = frame.pending.pop() {
            if op.is_erased() {
                continue;
            }
            let bodies = bodies::of(op).into_iter().filter_map(|body| self.prepare(op, &body));
            let bodies: SmallVec<_> = bodies.collect();
            if !bodies.is_empty() {
                frame.waiting = Some(op);
                return bodies;
            }
            frame.has_changed |= self.refine(op);
        }
        SmallVec::new()
    }

    fn refine(&mut self, op: Op) -> bool {
        let edits = self.ed.edit_count();
        if op.is(tf::_XlaHostComputeMlir) {
            host::refine_from_embedded_module(self.ed, op, self.limits);
        }
        if op.is(tf::XlaCallModule) {
            call_module::refine(self.ed, op, self.limits.stores_call_modules);
        }
        if op.is(tf::XlaConvV2)
            && let Err(problem) = tf::shapes::check_convolution(op, &self.knowledge)
            && self.reported.insert(op)
        {
            self.ed.emit(problem);
        }
        results::refine(self.ed, op, &mut self.knowledge);
        let has_changed = self.ed.edit_count() != edits;
        self.knowledge.move_constants_last(self.ed, op);
        has_changed
    }

    /// Hands a body what `op` knows of its arguments. Gives its region if it may need a visit.
    fn prepare(&mut self, op: Op, body: &Body) -> Option<Region> {
        let differs = !body.region.arguments().types().eq(body.arguments.iter().copied());
        let Some(function) = Function::new(body.region.parent()?) else {
            return differs.then(|| {
                retype::set_arguments(self.ed, body.region, &body.arguments);
                body.region
            });
        };
        if self.state(function).is_on_stack {
            return None;
        }
        let edits = self.ed.edit_count();
        if differs && self.callers_agree(function) {
            retype::set_arguments(self.ed, body.region, &body.arguments);
        }
        let mut has_learnt = false;
        if self.users.get(&function.name()).is_some_and(|users| users.len() == 1) {
            has_learnt = self.knowledge.pass_to_callee(op, function);
            if op.is(tf::XlaHostCompute) {
                host::pass_to_host(self.ed, op, function);
            }
        }
        if has_learnt || self.ed.edit_count() != edits {
            self.invalidate(function);
        }
        Some(body.region)
    }

    /// Whether the function's arguments can be those of any one of its users.
    fn callers_agree(&mut self, function: Function) -> bool {
        let users = self.users.get(&function.name()).map_or(&[][..], Vec::as_slice);
        let is_alike = |user: &Op| {
            user.info().callee_attr.is_some()
                && user.operands().types().eq(users[0].operands().types())
        };
        if users.len() == 1 || users.iter().all(is_alike) {
            return true;
        }
        let is_control_flow = |user: &Op| matches!(user.kind(), tf::If | tf::While | tf::Case);
        if self.reported.insert(function.op()) && users.iter().any(is_control_flow) {
            let problem = format!(
                "expected control flow function @{} to have exactly 1 use, found {}.",
                function.name(),
                users.len()
            );
            self.ed.emit(warning(function, problem));
        }
        false
    }
}

fn warning(function: Function, message: String) -> Diagnostic {
    Diagnostic::new(Severity::Warning, function.loc(), message)
}

#[cfg(test)]
mod tests {
    use tfmill_ir::Type;
    use tfmill_syntax::{ParseOptions, parse_module};

    use super::*;

    /// Recursion would overflow the stack, and visiting a callee once per call would never end.
    #[test]
    fn a_shape_crosses_a_long_chain_of_double_calls() {
        const DEPTH: usize = 3000;
        const OPEN: &str = "tensor<*xf32>";
        tfmill_dialect_standard::register();
        tfmill_dialect_tensorflow::register();
        let mut text = String::new();
        for level in 0..DEPTH {
            let (input, next) = (if level == 0 { "tensor<2xf32>" } else { OPEN }, level + 1);
            let call = format!("\"tf.PartitionedCall\"(%x) {{f = @f{next}}} : ({input}) -> {OPEN}");
            text += &format!("func.func @f{level}(%x: {input}) -> {OPEN} {{\n");
            text += &format!("%0 = {call}\n%1 = {call}\nreturn %1 : {OPEN} }}\n");
        }
        text += &format!("func.func @f{DEPTH}(%x: {OPEN}) -> {OPEN} {{ return %x : {OPEN} }}");
        let module = parse_module(text.as_bytes(), "chain", &ParseOptions::default()).unwrap();

        Inference::new(&mut Editor::new(), module, Limits::new(10)).run().unwrap();
        let first = Function::all_in(module).next().unwrap();
        assert_eq!(first.outputs(), [Type::tensor(&[2], Type::f32())]);
    }
}
