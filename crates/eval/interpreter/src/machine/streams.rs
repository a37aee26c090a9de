//! MLRT's threads, on one thread. A stream runs when another waits, until it must wait itself.

use std::cell::OnceCell;
use std::mem::swap;
use std::rc::Rc;

use tfmill_dialect_runtime::mlrt;
use tfmill_dialect_standard::Function;
use tfmill_ir::{HashMap, Op, Value};

use super::Machine;
use super::plan::{Plan, Step};
use crate::Result;
use crate::datum::{Content, Data, Datum, Future};
use crate::fault::check;

pub struct Stream {
    plan: Rc<Plan>,
    next_step: usize,
    values: HashMap<Value, Datum>,
    finished: Future,
}

impl Machine<'_> {
    /// Gives a future that is set when `callee` has returned.
    pub fn start(&mut self, callee: Option<Op>, arguments: Data) -> Result<Future> {
        let block = callee.and_then(Function::new).and_then(|f| f.region(0).only_block());
        let block = block.ok_or("a stream is not a function of one block")?;
        let values = block.arguments().zip(arguments).collect();
        let (plan, finished) = (self.plans.of(block), Rc::new(OnceCell::new()));
        // Streams that start themselves would never end.
        if self.is_in_stream {
            self.count_iteration()?;
        }
        self.streams.push_back(Stream { plan, next_step: 0, values, finished: finished.clone() });
        Ok(finished)
    }

    /// Runs the streams of this call until one of them sets `future`.
    pub fn wait(&mut self, future: Future) -> Result<Datum> {
        let mut idle_turns = 0;
        while future.get().is_none() {
            check!(idle_turns < self.streams.len(), "nothing will ever set an awaited future");
            idle_turns = if self.take_turn()? { 0 } else { idle_turns + 1 };
        }
        Ok(Rc::unwrap_or_clone(future).into_inner().expect("the future is set"))
    }

    /// Runs the streams that nothing has awaited.
    pub(super) fn finish_streams(&mut self) -> Result<()> {
        while let Some(stream) = self.streams.front() {
            self.wait(stream.finished.clone())?;
        }
        Ok(())
    }

    /// Whether the first stream got any further.
    fn take_turn(&mut self) -> Result<bool> {
        let Some(mut stream) = self.streams.pop_front() else { return Ok(false) };
        let (plan, first) = (stream.plan.clone(), stream.next_step);
        swap(&mut self.values, &mut stream.values);
        let was_in_stream = std::mem::replace(&mut self.is_in_stream, true);
        while let Some(step) = plan.steps.get(stream.next_step).filter(|step| self.can_run(step)) {
            self.run_step(step).map_err(|fault| fault.at(step.op))?;
            stream.next_step += 1;
        }
        let has_ended = stream.next_step == plan.steps.len();
        if has_ended {
            self.leave(&plan)?;
            _ = stream.finished.set(Datum::signal());
        }
        self.is_in_stream = was_in_stream;
        swap(&mut self.values, &mut stream.values);
        let has_moved = has_ended || stream.next_step > first;
        self.streams.extend((!has_ended).then_some(stream));
        Ok(has_moved)
    }

    fn can_run(&self, step: &Step) -> bool {
        let is_pending =
            |datum: &Datum| matches!(&datum.content, Content::Future(x) if x.get().is_none());
        step.op.is(mlrt::Async)
            || !step.operands.iter().filter_map(|x| self.values.get(x)).any(is_pending)
    }
}
