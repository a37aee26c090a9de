//! Overlaps the stages of a training loop: while the TPU program runs step `i - 1`, the embedding
//! cores update for step `i - 2` and look up for step `i`.
//!
//! Two steps are started before the new loop, and two are finished after it. Lookups therefore see
//! tables that are a step out of date, which a model accepts by asking for pipelining.

use super::stages::{Part, call, define, divide, make_computation, types_of};
use super::step::{Stage, Step, label};
use crate::prelude::*;
use crate::support::ops::{behind_identities, string_constant};

pub const PASS: Pass = Pass::on_module(
    "tf-embedding-pipelining",
    "Overlaps embedding lookups and updates with the TPU program.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    // Summaries would be written for the wrong steps.
    let forbids = |op: Op| {
        op.name().starts_with("tf.Write") && op.name().ends_with("Summary")
            || label(op).is_some_and(|(_, is_sequential)| is_sequential)
    };
    if module.walk().any(forbids) {
        return Ok(());
    }
    let Some(step) = Step::find(module)? else { return Ok(()) };
    let condition = Function::named_by(step.the_loop, sym!("cond"))
        .filter(|function| function.outputs().len() == 1)
        .ok_or_else(|| step.the_loop.error("must have a condition"))?;
    bypass_returned_handles(cx, step.body);
    check_variables(step.body)?;
    // The next step starts before this one's TPU program has run, and so cannot use its results.
    let (stages, carried) = (step.stages()?, returned(step.body.body()));
    if carried
        .iter()
        .filter_map(|value| stages.get(&value.def()?))
        .any(|&stage| stage > Stage::Forward)
    {
        return Ok(());
    }
    let [host, forward, core, backward] = divide(cx, &step)?;
    let host_function = define(cx, &step, "non_tpu", &types_of(&host.inputs), |ed, arguments| {
        host.copy(ed, arguments)
    });
    Pipeline { step: &step, condition, host_function, host, forward, core, backward }.build(cx);
    if !step.body.is_public() {
        cx.erase(*step.body);
    }
    Ok(())
}

/// Uses a handle itself in place of a call's result that is only a copy of it.
fn bypass_returned_handles(ed: &mut Editor, body: Function) {
    for op in body.body().body_ops() {
        let Some(end) = op
            .callee()
            .and_then(Function::new)
            .and_then(|callee| callee.region(0).only_block()?.last())
        else {
            continue;
        };
        for (result, value) in op.results().zip(end.operands().map(behind_identities)) {
            if let Some(handle) = value
                .argument_of()
                .and_then(|_| op.operands().get(value.index()))
                .filter(|handle| types::is_resource(handle.ty()))
            {
                ed.replace_all_uses(result, handle);
            }
        }
    }
}

fn check_variables(body: Function) -> Result {
    for variable in body.arguments().filter(|value| types::is_resource(value.ty())) {
        for (index, input) in distinct(variable.users())
            .into_iter()
            .filter(|user| user.is(tf::TPUReplicatedInput))
            .enumerate()
        {
            ensure!(input, input.flag(sym!("is_packed")), "unexpected variable input, not packed");
            ensure!(
                input,
                index == 0,
                "unexpected multiple TPUReplicatedInputOp for single argument"
            );
        }
    }
    Ok(())
}

/// For one step, what stands for each value of the old body.
type Frame = HashMap<Value, Value>;

fn look_up(frame: &Frame, keys: &[Value]) -> Vec<Value> {
    keys.iter().map(|key| frame[key]).collect()
}

fn frame(keys: &[Value], values: impl IntoIterator<Item = Value>) -> Frame {
    keys.iter().copied().zip(values).collect()
}

struct Pipeline<'a> {
    step: &'a Step,
    condition: Function,
    host_function: Function,
    host: Part,
    forward: Part,
    core: Part,
    backward: Part,
}

/// What the new loop carries: two steps under way, the arguments of the next, and their conditions.
struct State {
    older: Frame,
    newer: Frame,
    next: Vec<Value>,
    conditions: Vec<Value>,
}

impl Pipeline<'_> {
    fn arguments(&self) -> Vec<Value> {
        self.step.body.arguments().to_vec()
    }

    /// The arguments that may differ between steps: all but the variables that are passed on.
    fn varying(&self) -> Vec<Value> {
        let carried = returned(self.step.body.body());
        let is_fixed = |argument: Value| {
            types::is_resource(argument.ty()) && carried[argument.index()] == argument
        };
        self.step.body.arguments().filter(|&argument| !is_fixed(argument)).collect()
    }

    /// Runs the host's stage of the step that `arguments` are for.
    fn begin(&self, ed: &mut Editor, arguments: Vec<Value>) -> Frame {
        let mut frame = frame(&self.arguments(), arguments);
        let outputs = call(ed, self.host_function, look_up(&frame, &self.host.inputs));
        frame.extend(self.host.outputs.iter().copied().zip(outputs));
        frame
    }

    /// The arguments of the step after that of `frame`, once its lookups are done.
    fn following(&self, frame: &Frame) -> Vec<Value> {
        look_up(frame, &returned(self.step.body.body()))
    }

    fn advance(ed: &mut Editor, frame: &mut Frame, part: &Part) {
        let outputs = part.copy(ed, look_up(frame, &part.inputs));
        frame.extend(part.outputs.iter().copied().zip(outputs));
    }

    /// Runs `parts` in a function of their own, if the step's `condition` holds as it must.
    fn run_apart(
        &self,
        ed: &mut Editor,
        name: &str,
        message: &'static str,
        condition: Value,
        outer: &mut Frame,
        parts: &[&Part],
    ) {
        let loc = self.step.the_loop.loc();
        let condition = if condition.ty().element() == Type::i1() {
            condition
        } else {
            tf::ToBool.at(loc).operand(condition).result(Type::tensor(&[], Type::i1())).value(ed)
        };
        let message = string_constant(ed, loc, &[1], message);
        tf::Assert.at(loc).operands([condition, message]).attr(sym!("summarize"), 3_i64).create(ed);
        let made: Vec<Value> = parts.iter().flat_map(|part| part.outputs.iter().copied()).collect();
        let mut keys = self.keys();
        keys.retain(|key| outer.contains_key(key));
        let function =
            define(ed, self.step, name, &types_of(&look_up(outer, &keys)), |ed, arguments| {
                let mut inner = frame(&keys, arguments);
                parts.iter().for_each(|part| Self::advance(ed, &mut inner, part));
                look_up(&inner, &made)
            });
        make_computation(ed, self.step, function, |old| format!("{name}_{old}"));
        let results = call(ed, function, look_up(outer, &keys));
        outer.extend(made.into_iter().zip(results));
    }

    /// The outputs of the host that TPU stages need.
    fn prepared(&self) -> Vec<Value> {
        let needed: HashSet<&Value> = [&self.forward, &self.core, &self.backward]
            .into_iter()
            .flat_map(|part| &part.inputs)
            .collect();
        self.host.outputs.iter().filter(|value| needed.contains(value)).copied().collect()
    }

    fn keys(&self) -> Vec<Value> {
        [self.arguments(), self.prepared(), self.forward.outputs.clone(), self.core.outputs.clone()]
            .concat()
    }

    fn flatten(&self, state: &State) -> Vec<Value> {
        let (older, newer, next) =
            (&state.older, &state.newer, &frame(&self.arguments(), state.next.clone()));
        let mut values = Vec::new();
        for (step, keys) in self.layout() {
            values.extend(look_up([older, newer, next][step], &keys));
        }
        [values, state.conditions.clone()].concat()
    }

    /// What the loop carries, in order: for which of the three steps, and which of its values.
    fn layout(&self) -> [(usize, Vec<Value>); 8] {
        [
            (0, self.arguments()),
            (1, self.varying()),
            (2, self.varying()),
            (0, self.prepared()),
            (1, self.prepared()),
            (0, self.forward.outputs.clone()),
            (1, self.forward.outputs.clone()),
            (0, self.core.outputs.clone()),
        ]
    }

    /// Undoes [`Self::flatten`].
    fn unflatten(&self, values: Vec<Value>) -> State {
        let mut frames = [(); 3].map(|()| frame(&self.arguments(), values.iter().copied()));
        let mut values = values.into_iter();
        for (step, keys) in self.layout() {
            frames[step].extend(keys.into_iter().zip(&mut values));
        }
        let [older, newer, next] = frames;
        State {
            older,
            newer,
            next: look_up(&next, &self.arguments()),
            conditions: values.collect(),
        }
    }

    fn holds(&self, ed: &mut Editor, arguments: &[Value]) -> Value {
        call(ed, self.condition, arguments.iter().copied())[0]
    }

    fn start(&self, ed: &mut Editor) -> State {
        let arguments = self.step.the_loop.operands().to_vec();
        let first = self.holds(ed, &arguments);
        let mut older = self.begin(ed, arguments);
        self.run_apart(
            ed,
            "start_step_0",
            "[StartStep0] Auto-pipelining requires at least two steps.",
            first,
            &mut older,
            &[&self.forward, &self.core],
        );
        let arguments = self.following(&older);
        let second = self.holds(ed, &arguments);
        let mut newer = self.begin(ed, arguments);
        self.run_apart(
            ed,
            "start_step_1",
            "[StartStep1] Auto-pipelining requires at least two steps.",
            second,
            &mut newer,
            &[&self.forward],
        );
        let next = self.following(&newer);
        let conditions = vec![first, second, self.holds(ed, &next)];
        State { older, newer, next, conditions }
    }

    fn iterate(&self, ed: &mut Editor, mut state: State) -> State {
        Self::advance(ed, &mut state.older, &self.backward);
        Self::advance(ed, &mut state.newer, &self.core);
        let mut newest = self.begin(ed, state.next);
        Self::advance(ed, &mut newest, &self.forward);
        let next = self.following(&newest);
        let conditions = vec![state.conditions[1], state.conditions[2], self.holds(ed, &next)];
        State { older: state.newer, newer: newest, next, conditions }
    }

    fn build(&self, ed: &mut Editor) {
        let old = self.step.the_loop;
        let initial = self.flatten(&self.start(ed.before(old)));
        let types = types_of(&initial);
        let condition = define(ed, self.step, "new_while_cond", &types, |_, arguments| {
            vec![self.unflatten(arguments).conditions[2]]
        });
        let body = define(ed, self.step, "new_while_body", &types, |ed, arguments| {
            self.flatten(&self.iterate(ed, self.unflatten(arguments)))
        });
        make_computation(ed, self.step, body, |old| format!("new_while_body_{old}"));
        let new = tf::While
            .at(old.loc())
            .operands(initial)
            .results(types)
            .attr(sym!("cond"), condition.symbol())
            .attr(sym!("body"), body.symbol())
            .attr(sym!("is_stateless"), false)
            .optional_attr(
                sym!("parallel_iterations"),
                old.attr_or_default(sym!("parallel_iterations")),
            )
            .attr(sym!("_lower_using_switch_merge"), true)
            .attr(attrs::device(), "")
            .create(ed.before(old));
        let mut state = self.unflatten(new.results().to_vec());
        self.run_apart(
            ed,
            "finish_step_nm2",
            "[FinishStepNm2] Auto-pipelining requires at least two steps.",
            state.conditions[0],
            &mut state.older,
            &[&self.backward],
        );
        self.run_apart(
            ed,
            "finish_step_nm1",
            "Auto-pipelining requires at least two steps.",
            state.conditions[1],
            &mut state.newer,
            &[&self.core, &self.backward],
        );
        ed.replace_op(old, state.next);
    }
}
