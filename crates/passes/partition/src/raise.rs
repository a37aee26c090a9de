//! Moves each run of ops with the same target to a function.
//!
//! ```mlir
//! %a = tfl.add %x, %y {tac.device = "GPU", tac.inference_type = "FLOAT"}
//! %b = tfl.mul %a, %a {tac.device = "GPU", tac.inference_type = "FLOAT"}
//! ```
//! becomes `%b = call @func_0_GPU_FLOAT(%x, %y) {tac.interface_name = "func_0", ..}`. A run ends at
//! an op that depends on it through an op with another target.

use tfmill_dialect_standard::{Function, func};
use tfmill_ir::{Block, Editor, HashMap, HashSet, Op, Point, Result, Value, Visibility};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use crate::target::{Target, interface_attr};

pub const PASS: Pass = Pass::on_module(
    "tfl-raise-target-subgraphs",
    "Moves ops with the same target to functions.",
    run,
)
.options(&[
    PassOption::new("skip-raise-cpu-ops", "false", "Leave the CPU's ops where they are."),
    PassOption::new("ignore-inference-type", "false", "Group ops by device alone."),
]);

struct Raiser {
    module: Op,
    ignores_precision: bool,
    count: usize,
}

#[derive(Default)]
struct Run {
    ops: Vec<Op>,
    /// The other ops that depend on it, in order.
    dependents: Vec<Op>,
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let skips_cpu: bool = cx.option("skip-raise-cpu-ops")?;
    let mut raiser =
        Raiser { module, ignores_precision: cx.option("ignore-inference-type")?, count: 0 };
    let functions: Vec<Function> =
        Function::all_in(module).filter(|f| !f.has_attr(interface_attr())).collect();
    for function in functions {
        let nested: Vec<Block> =
            function.region(0).walk().flat_map(Op::regions).flat_map(|r| r.blocks()).collect();
        for block in function.region(0).blocks() {
            raiser.raise(cx, block, |target| !target.is_cpu());
            raiser.raise(cx, block, |target| target.is_cpu() && !skips_cpu);
        }
        // The CPU runs a loop itself, so its ops in there need no function.
        nested.into_iter().for_each(|block| raiser.raise(cx, block, |target| !target.is_cpu()));
    }
    Ok(())
}

impl Raiser {
    fn key(&self, op: Op) -> Option<Target> {
        let target = Target::of(op).filter(|_| !op.has_attr(interface_attr()))?;
        Some(if self.ignores_precision { Target { precision: "", ..target } } else { target })
    }

    fn raise(&mut self, ed: &mut Editor, block: Block, wanted: impl Fn(Target) -> bool) {
        let mut seen = HashSet::default();
        let keys = block.body_ops().filter_map(|op| self.key(op));
        for key in keys.filter(|&key| wanted(key) && seen.insert(key)).collect::<Vec<_>>() {
            for run in runs(block, |op| self.key(op) == Some(key)) {
                self.outline(ed, &run);
            }
        }
    }

    fn outline(&mut self, ed: &mut Editor, run: &Run) {
        let (Some(target), Some(&last)) = (Target::of(run.ops[0]), run.ops.last()) else { return };
        let early: Vec<Op> =
            run.dependents.iter().copied().filter(|op| op.is_before(last)).collect();
        early.into_iter().rev().for_each(|op| ed.move_after(op, last));
        let place = last
            .next()
            .map_or(Point::End(last.block().expect("a raised op is in a block")), Point::Before);

        let interface = format!("func_{}", self.count);
        self.count += 1;
        let name = self.module.unused_symbol_name(&target.function_name(&interface));
        let function = Function::create(ed.at_end(self.module.body()), last.loc(), name, &[], &[]);
        ed.set_visibility(*function, Visibility::Private);
        let (inputs, outputs) = fill(ed, function, &run.ops);
        let call = func::call(ed.at(place), last.loc(), function, inputs);
        for (&old, new) in outputs.iter().zip(call.results()) {
            ed.replace_uses_if(old, new, |operand| !function.contains(operand.user()));
        }
        for op in [*function, call] {
            target.attach(ed, op);
            ed.set_attr(op, interface_attr(), interface.as_str());
        }
    }
}

fn runs(block: Block, is_member: impl Fn(Op) -> bool) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    // For the last run and the ops that depend on it: whether the op is outside it.
    let mut is_outside: HashMap<Op, bool> = HashMap::default();
    let mut last_effect = None;
    for op in block.body_ops() {
        let ordered = if op.has_no_effects() { None } else { last_effect.replace(op) };
        let sources = op.walk().flat_map(Op::operands).filter_map(Value::def).chain(ordered);
        let dependence = sources.filter_map(|source| is_outside.get(&source).copied()).max();
        if is_member(op) && (dependence == Some(true) || runs.is_empty()) {
            runs.push(Run::default());
            is_outside = HashMap::default();
        }
        match runs.last_mut() {
            Some(run) if is_member(op) => run.ops.push(op),
            Some(run) if dependence.is_some() => run.dependents.push(op),
            _ => continue,
        }
        is_outside.insert(op, !is_member(op));
    }
    runs
}

/// Moves `ops` into the empty `function`. Gives what it must be passed, and what it returns.
fn fill(ed: &mut Editor, function: Function, ops: &[Op]) -> (Vec<Value>, Vec<Value>) {
    let body = function.body();
    ops.iter().for_each(|&op| ed.move_op(op, Point::End(body)));
    let (mut inputs, mut arguments) = (Vec::new(), HashMap::default());
    for operand in function.walk().flat_map(Op::operand_uses) {
        let value = operand.value();
        if !function.region(0).defines(value) {
            let argument = *arguments.entry(value).or_insert_with(|| {
                inputs.push(value);
                ed.add_argument(body, value.ty(), value.loc())
            });
            ed.set_use(operand, argument);
        }
    }
    let escapes = |value: &Value| value.users().any(|user| !function.contains(user));
    let outputs: Vec<Value> = ops.iter().flat_map(|op| op.results()).filter(escapes).collect();
    func::Return.at(function.loc()).operands(outputs.iter().copied()).create(ed.at_end(body));
    function.sync_signature(ed);
    (inputs, outputs)
}
