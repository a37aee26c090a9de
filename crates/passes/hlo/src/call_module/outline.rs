//! Wraps each run of StableHLO ops of the main function in a `tf.XlaCallModule`, so that
//! TensorFlow can run them.
//!
//! ```text
//! %0 = stablehlo.abs %x        =>   %0 = XlaCallModule(%x) {_entry_function = @_stablehlo_main_0}
//! %1 = tf.Identity(%0)              %1 = tf.Identity(%0)
//! ```
//!
//! Runs are found from the end. Each also takes the earlier ops that only it needs, above all
//! constants, since sizes must be computed in the module that uses them.

use std::collections::VecDeque;

use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{
    Attr, Block, Editor, HashMap, HashSet, Mapping, Op, Point, Result, Type, Value, Visibility, sym,
};
use tfmill_passes_lowering::call_module;
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-stablehlo-replace-stablehlo-ops-in-main-function-with-xla-call-module-ops",
    "Wraps the StableHLO ops of the main function in XlaCallModule ops.",
    run,
);

/// A constant of up to this many elements is copied for each use.
const MAX_COPIED_ELEMENTS: usize = 32;
/// How long a chain of other users may be, such as a shape assertion, for a run to take it too.
const MAX_SIDE_CHAIN: usize = 5;

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let named = |name: &str| module.lookup_symbol(name.into()).and_then(Function::new);
    let Some(main) = named("main").or(named("serving_default")) else { return Ok(()) };
    let (mut pending, mut seen) = (VecDeque::from([main]), HashSet::from_iter([main.op()]));
    let mut count = 0;
    while let Some(function) = pending.pop_front() {
        let calls = function.walk();
        let calls = calls
            .filter(|op| matches!(op.kind(), tf::PartitionedCall | tf::StatefulPartitionedCall));
        let callees = calls.filter_map(|call| Function::named_by(call, sym!("f")));
        pending.extend(callees.filter(|callee| seen.insert(callee.op())));
        let is_wanted = !function.has_attr(sym!("_no_xla_call_module"));
        if let Some(body) = function.region(0).only_block().filter(|_| is_wanted) {
            copy_small_constants(cx, body);
            wrap_runs(cx, module, body, &mut count);
        }
    }
    // The mark has kept those functions from being inlined so far.
    for function in Function::all_in(module) {
        cx.remove_attr(function.op(), sym!("tf_quant.composite_function"));
    }
    Ok(())
}

fn copy_small_constants(ed: &mut Editor, body: Block) {
    let is_small = |op: &Op| {
        op.is(hlo::Constant) && op.ty().element_count().is_some_and(|n| n <= MAX_COPIED_ELEMENTS)
    };
    for constant in body.ops().filter(is_small).collect::<Vec<_>>() {
        let mut uses: Vec<_> = constant.result(0).uses().collect();
        uses.pop();
        ed.after(constant);
        for used in uses {
            let copy = ed.clone_op(constant, &mut Mapping::new());
            ed.set_use(used, copy.result(0));
        }
    }
}

fn is_stablehlo(op: Op) -> bool {
    op.dialect_name() == "stablehlo"
}

/// Its operands, and what its regions take from outside.
fn inputs_of(op: Op) -> impl Iterator<Item = Value> {
    op.operands().chain(op.regions().flat_map(|region| region.captures()))
}

/// The values that later ops need, numbered in the order that the backward walk met them.
#[derive(Default)]
struct Needed(HashMap<Value, usize>);

impl Needed {
    fn add(&mut self, values: impl IntoIterator<Item = Value>) {
        for value in values {
            let next = self.0.len();
            self.0.entry(value).or_insert(next);
        }
    }
}

/// The ops of one module, last first.
#[derive(Default)]
struct Run {
    ops: Vec<Op>,
    members: HashSet<Op>,
    /// With repeats, and with the values that members turn out to define.
    inputs: Vec<Value>,
}

fn wrap_runs(ed: &mut Editor, module: Op, body: Block, count: &mut usize) {
    let (mut needed, mut run) = (Needed::default(), Run::default());
    let mut finish = |run: &mut Run, needed: &mut Needed| {
        if !run.ops.is_empty() {
            std::mem::take(run).wrap(ed, module, *count, needed);
            *count += 1;
        }
    };
    for op in body.ops_reversed().collect::<Vec<_>>() {
        if op.block() != Some(body) {
            continue;
        }
        if is_stablehlo(op) {
            run.add(op);
        } else {
            run.take_suppliers(body);
            finish(&mut run, &mut needed);
            needed.add(inputs_of(op));
        }
    }
    finish(&mut run, &mut needed);
}

impl Run {
    fn add(&mut self, op: Op) {
        if self.members.insert(op) {
            self.ops.push(op);
            self.inputs.extend(inputs_of(op));
        }
    }

    fn take_suppliers(&mut self, body: Block) {
        let mut next = 0;
        while let Some(input) = self.inputs.get(next) {
            next += 1;
            let supplier =
                input.def().filter(|&op| is_stablehlo(op) && !self.members.contains(&op));
            for op in supplier.and_then(|op| self.with_users(op, body)).unwrap_or_default() {
                self.add(op);
            }
        }
    }

    /// `op` and all outside the run that depends on it, last first, if the run can take them.
    fn with_users(&self, op: Op, body: Block) -> Option<Vec<Op>> {
        let (mut all, mut level) = (vec![op], vec![op]);
        for _ in 0..=MAX_SIDE_CHAIN {
            let users =
                level.iter().flat_map(|op| op.users()).filter_map(|op| body.ancestor_of(op));
            let mut seen = HashSet::default();
            level = users.filter(|&op| !self.members.contains(&op) && seen.insert(op)).collect();
            level.iter().all(|&op| is_stablehlo(op)).then_some(())?;
            all.extend(&level);
        }
        level.is_empty().then_some(())?;
        all.sort_by(|&a, &b| a.is_before(b).cmp(&b.is_before(a)));
        Some(all)
    }

    fn wrap(self, ed: &mut Editor, module: Op, number: usize, needed: &mut Needed) {
        let mut seen = HashSet::default();
        let is_input =
            |x: &Value| x.def().is_none_or(|op| !self.members.contains(&op)) && seen.insert(*x);
        let inputs: Vec<Value> = self.inputs.iter().copied().filter(is_input).collect();
        let results = self.ops.iter().flat_map(|op| op.results());
        let mut outputs: Vec<Value> = results.filter(|x| needed.0.contains_key(x)).collect();
        outputs.sort_by_key(|x| needed.0[x]);
        needed.add(inputs.iter().copied());

        let last = self.ops[0];
        let platform = Type::tensor(&[], Type::i32());
        let arguments: Vec<Type> =
            [platform].into_iter().chain(inputs.iter().map(|x| x.ty())).collect();
        let types: Vec<Type> = outputs.iter().map(|x| x.ty()).collect();
        let name = module.unused_symbol_name(&format!("_stablehlo_main_{number}"));
        let function =
            Function::create(ed.at_start(module.body()), last.loc(), name, &arguments, &types);
        ed.set_visibility(function.op(), Visibility::Private);
        ed.set_attr(function.op(), sym!("_from_xla_call_module"), Attr::unit());

        let call = call_module::opened(function, &["CPU", "TPU"])
            .operands(inputs.iter().copied())
            .create(ed.after(last));
        self.ops.iter().for_each(|&op| ed.move_op(op, Point::start(function.body())));
        for (&input, argument) in inputs.iter().zip(function.arguments().skip(1)) {
            ed.replace_uses_if(input, argument, |used| function.contains(used.user()));
        }
        for (&output, result) in outputs.iter().zip(call.results()) {
            ed.replace_uses_if(output, result, |used| !function.contains(used.user()));
        }
        func::Return.at(last.loc()).operands(outputs).create(ed.at_end(function.body()));
    }
}
