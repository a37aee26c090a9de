//! Walks functions and blocks, and keeps their values for as long as they are needed.

mod constants;
mod dataflow;
mod lookups;
mod plan;
mod streams;

use std::collections::VecDeque;
use std::rc::Rc;

pub use constants::Constants;
pub use plan::Plans;
use plan::{Plan, Step};
use smallvec::SmallVec;
use streams::Stream;
use tfmill_dialect_runtime::tf_mlrt;
use tfmill_dialect_standard::{Function, cf};
use tfmill_dialect_tensorflow::executor;
use tfmill_ir::{Block, HashMap, Op, Region, Value};

use crate::datum::{Content, Data, Datum};
use crate::fault::check;
use crate::state::State;
use crate::{
    AssetReader, Fault, FaultKind, Interpreter, Observer, Origin, Result, hlo, mlrt, standard, tf,
    tfl,
};

/// Calls and regions recurse, and this many fit on the stack.
const MAX_DEPTH: usize = 500;

/// One call of a signature.
pub struct Machine<'a> {
    pub state: &'a mut State,
    pub assets: AssetReader<'a>,
    pub constants: Rc<Constants>,
    pub artifacts: Rc<hlo::Artifacts>,
    observer: &'a mut dyn Observer,
    plans: Rc<Plans>,
    /// Those of the function that is running.
    values: HashMap<Value, Datum>,
    /// The unfinished ones that it has started.
    streams: VecDeque<Stream>,
    is_in_stream: bool,
    depth: usize,
    iterations: u64,
    max_iterations: u64,
    may_continue: fn() -> bool,
}

impl<'a> Machine<'a> {
    pub fn new(interpreter: &'a mut Interpreter<'_>, observer: &'a mut dyn Observer) -> Self {
        Self {
            state: &mut interpreter.state,
            assets: interpreter.assets.clone(),
            constants: interpreter.constants.clone(),
            artifacts: interpreter.artifacts.clone(),
            observer,
            plans: interpreter.plans.clone(),
            values: HashMap::default(),
            streams: VecDeque::new(),
            is_in_stream: false,
            depth: 0,
            iterations: 0,
            max_iterations: interpreter.max_iterations,
            may_continue: interpreter.may_continue,
        }
    }

    pub fn call(&mut self, function: Function, arguments: Data) -> Result<Data> {
        let callers = (std::mem::take(&mut self.values), std::mem::take(&mut self.streams));
        let results = self.run_region(function.region(0), arguments);
        let results = results.and_then(|results| self.finish_streams().map(|()| results));
        (self.values, self.streams) = callers;
        results
    }

    /// Calls what a symbol was resolved to.
    pub fn call_symbol(&mut self, callee: Option<Op>, arguments: Data) -> Result<Data> {
        self.call(callee.and_then(Function::new).ok_or("a function is missing")?, arguments)
    }

    /// Gives the operands of the terminator that leaves the region.
    pub fn run_region(&mut self, region: Region, mut data: Data) -> Result<Data> {
        check!(self.depth < MAX_DEPTH, "calls are nested more than {MAX_DEPTH} deep");
        let mut block = region.entry().ok_or("a function has no body")?;
        self.depth += 1;
        loop {
            data = self.run_block(block, data)?;
            let Some(branch) = block.last().filter(|op| op.successors().len() > 0) else { break };
            check!(matches!(branch.kind(), cf::Branch | cf::CondBranch), "unknown kind of branch");
            self.count_iteration()?;
            (block, data) = standard::branch(branch, data)?;
        }
        self.depth -= 1;
        Ok(data)
    }

    /// Runs `body` on its own results while `condition` holds for them.
    pub fn repeat(
        &mut self,
        mut data: Data,
        condition: &dyn Fn(&mut Self, Data) -> Result<Data>,
        body: &dyn Fn(&mut Self, Data) -> Result<Data>,
    ) -> Result<Data> {
        while tf::is_true(condition(self, data.clone())?.first().ok_or("there is no condition")?)? {
            self.count_iteration()?;
            data = body(self, data)?;
        }
        Ok(data)
    }

    pub fn count_iteration(&mut self) -> Result<()> {
        self.iterations += 1;
        if self.iterations <= self.max_iterations {
            return Ok(());
        }
        let message = format!("loops have not ended after {} iterations", self.max_iterations);
        Err(Fault { kind: FaultKind::TooManyIterations, ..Fault::new(message) })
    }

    fn run_block(&mut self, block: Block, arguments: Data) -> Result<Data> {
        let (wanted, given) = (block.argument_count(), arguments.len());
        check!(wanted == given, "a function takes {wanted} arguments, but is given {given}");
        block.arguments().zip(arguments).for_each(|(value, datum)| self.bind(value, datum));
        let plan = self.plans.of(block);
        for step in &plan.steps {
            self.run_step(step).map_err(|fault| fault.at(step.op))?;
        }
        self.leave(&plan)
    }

    /// Gives the operands of the terminator.
    fn leave(&mut self, plan: &Plan) -> Result<Data> {
        let terminator = plan.terminator.as_ref().ok_or("a block has no terminator")?;
        let results = self.operands(terminator)?;
        self.release(terminator);
        match terminator.op.kind() {
            tf_mlrt::PromiseReturn => mlrt::execute(self, terminator.op, results),
            _ => Ok(results),
        }
    }

    fn run_step(&mut self, step: &Step) -> Result<()> {
        check!((self.may_continue)(), "interrupted");
        let (op, operands) = (step.op, self.operands(step)?);
        // An op that holds the only reference to a list can change it in place.
        if op.region_count() == 0 {
            self.release(step);
        }
        let origins: SmallVec<[Origin; 4]> = operands.iter().map(|datum| datum.origin).collect();
        lookups::check(self, op, &operands)?;
        let results = match op.dialect_name() {
            _ if mlrt::is_own(op) => mlrt::execute(self, op, operands)?,
            "tf" => tf::execute(self, op, operands)?,
            "tfl" => tfl::execute(self, op, operands)?,
            "stablehlo" | "mhlo" | "chlo" => hlo::execute(self, op, operands)?,
            _ if op.is(executor::Graph) => dataflow::run(self, op)?,
            _ => standard::execute(self, op, operands)?,
        };
        check!(results.len() >= op.result_count(), "the op has too many results");
        self.release(step);
        for (value, mut datum) in op.results().zip(results) {
            if datum.origin == Origin::Fresh {
                let number = self.observer.computed(value, datum.tensor().ok(), &origins);
                datum.origin = Origin::Step(number);
            }
            self.bind(value, datum);
        }
        step.unused.iter().for_each(|value| _ = self.values.remove(value));
        Ok(())
    }

    fn bind(&mut self, value: Value, datum: Datum) {
        if let Content::Tensor(tensor) = &datum.content {
            self.observer.holds(value, tensor);
        }
        self.values.insert(value, datum);
    }

    fn operands(&self, step: &Step) -> Result<Data> {
        let find = |value| self.values.get(value).cloned().ok_or("an operand has no value".into());
        step.operands.iter().map(find).collect()
    }

    fn release(&mut self, step: &Step) {
        step.last_uses.iter().for_each(|value| _ = self.values.remove(value));
    }
}
