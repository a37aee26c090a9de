//! Lifts reads and writes out of calls, and out of control flow that names functions.

use tfmill_analysis::handle_flow::callees;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{HashMap, HashSet, MAX_NESTING, Name, Op, Result, Type, Value, ensure};

use super::Lifter;
use super::plan::{Fate, Plan, fates, result_order, tied_argument};
use super::usage::Usage;
use crate::calls::set_callees;
use crate::emit::Emitter;

pub struct Callees {
    reference_counts: HashMap<Name, usize>,
    prepared: HashSet<Function>,
    /// The functions being prepared.
    open: HashSet<Function>,
    lifted_copies: HashMap<(Function, Vec<Fate>), Function>,
}

impl Callees {
    pub fn new(module: Op) -> Self {
        let counts = module.symbol_users().into_iter().map(|(name, users)| (name, users.len()));
        let (prepared, open, lifted_copies) = Default::default();
        Self { reference_counts: counts.collect(), prepared, open, lifted_copies }
    }
}

impl Lifter<'_> {
    pub(super) fn lift_from_functions(&mut self, op: Op) -> Result {
        let Some((functions, own_operands)) = callees(op) else { return Ok(()) };
        let passed = op.operands().slice(own_operands..).to_vec();
        let givers = &functions[usize::from(op.is(tf::While))..];
        let is_liftable = |function: &Function| {
            function.region(0).only_block().is_some()
                && function.inputs().len() == passed.len()
                && !self.callees.open.contains(function)
        };
        if !functions.iter().all(is_liftable)
            || givers.iter().any(|giver| giver.outputs().len() != op.result_count())
        {
            return Ok(());
        }
        functions.iter().try_for_each(|&function| self.prepare_function(op, function))?;

        let mut handle_results = op.results().filter(|r| types::is_resource(r.ty())).peekable();
        let has_handle_results = handle_results.peek().is_some();
        for result in handle_results {
            self.ed.replace_all_uses(result, passed[tied_argument(op, givers, result.index())?]);
        }
        let fates = fates(op, &functions, &passed)?;
        if has_handle_results || fates.iter().any(|&fate| fate != Fate::Kept) {
            let plan = Plan { order: result_order(op, &functions, &fates), fates };
            let lifted: Vec<Function> =
                functions.iter().enumerate().map(|(i, &f)| self.lifted(op, i, f, &plan)).collect();
            set_callees(self.ed, op, &lifted);
            self.call_with_values(op, &plan, lifted[lifted.len() - 1].outputs());
        }
        Ok(())
    }

    fn prepare_function(&mut self, caller: Op, function: Function) -> Result {
        if self.callees.prepared.insert(function) {
            let depth = self.callees.open.len();
            ensure!(caller, depth < MAX_NESTING, "is more than {MAX_NESTING} calls deep");
            self.callees.open.insert(function);
            self.prepare(function.body())?;
            self.callees.open.remove(&function);
            function.sync_signature(self.ed);
        }
        Ok(())
    }

    /// Function number `index` of `op`, or a copy if others need it, rewritten to take values.
    fn lifted(&mut self, op: Op, index: usize, function: Function, plan: &Plan) -> Function {
        let name = function.name();
        let target = if matches!(op.kind(), tf::If | tf::Case | tf::While) {
            match self.callees.reference_counts.get_mut(&name).filter(|count| **count > 1) {
                Some(count) => {
                    *count -= 1;
                    function.duplicate(self.ed, &format!("{name}_lifted"))
                }
                None => function,
            }
        } else {
            let key = (function, plan.fates.clone());
            if let Some(&copy) = self.callees.lifted_copies.get(&key) {
                return copy;
            }
            let copy = function.duplicate(self.ed, &format!("{name}_resource_lifted"));
            self.callees.lifted_copies.insert(key, copy);
            copy
        };
        self.callees.prepared.insert(target);
        self.take_values(target, plan, op.is(tf::While) && index == 1, op.is(tf::While));
        target
    }

    fn take_values(&mut self, function: Function, plan: &Plan, is_body: bool, in_loop: bool) {
        let fates = &plan.fates;
        let (body, usage) = (function.body(), Usage::of(function.body()));
        let end = body.last().expect("a verified function has a terminator");
        if !in_loop {
            function.retain_results(self.ed, |index| !types::is_resource(end.operand(index).ty()));
        }
        for (argument, &fate) in body.arguments().zip(fates) {
            if let Fate::Read(ty) | Fate::Written(ty) = fate {
                self.ed.set_type(argument, ty);
                usage.get(argument).into_iter().for_each(|a| a.replace_reads(self.ed, argument));
            }
        }
        let mut given = end.operands().to_vec();
        for &index in plan.order.iter().filter(|&&index| matches!(fates[index], Fate::Written(_))) {
            let argument = body.argument(index);
            let last = usage.get(argument).and_then(|a| a.take_write(self.ed)).unwrap_or(argument);
            if is_body {
                given[index] = last;
            } else if !in_loop {
                given.push(last);
            }
        }
        self.ed.set_operands(end, given);
        function.sync_signature(self.ed);
        if is_body {
            function.retain_results(self.ed, |index| fates[index] != Fate::Dropped);
        }
        function.retain_arguments(self.ed, |index| fates[index] != Fate::Dropped);
    }

    /// Replaces `op` by reads, the same op on values, and writes.
    fn call_with_values(&mut self, op: Op, plan: &Plan, outputs: &[Type]) {
        let fates = &plan.fates;
        let (is_loop, own_operands) = (op.is(tf::While), op.operand_count() - fates.len());
        let mut operands = op.operands().slice(..own_operands).to_vec();
        let is_plain = |result: &Value| !types::is_resource(result.ty());
        // For each new result, the old one that it replaces or the variable that it goes to.
        let mut targets: Vec<Option<Value>> =
            op.results().filter(|result| !is_loop && is_plain(result)).map(Some).collect();
        let mut emit = Emitter::before(self.ed, op);
        for (index, (operand, &fate)) in op.operands().skip(own_operands).zip(fates).enumerate() {
            operands.push(match fate {
                Fate::Dropped => continue,
                Fate::Kept => operand,
                Fate::Read(ty) | Fate::Written(ty) => emit.read(operand, ty),
            });
            match fate {
                _ if !is_loop => {}
                Fate::Written(_) => targets.push(Some(operand)),
                _ => targets.push(Some(op.result(index)).filter(is_plain)),
            }
        }
        if !is_loop {
            let written = plan.order.iter().filter(|&&i| matches!(fates[i], Fate::Written(_)));
            targets.extend(written.map(|index| Some(op.operand(own_operands + index))));
        }

        // Branches may disagree on what they leave in a variable; a read of it covers them all.
        let is_branching = matches!(op.kind(), tf::If | tf::Case);
        let mut written = fates.iter().filter_map(|&fate| match fate {
            Fate::Written(ty) => Some(ty),
            _ => None,
        });
        let result_type = |(target, &output): (&Option<Value>, &Type)| match target {
            Some(result) if is_plain(result) => result.ty(),
            Some(_) if is_branching => written.next().unwrap_or(output),
            _ => output,
        };
        let types: Vec<Type> = targets.iter().zip(outputs).map(result_type).collect();
        let new = emit.ed.rebuild(op, &operands, &types);
        for (target, result) in targets.into_iter().zip(new.results()) {
            match target {
                Some(old) if is_plain(&old) => emit.ed.replace_all_uses(old, result),
                Some(handle) => _ = emit.assign_any_shape(handle, result),
                None => {}
            }
        }
        self.ed.erase(op);
    }
}
