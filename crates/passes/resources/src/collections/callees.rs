//! Takes collections into and out of functions, rewriting a function once for each way that it
//! is called.

use tfmill_analysis::handle_flow::callees;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{
    HashMap, MAX_NESTING, Mapping, Name, Op, Point, Result, Value, Visibility, ensure, sym,
};

use super::walk::{Decomposer, Slot};
use crate::calls::set_callees;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Called,
    Branch,
    LoopBody,
}

#[derive(Clone)]
struct Rewritten {
    function: Function,
    outputs: Vec<Slot>,
}

pub struct Callees {
    module: Op,
    users: HashMap<Name, Vec<Op>>,
    rewritten: HashMap<(Name, bool, Vec<Slot>), Rewritten>,
    /// Detached copies of shared functions, as they were before they were rewritten in place.
    originals: HashMap<Name, Op>,
    /// The functions being rewritten, outermost first, and whether each is a copy.
    open: Vec<(Name, bool)>,
}

impl Callees {
    pub fn new(module: Op) -> Self {
        let (rewritten, originals, open) = Default::default();
        Self { module, users: module.symbol_users(), rewritten, originals, open }
    }

    pub fn is_inside(&self) -> bool {
        !self.open.is_empty()
    }

    /// `function` as it was before this pass.
    pub fn original(&self, function: Function) -> Function {
        self.originals.get(&function.name()).and_then(|&op| Function::new(op)).unwrap_or(function)
    }
}

impl Decomposer<'_> {
    pub(super) fn visit_caller(&mut self, op: Op) -> Result {
        let Some((functions, own_operands)) = callees(op) else { return Ok(()) };
        let passed = op.operands().slice(own_operands..).to_vec();
        let fits = |&function: &Function| {
            function.entry().is_some()
                && self.callees.original(function).inputs().len() == passed.len()
        };
        if !functions.iter().all(fits) {
            return Ok(());
        }
        let (mut inputs, mut operands) = (Vec::new(), op.operands().to_vec());
        for (index, &value) in passed.iter().enumerate() {
            let Some(mode) = self.collections.get(&value).map(|known| known.mode) else { continue };
            let companions = (self.kind.companions_for_call)(self, op, value, &functions, index);
            inputs.push(Slot::new(index, value, mode, &companions));
            operands.extend(companions.iter().map(|&(_, value)| value));
        }

        let mut rewritten = Vec::new();
        for (index, &function) in functions.iter().enumerate() {
            let role = match op.kind() {
                tf::While if index == 1 => Role::LoopBody,
                tf::While | tf::If | tf::Case => Role::Branch,
                _ => Role::Called,
            };
            rewritten.push(self.rewritten(op, function, role, &inputs)?);
        }
        let givers = &rewritten[usize::from(op.is(tf::While))..];
        let Some(Rewritten { function: giver, outputs }) = givers.first() else { return Ok(()) };
        set_callees(self.ed, op, &rewritten.iter().map(|r| r.function).collect::<Vec<_>>());
        if inputs.is_empty() && outputs.is_empty() {
            return Ok(());
        }

        let new = self.ed.rebuild(op, &operands, giver.outputs());
        self.track(new.results().to_vec(), op.result_count(), outputs);
        let forwarded = |index| {
            let mut sources = givers.iter().map(|giver| returned_argument(giver.function, index));
            let first = sources.next()??;
            let handle = *passed.get(first).filter(|value| types::is_resource(value.ty()))?;
            let is_agreed = sources.all(|source| source == Some(first));
            let is_steady = !op.is(tf::While) || first == index;
            (is_agreed && is_steady && !self.kind.is_value).then_some(handle)
        };
        let results = new.results().enumerate();
        let results: Vec<Value> =
            results.map(|(index, result)| forwarded(index).unwrap_or(result)).collect();
        self.replace(op, &results);
        Ok(())
    }

    fn rewritten(
        &mut self,
        caller: Op,
        function: Function,
        role: Role,
        inputs: &[Slot],
    ) -> Result<Rewritten> {
        let name = function.name();
        let key = (name, role == Role::LoopBody, inputs.to_vec());
        if let Some(known) = self.callees.rewritten.get(&key) {
            return Ok(known.clone());
        }
        let open = &self.callees.open;
        if open.iter().any(|&(outer, _)| outer == name) {
            ensure!(caller, inputs.is_empty(), "passes a collection to a recursive function");
            return Ok(Rewritten { function, outputs: Vec::new() });
        }
        ensure!(caller, open.len() < MAX_NESTING, "is more than {MAX_NESTING} calls deep");

        // What a copied function calls is still called by its original.
        let is_in_copy = open.last().is_some_and(|&(_, is_copy)| is_copy);
        let is_exposed = role == Role::Called && function.is_public();
        let is_copy = self.callees.originals.contains_key(&name)
            || (is_exposed && self.kind.hides_callees)
            || ((is_exposed || is_in_copy) && !inputs.is_empty());
        let target = if is_copy { self.copy(function) } else { function };
        if !is_copy && self.callees.users.get(&name).is_some_and(|users| users.len() > 1) {
            let original = self.detached_copy(function);
            self.callees.originals.insert(name, original);
        }

        self.callees.open.push((name, is_copy));
        let outputs = self.rewrite_function(target, role, inputs)?;
        self.callees.open.pop();

        if is_copy {
            if is_exposed && inputs.is_empty() && outputs.is_empty() {
                self.ed.erase(function.op());
                self.ed.set_attr(target.op(), sym!("sym_name"), name);
            }
            self.ed.move_op(target.op(), Point::End(self.callees.module.body()));
        }
        let rewritten = Rewritten { function: target, outputs };
        self.callees.rewritten.insert(key, rewritten.clone());
        Ok(rewritten)
    }

    fn rewrite_function(
        &mut self,
        function: Function,
        role: Role,
        inputs: &[Slot],
    ) -> Result<Vec<Slot>> {
        let old_count = function.inputs().len();
        self.receive(function.body(), inputs);
        function.region(0).blocks().try_for_each(|block| self.visit(block))?;
        let mut outputs = Vec::new();
        for end in function.returns() {
            if self.kind.is_value {
                outputs = self.give(end);
            } else if role == Role::LoopBody {
                self.ed.append_operands(end, function.arguments().slice(old_count..));
            }
        }
        function.sync_signature(self.ed);
        Ok(outputs)
    }

    fn detached_copy(&mut self, function: Function) -> Op {
        self.ed.at(Point::Detached).clone_op(function.op(), &mut Mapping::new())
    }

    fn copy(&mut self, function: Function) -> Function {
        let module = self.callees.module;
        let name = module.unused_symbol_name(&format!("{}{}", function.name(), self.kind.suffix));
        let copy = self.detached_copy(self.callees.original(function));
        self.ed.set_attr(copy, sym!("sym_name"), name);
        self.ed.set_visibility(copy, Visibility::Private);
        self.ed.move_op(copy, Point::End(module.body()));
        Function::new(copy).expect("a copy of a function")
    }
}

/// The index of the argument that `function` returns as result `index`.
fn returned_argument(function: Function, index: usize) -> Option<usize> {
    let value = function.region(0).only_block()?.last()?.operands().get(index)?;
    value.argument_of().map(|_| value.index())
}
